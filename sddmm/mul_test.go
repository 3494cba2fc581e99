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

func TestWidths(t *testing.T) {
	t.Parallel()
	gputest.RunFloats(t, widths[float32], widths[float64], widths[half.Float16], widths[half.BFloat16])
}

func widths[T dense.Float](c *gputest.Case) {
	list := []int{0, 1, 2, 4, 7, 8, 16, 24, 32, 41, 64, 128, 200, 602, 1433}
	if testing.Short() {
		list = []int{0, 7, 8, 41, 128}
	}
	for i, width := range list {
		c.Run(fmt.Sprint(width), func(c *gputest.Case) { checkProduct[T](c, product{graph: sparsetest.Thin(), width: width}) })
		c.Run(fmt.Sprint(width, " long rows"), func(c *gputest.Case) {
			checkProduct[T](c, product{graph: sparsetest.Broad(), width: width, form: mulAdd})
		})
		// Here a width that is not whole packs makes the operands worth padding.
		p := product{graph: sparsetest.Thick(), width: width, form: forms[i%len(forms)]}
		c.Run(fmt.Sprint(width, " thick ", p.form), func(c *gputest.Case) { checkProduct[T](c, p) })
	}
	c.Run("too few entries to copy a stepped b", func(c *gputest.Case) {
		checkProduct[T](c, product{graph: sparsetest.Scattered(90, 5, 0, 38), width: 19, b: sparsetest.Laid(gputest.Stepped)})
	})
}

func TestOperandsLargerThanL2(t *testing.T) {
	t.Parallel()
	gputest.RunWith(t, handle.Options{Device: handle.CUDA}, func(c *gputest.Case) {
		// With rows this short, b is read in one pass, by the widest groups.
		few := sparsetest.Scattered(100_000, sparsetest.Cycle(30, 3, 0, 9)...)
		c.Run("f32", func(c *gputest.Case) { vast[float32](c, few, 264, 4) })
		c.Run("f64", func(c *gputest.Case) { vast[float64](c, few, 264, 2) })
		c.Run("f16", func(c *gputest.Case) { vast[half.Float16](c, few, 264, 8) })
		c.Run("bf16", func(c *gputest.Case) { vast[half.BFloat16](c, few, 264, 8) })
		for _, g := range sparsetest.Stepping(6, sparsetest.Vast()) {
			c.Run(g.Name+" in packs", func(c *gputest.Case) { vast[float32](c, g.Graph, 264, 4) })
			c.Run(g.Name+" by elements", func(c *gputest.Case) { vast[float64](c, g.Graph, 73, 1) })
		}
	})
}

func vast[T dense.Float](c *gputest.Case, g sparsetest.Graph, width, step int) {
	b, gathered := sparsetest.Sliding[T](c, g, width, step)
	a, start := gputest.Input[T](c, gputest.Contiguous, nil, g.Rows, width), sparsetest.Coarse(c, g.Entries())
	s := sparsetest.On(c, sparsetest.Pattern(c, g), gputest.Output[T](c, gputest.Contiguous, start, g.Entries()))
	p := product{graph: g.Gathered(), width: width, form: mulAdd}
	alpha, beta := p.form.scalars()
	c.Call(func(h *handle.Handle) error { return sddmm.MulAdd(h, s, alpha, a, b.T(), beta) })
	want := p.oracle(nil, gputest.Values(c, a), gathered, start)
	gputest.Expect(c, s.Values(), want)

	scales := gputest.Values(c, s.Values())
	c.Call(func(h *handle.Handle) error { return sddmm.MulScaled(h, s, s, a, b.T()) })
	p.form = mulScaledInPlace
	gputest.Expect(c, s.Values(), p.oracle(scales, gputest.Values(c, a), gathered, nil))
}

func TestForms(t *testing.T) {
	t.Parallel()
	sparsetest.Long(t)
	gputest.RunFloats(t, eachForm[float32], eachForm[float64], eachForm[half.Float16], eachForm[half.BFloat16])
}

