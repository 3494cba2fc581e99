package csr_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/property"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

func TestTypes(t *testing.T) {
	t.Parallel()
	gputest.RunFloats(t, eachForm[float32], eachForm[float64], eachForm[half.Float16], eachForm[half.BFloat16])
}

func eachForm[T dense.Float](c *gputest.Case) {
	g, blocks := sparsetest.Thin(), sparsetest.Scattered(1500, 1500, 0, 3, 1100)
	for i, w := range sparsetest.Stepping(7, []work{
		{graph: g}, {graph: g.T()}, {graph: g, noValues: true}, {graph: g.T(), noValues: true},
		{graph: g.T(), inPlace: true}, {graph: blocks, inPlace: true}, {graph: blocks.T()},
	}) {
		c.Run(fmt.Sprint(i), func(c *gputest.Case) { checkAll[T](c, w) })
	}
}

func TestStructures(t *testing.T) {
	t.Parallel()
	gputest.Run(t, func(c *gputest.Case) {
		for _, s := range sparsetest.Stepping(3, sparsetest.Structures()) {
			c.Run(s.Name, func(c *gputest.Case) { checkRows[float32](c, work{graph: s.Graph}) })
			c.Run(s.Name+" by columns", func(c *gputest.Case) {
				sparsetest.Long(c)
				checkRows[half.BFloat16](c, work{graph: s.T(), dst: sparsetest.Of(2), a: sparsetest.Of(2)})
			})
		}
	})
}

func TestViews(t *testing.T) {
	sparsetest.Long(t)
	of, g := sparsetest.Of, sparsetest.Thin()
	cases := map[string]work{
		"batches and heads":   {graph: g, dst: of(2, 3), a: of(3), b: of(2, 1)},
		"everything repeated": {graph: g, dst: of(2, 2)},
		"eight axes":          {graph: g, dst: of(1, 2, 1, 1, 2, 1), a: of(2, 1), b: of(2, 1, 1, 1, 1)},
		"no items":            {graph: g, dst: of(0), a: of(1), b: of(0)},
		"many empty items":    {graph: sparsetest.Scattered(0, 0, 0), dst: of(600), a: of(600), b: of(600)},
	}
	for _, layout := range gputest.Layouts() {
		laid := sparsetest.Laid(layout, 2, 2)
		cases[layout.String()] = work{graph: g, dst: laid, a: laid, b: laid}
		cases[layout.String()+" in place"] = work{graph: g.T(), dst: laid, inPlace: true}
	}
	gputest.Run(t, func(c *gputest.Case) {
		for name, w := range cases {
			c.Run(name, func(c *gputest.Case) { checkAll[float32](c, w) })
		}
	})
}

func TestMoreHeadsThanAGridAxis(t *testing.T) {
	t.Parallel()
	sparsetest.Long(t)
	heads := sparsetest.Of(70000)
	w := work{graph: sparsetest.Scattered(2, 2), dst: heads, a: heads, b: heads}
	gputest.Run(t, func(c *gputest.Case) {
		c.Run("Softmax", func(c *gputest.Case) { checkSoftmax[float32](c, w) })
		c.Run("Sample", func(c *gputest.Case) { checkSample[float32](c, w) })
	})
}

func TestCapture(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, mode := range sparsetest.Stepping(2, []sparsetest.Mode{sparsetest.CapturedFirst, sparsetest.Replayed}) {
			w := work{graph: sparsetest.Scattered(60, sparsetest.Cycle(45, 60, 0, 59)...).T(), mode: mode}
			c.Run(fmt.Sprint(mode), func(c *gputest.Case) { checkAll[half.Float16](c, w) })
		}
	})
}

func TestThreadsDoNotChangeTheBits(t *testing.T) {
	sparsetest.Long(t)
	gputest.RunWith(t, handle.Options{Device: handle.CPU}, func(c *gputest.Case) {
		checkRows[float32](c, work{graph: sparsetest.Threaded(), mode: sparsetest.OtherThreads})
	})
}

func TestRandomWork(t *testing.T) {
	t.Parallel()
	sparsetest.Long(t)
	sparsetest.Property(t, func(r *rapid.T) work {
		w := work{graph: sparsetest.DrawGraph(r, property.Budget(r)), dst: sparsetest.DrawResult(r), inPlace: rapid.Bool().Draw(r, "in place")}
		w.a, w.b, w.noValues = sparsetest.DrawOperand(r, w.dst), sparsetest.DrawOperand(r, w.dst), rapid.IntRange(0, 5).Draw(r, "values") == 5
		return w
	}, checkAll[float32], checkAll[float64], checkAll[half.Float16], checkAll[half.BFloat16])
}
