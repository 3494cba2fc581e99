package sddmm_test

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
	"github.com/edgewise-go/edgewise/sddmm"
)

var ops = map[sddmm.Op]func(a, b float64) float64{
	sddmm.Add:      func(a, b float64) float64 { return a + b },
	sddmm.Subtract: func(a, b float64) float64 { return a - b },
	sddmm.Multiply: func(a, b float64) float64 { return a * b },
}

// joined is the oracle of Edgewise, for operands that are repeated over the items.
func joined(g sparsetest.Graph, items, width int, op sddmm.Op, a, b []float64) (out []float64) {
	join := ops[op]
	for item := range items {
		for e := range g.Entries() {
			left, right := a[(item*g.Rows+int(g.Row[e]))*width:], b[(item*g.Cols+int(g.Col[e]))*width:]
			for k := range width {
				out = append(out, join(left[k], right[k]))
			}
		}
	}
	return out
}

// checkEdgewise checks Subtract, the one that shows a flip, on the operands of p.
// The result is laid out as s would be.
func checkEdgewise[T dense.Float](c *gputest.Case, p product) { checkOp[T](c, p, sddmm.Subtract) }

func checkOp[T dense.Float](c *gputest.Case, p product, op sddmm.Op) {
	g, items := p.graph, p.s.Items
	a := gputest.Input[T](c, p.a.Layout, nil, sparsetest.Shape(p.a.Items, g.Rows, p.width)...)
	b := gputest.Input[T](c, p.b.Layout, nil, sparsetest.Shape(p.b.Items, g.Cols, p.width)...)
	out, pattern := gputest.Output[T](c, p.s.Layout, nil, sparsetest.Shape(items, g.Entries(), p.width)...), sparsetest.Pattern(c, g)
	p.mode.Call(c, func(h *handle.Handle) error { return sddmm.Edgewise(h, out, op, pattern, a, b) })
	want := joined(g, sparsetest.Count(items...), p.width, op, sparsetest.Repeated(c, a, items, 2), sparsetest.Repeated(c, b, items, 2))
	gputest.Expect(c, out, gputest.Want{Values: want})
}

func TestEdgewise(t *testing.T) {
	t.Parallel()
	gputest.RunFloats(t, eachOp[float32], eachOp[float64], eachOp[half.Float16], eachOp[half.BFloat16])
}

func eachOp[T dense.Float](c *gputest.Case) {
	g := sparsetest.Scattered(11, 3, 0, 11, 1, 7, 0, 11, 2)
	for op := range ops {
		for i, width := range sparsetest.Stepping(4, []int{7, 0, 1, 41, 8, 64, 602, 1432}) {
			p := product{graph: []sparsetest.Graph{g, g.T()}[(i+int(op))%2], width: width}
			c.Run(fmt.Sprint(op, " ", width), func(c *gputest.Case) { checkOp[T](c, p, op) })
		}
	}
}

func TestEdgewiseStructuresAndViews(t *testing.T) {
	sparsetest.Long(t)
	cases := map[string]product{}
	for i, s := range sparsetest.Structures() {
		cases[s.Name] = product{graph: s.Graph, width: 3 + i%2}
	}
	for name, p := range items {
		p.graph, p.width = sparsetest.Thin(), 8
		cases[name] = p
	}
	for _, layout := range gputest.Layouts()[1:] {
		laid, plain := sparsetest.Laid(layout, 2), sparsetest.Of(2)
		for name, p := range map[string]product{"out": {s: laid}, "a": {s: plain, a: laid}, "b": {s: plain, b: laid}} {
			p.graph, p.width = sparsetest.Thin(), 8
			cases[fmt.Sprint(layout, " ", name)] = p
		}
	}
	gputest.Run(t, func(c *gputest.Case) {
		for name, p := range cases {
			c.Run(name, func(c *gputest.Case) { checkEdgewise[float32](c, p) })
		}
	})
}

func TestRandomEdgewise(t *testing.T) {
	t.Parallel()
	// Each entry has a whole row of results.
	draw := func(r *rapid.T) product { return drawWithin(r, property.Budget(r)/8) }
	sparsetest.Property(t, draw, checkEdgewise[float32], checkEdgewise[float64], checkEdgewise[half.Float16], checkEdgewise[half.BFloat16])
}