func eachForm[T dense.Float](c *gputest.Case) {
	for _, form := range forms {
		for i, width := range []int{0, 3, 264, 72} {
			p := product{graph: []sparsetest.Graph{sparsetest.Thin(), sparsetest.Thin().T()}[i%2], width: width, form: form}
			c.Run(fmt.Sprint(form, " ", width), func(c *gputest.Case) { checkProduct[T](c, p) })
		}
	}
}

// The CPU takes the columns in passes of 8192.
func TestVeryWide(t *testing.T) {
	sparsetest.Long(t)
	gputest.Run(t, func(c *gputest.Case) {
		for _, form := range forms {
			p := product{graph: sparsetest.Scattered(3, 2, 0, 3), width: 8200, form: form}
			c.Run(form.String(), func(c *gputest.Case) { checkProduct[float32](c, p) })
		}
	})
}

func TestStructures(t *testing.T) {
	t.Parallel()
	gputest.Run(t, func(c *gputest.Case) {
		for _, s := range sparsetest.Structures() {
			for _, p := range sparsetest.Stepping(4, []product{
				{graph: s.Graph, width: 8},
				{graph: s.Graph, width: 32, form: mulAdd},
				{graph: s.Graph, width: 3, form: mulScaledInPlace, s: sparsetest.Of(2)},
				{graph: s.T(), width: 4, form: mulScaled},
			}) {
				c.Run(fmt.Sprint(s.Name, " ", p.form), func(c *gputest.Case) { checkProduct[float32](c, p) })
			}
		}
	})
}

func TestLayouts(t *testing.T) {
	t.Parallel()
	sparsetest.Long(t)
	gputest.Run(t, func(c *gputest.Case) {
		c.Run("f32", layouts[float32])
		c.Run("bf16", layouts[half.BFloat16])
	})
}

// layouts gives each layout to a alone, to b alone, and to every operand.
func layouts[T dense.Float](c *gputest.Case) {
	for i, layout := range gputest.Layouts()[1:] {
		laid, plain := sparsetest.Laid(layout, 2), sparsetest.Of(2)
		for j, p := range []product{{s: plain, a: laid, b: plain}, {s: plain, a: plain, b: laid}, {s: laid, w: laid, a: laid, b: laid}} {
			// The last has so few entries that even a column-major operand is not copied.
			for k, g := range []sparsetest.Graph{sparsetest.Thin(), sparsetest.Thick(), sparsetest.Scattered(30, sparsetest.Cycle(20, 0, 0, 0, 0, 2)...)} {
				for _, width := range []int{16, 11} {
					p.graph, p.width, p.form = g, width, forms[(i+j+k+width)%len(forms)]
					c.Run(fmt.Sprint(layout, " ", j, k, width, " ", p.form), func(c *gputest.Case) { checkProduct[T](c, p) })
				}
			}
		}
	}
}

// items lists ways in which the operands of a result can have heads and batches.
var items = func() map[string]product {
	of, nodeMajor := sparsetest.Of, sparsetest.Laid(gputest.Permuted, 3)
	return map[string]product{
		"heads":               {s: of(3), w: of(3), a: of(3), b: of(3)},
		"batches and heads":   {s: of(2, 3), w: of(3), a: of(2, 1), b: of(1, 3)},
		"one b for all heads": {s: of(3), w: of(1), a: of(3)},
		"everything repeated": {s: of(2, 2)},
		"node-major":          {s: sparsetest.Laid(gputest.Transposed, 3), w: of(3), a: nodeMajor, b: nodeMajor},
		"eight axes":          {s: of(1, 2, 1, 1, 2, 1), w: of(2, 1), a: of(2, 1, 1, 1, 1), b: of(2, 1)},
		"no items":            {s: of(0), a: of(0), b: of(1)},
	}
}()

func TestItems(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for name, p := range items {
			for i, form := range sparsetest.Stepping(len(forms), []form{mulScaled, mul, mulAdd, mulScaledInPlace}) {
				p.graph, p.width, p.form = []sparsetest.Graph{sparsetest.Thin(), sparsetest.Thick().T()}[i%2], 8+i/2, form
				c.Run(fmt.Sprint(name, " ", form), func(c *gputest.Case) { checkProduct[float32](c, p) })
			}
		}
	})
}

// The items of an empty tensor start at offsets that its memory does not have.
func TestManyEmptyItems(t *testing.T) {
	many := sparsetest.Of(40)
	gputest.Run(t, func(c *gputest.Case) {
		checkProduct[float32](c, product{graph: sparsetest.Scattered(30, 1, 2), form: mulAdd, s: many, a: many, b: many})
	})
}

func TestMoreHeadsThanAGridAxis(t *testing.T) {
	t.Parallel()
	sparsetest.Long(t)
	heads := sparsetest.Of(70000)
	p := product{graph: sparsetest.Scattered(2, 2, 1), width: 1, s: heads, a: heads, b: heads}
	gputest.Run(t, func(c *gputest.Case) {
		c.Run("Mul", func(c *gputest.Case) { checkProduct[float32](c, p) })
		c.Run("Edgewise", func(c *gputest.Case) { checkEdgewise[float32](c, p) })
	})
}

func TestCapture(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, mode := range []sparsetest.Mode{sparsetest.CapturedFirst, sparsetest.Replayed} {
			p := product{graph: sparsetest.Thick().T(), width: 13, mode: mode}
			for _, p.form = range sparsetest.Stepping(3, forms) {
				c.Run(fmt.Sprint(p.form, " ", mode), func(c *gputest.Case) { checkProduct[half.Float16](c, p) })
			}
			c.Run(fmt.Sprint("Edgewise ", mode), func(c *gputest.Case) { checkEdgewise[half.Float16](c, p) })
		}
	})
}

func TestThreadsDoNotChangeTheBits(t *testing.T) {
	sparsetest.Long(t)
	gputest.RunWith(t, handle.Options{Device: handle.CPU}, func(c *gputest.Case) {
		p := product{graph: sparsetest.Threaded(), width: 13, form: mulAdd, mode: sparsetest.OtherThreads}
		c.Run("MulAdd", func(c *gputest.Case) { checkProduct[float32](c, p) })
		c.Run("Edgewise", func(c *gputest.Case) { checkEdgewise[float32](c, p) })
	})
}

func drawProduct(r *rapid.T) product { return drawWithin(r, property.Budget(r)) }

func drawWithin(r *rapid.T, budget int) product {
	p := product{graph: sparsetest.DrawGraph(r, budget), form: property.OneOf(r, forms...), s: sparsetest.DrawResult(r)}
	p.width = sparsetest.DrawWidth(r, budget, p.graph.Load(p.s.Items))
	p.w, p.a, p.b = sparsetest.DrawOperand(r, p.s), sparsetest.DrawOperand(r, p.s), sparsetest.DrawOperand(r, p.s)
	return p
}

func TestRandomProducts(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, drawProduct, checkProduct[float32], checkProduct[float64], checkProduct[half.Float16], checkProduct[half.BFloat16])
}

func TestScratchIsNoLargerThanTheOperands(t *testing.T) {
	sparsetest.Long(t)
	gputest.RunWith(t, handle.Options{Device: handle.CUDA}, func(c *gputest.Case) {
		const nodes = 512
		s := sparsetest.On(c, sparsetest.Pattern(c, sparsetest.Scattered(nodes, sparsetest.Cycle(nodes, 20)...)), sparsetest.Zeros[float32](c, 20*nodes))
		for _, width := range []int{1, 16, 64} {
			// Both operands lie the wrong way round.
			a, b := sparsetest.Zeros[float32](c, width, nodes).T(), sparsetest.Zeros[float32](c, width, nodes)
			_, scratch := sparsetest.Footprint(c, func() error { return sddmm.Mul(c.H, s, a, b) })
			if operands := 4 * (a.Len() + b.Len()); scratch > operands {
				c.Errorf("at width %d scratch takes %d bytes, for operands of %d", width, scratch, operands)
			}
		}
	})
}
