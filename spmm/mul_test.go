package spmm_test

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
	"github.com/edgewise-go/edgewise/spmm"
)

// variant is a kind of product, before it has a graph and a width.
type variant struct {
	name string
	product
}

var variants = []variant{
	{"sum", product{}},
	{"max", product{reduction: spmm.Max}},
	{"mean of edges added", product{reduction: spmm.Mean, hasEdges: true}},
	{"min of edges multiplied", product{reduction: spmm.Min, hasEdges: true, combine: spmm.Multiply}},
	{"alpha and beta", product{scales: []float64{-1.5, 0.25}}},
	{"alpha", product{scales: []float64{3, 0}}},
	{"mean", product{reduction: spmm.Mean}},
	{"min", product{reduction: spmm.Min}},
	{"sum of edges added", product{hasEdges: true}},
	{"sum of edges multiplied", product{hasEdges: true, combine: spmm.Multiply}},
	{"mean of edges multiplied", product{reduction: spmm.Mean, hasEdges: true, combine: spmm.Multiply}},
	{"max of edges added", product{reduction: spmm.Max, hasEdges: true}},
	{"sum without values", product{noValues: true}},
	{"mean without values", product{reduction: spmm.Mean, noValues: true}},
	{"max without values", product{reduction: spmm.Max, noValues: true}},
	{"Multiply without edges", product{combine: spmm.Multiply}},
}

// walks has a variant for each way in which the kernels join a row's parts.
var walks = variants[:5]

func (v variant) on(g sparsetest.Graph, width int) product {
	v.graph, v.width = g, width
	return v.product
}

// checkBoth checks a product and, unless it is one of MulAdd, its gradients.
func checkBoth[T dense.Float](c *gputest.Case, p product) {
	c.Run("product", func(c *gputest.Case) { checkProduct[T](c, p) })
	if p.scales == nil {
		c.Run("gradients", func(c *gputest.Case) { checkGradients[T](c, p) })
	}
}

func TestWidths(t *testing.T) {
	t.Parallel()
	gputest.RunFloats(t, widths[float32], widths[float64], widths[half.Float16], widths[half.BFloat16])
}

func widths[T dense.Float](c *gputest.Case) {
	list := []int{vector, 0, 1, 2, 4, 7, 8, 16, 19, 24, 32, 41, 64, 128, 200, 602, 1433}
	if testing.Short() {
		list = []int{vector, 4, 7, 8, 16, 19, 32, 41, 64, 128}
	}
	for i, width := range list {
		c.Run(fmt.Sprint(width), func(c *gputest.Case) { checkProduct[T](c, product{graph: sparsetest.Thin(), width: width}) })
		c.Run(fmt.Sprint(width, " transposed with beta"), func(c *gputest.Case) {
			checkProduct[T](c, product{graph: sparsetest.Thin().T(), width: width, scales: []float64{2, -0.5}})
		})
		// Here a width that is not whole packs makes x worth repacking.
		v := walks[i%len(walks)]
		c.Run(fmt.Sprint(width, " thick ", v.name), func(c *gputest.Case) {
			sparsetest.Long(c)
			checkProduct[T](c, v.on(sparsetest.Thick(), width))
		})
	}
}

// Half precision has other groups for long rows than for short ones, and a whole warp for wide ones.
func TestGroupsInHalfPrecision(t *testing.T) {
	t.Parallel()
	gputest.RunWith(t, handle.Options{Device: handle.CUDA}, func(c *gputest.Case) {
		g := sparsetest.Scattered(400, sparsetest.Cycle(150, 1, 30, 0, 2, 1, 7, 300, 5)...)
		for _, width := range []int{16, 32, 64, 104, 456} {
			c.Run(fmt.Sprint(width), func(c *gputest.Case) {
				checkProduct[half.Float16](c, product{graph: g, width: width})
				checkProduct[half.BFloat16](c, product{graph: g, width: width})
			})
		}
	})
}

func TestVariants(t *testing.T) {
	t.Parallel()
	gputest.RunFloats(t, eachVariant[float32], eachVariant[float64], eachVariant[half.Float16], eachVariant[half.BFloat16])
}

func eachVariant[T dense.Float](c *gputest.Case) {
	if testing.Short() {
		for _, v := range walks[1:4] {
			c.Run(v.name, func(c *gputest.Case) { checkBoth[T](c, v.on(sparsetest.Thin(), 8)) })
		}
		return
	}
	thin, thick := sparsetest.Thin(), sparsetest.Thick()
	for _, v := range variants {
		for _, p := range []product{v.on(thin, vector), v.on(thin, 7), v.on(thin.T(), 72), v.on(thick.T(), 13)} {
			c.Run(fmt.Sprint(v.name, " ", p.width), func(c *gputest.Case) { checkBoth[T](c, p) })
		}
	}
}

func TestStructures(t *testing.T) {
	t.Parallel()
	for _, s := range sparsetest.Structures() {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			gputest.Run(t, func(c *gputest.Case) { structure(c, s.Graph) })
		})
	}
}

func structure(c *gputest.Case, g sparsetest.Graph) {
	// These widths give groups of every size.
	for _, width := range sparsetest.Stepping(6, []int{8, vector, 7, 16, 32, 36}) {
		c.Run(fmt.Sprint(width), func(c *gputest.Case) { checkProduct[float32](c, product{graph: g, width: width}) })
	}
	if testing.Short() {
		return
	}
	c.Run("transposed", func(c *gputest.Case) { checkProduct[float64](c, product{graph: g.T(), width: 4}) })
	c.Run("heads", func(c *gputest.Case) {
		checkProduct[half.Float16](c, product{graph: g, width: 8, y: sparsetest.Of(2), values: sparsetest.Of(2)})
	})
	for i, v := range walks[1:] {
		c.Run(v.name, func(c *gputest.Case) { checkBoth[float32](c, v.on(g, []int{4, 3}[i%2])) })
	}
}

// Each tile of each item has its own parts and counters where a row crosses blocks.
func TestLongRowsInTilesAndHeads(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, v := range sparsetest.Stepping(3, walks) {
			p := v.on(sparsetest.Scattered(1300, 2, 1300, 0, 1100, 1), 68)
			p.y, p.values = sparsetest.Of(2), sparsetest.Of(2)
			c.Run(v.name, func(c *gputest.Case) { checkProduct[float32](c, p) })
		}
	})
}

func TestOperandsLargerThanL2(t *testing.T) {
	t.Parallel()
	sparsetest.Long(t)
	gputest.RunWith(t, handle.Options{Device: handle.CUDA}, func(c *gputest.Case) {
		for _, g := range sparsetest.Vast() {
			c.Run(g.Name+" in packs", func(c *gputest.Case) { vast[float32](c, g.Graph, 136, 4) })
			c.Run(g.Name+" by elements", func(c *gputest.Case) { vast[half.BFloat16](c, g.Graph, 137, 1) })
		}
	})
}

func vast[T dense.Float](c *gputest.Case, g sparsetest.Graph, width, step int) {
	x, gathered := sparsetest.Sliding[T](c, g, width, step)
	a, y := sparsetest.Matrix[T](c, g, c.Random(g.Entries())), gputest.Output[T](c, gputest.Contiguous, nil, g.Rows, width)
	for _, reduction := range []spmm.Reduction{spmm.Sum, spmm.Mean} {
		c.Call(func(h *handle.Handle) error { return spmm.Reduce(h, y, a, x, spmm.Options[T]{Reduction: reduction}) })
		o := oracle{Graph: g.Gathered(), items: 1, width: width, values: gputest.Values(c, a.Values()), x: gathered, reduction: reduction}
		gputest.Expect(c, y, o.sum(1, 0, nil))
	}
}

func TestLayouts(t *testing.T) {
	t.Parallel()
	sparsetest.Long(t)
	gputest.Run(t, func(c *gputest.Case) {
		c.Run("f32", layouts[float32])
		c.Run("bf16", layouts[half.BFloat16])
	})
}

// layouts gives each layout to x alone, to y alone, and to every operand.
func layouts[T dense.Float](c *gputest.Case) {
	for i, layout := range gputest.Layouts()[1:] {
		laid, plain := sparsetest.Laid(layout, 2), sparsetest.Of(2)
		for j, g := range []sparsetest.Graph{sparsetest.Thin(), sparsetest.Thick()} {
			for k, p := range []product{{x: laid, y: plain}, {x: plain, y: laid}} {
				p.graph, p.width = g, 16
				c.Run(fmt.Sprint(layout, " ", j, k), func(c *gputest.Case) { checkProduct[T](c, p) })
			}
			for k, v := range walks {
				p := v.on(g, []int{8, 11}[(i+j+k)%2])
				p.x, p.y, p.values, p.edges = laid, laid, laid, laid
				c.Run(fmt.Sprint(layout, " ", j, " ", v.name), func(c *gputest.Case) { checkBoth[T](c, p) })
			}
		}
		for _, v := range walks {
			p, laid := v.on(sparsetest.Thin(), vector), sparsetest.Laid(layout)
			p.x, p.y, p.values, p.edges = laid, laid, laid, laid
			c.Run(fmt.Sprint(layout, " vector ", v.name), func(c *gputest.Case) { checkProduct[T](c, p) })
		}
	}
}

func TestItems(t *testing.T) {
	of, nodeMajor := sparsetest.Of, sparsetest.Laid(gputest.Permuted, 3)
	cases := []struct {
		name                string
		y, x, values, edges sparsetest.Operand
	}{
		{"batches and heads", of(2, 3), of(2, 1), of(3), of(1, 3)},
		{"heads", of(3), of(3), of(3), of(3)},
		{"a batch of x", of(3), of(3), of(), of()},
		{"one x for all heads", of(3), of(), of(3), of(1)},
		{"everything repeated", of(2, 2), of(), of(), of()},
		{"node-major", nodeMajor, nodeMajor, sparsetest.Laid(gputest.Transposed, 3), nodeMajor},
		{"eight axes", of(1, 2, 1, 1, 2, 1), of(2, 1, 1, 1, 1), of(2, 1), of()},
		{"no items", of(0), of(0), of(), of(1)},
	}
	gputest.Run(t, func(c *gputest.Case) {
		for _, tc := range sparsetest.Stepping(len(cases), cases) {
			for i, v := range walks {
				p := v.on([]sparsetest.Graph{sparsetest.Thin(), sparsetest.Thick().T()}[i%2], 8+i/2)
				p.y, p.x, p.values, p.edges = tc.y, tc.x, tc.values, tc.edges
				c.Run(tc.name+" "+v.name, func(c *gputest.Case) { checkBoth[float32](c, p) })
			}
		}
	})
}

// The items of an empty tensor start at offsets that its memory does not have.
func TestManyEmptyItems(t *testing.T) {
	many := sparsetest.Of(200)
	gputest.Run(t, func(c *gputest.Case) {
		for _, v := range sparsetest.Stepping(len(walks), walks) {
			for _, p := range []product{v.on(sparsetest.Scattered(0, 0, 0), 4), v.on(sparsetest.Scattered(2), 4), v.on(sparsetest.Scattered(2, 1), 0)} {
				p.y, p.x, p.values, p.edges = many, many, many, many
				c.Run(fmt.Sprint(v.name, " ", p.graph), func(c *gputest.Case) { checkBoth[float32](c, p) })
			}
		}
	})
}

func TestMoreHeadsThanAGridAxis(t *testing.T) {
	t.Parallel()
	sparsetest.Long(t)
	heads := sparsetest.Of(70000)
	gputest.Run(t, func(c *gputest.Case) {
		checkBoth[float32](c, product{graph: sparsetest.Scattered(2, 2, 1), width: 1, y: heads, x: heads, values: heads})
	})
}

func TestCapture(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for i, v := range sparsetest.Stepping(2, walks) {
			for _, mode := range []sparsetest.Mode{sparsetest.CapturedFirst, sparsetest.Replayed} {
				p := v.on(sparsetest.Scattered(1100, 1100, 0, 7, 1000), 4+i%2)
				p.mode, p.x.Layout = mode, gputest.Transposed
				c.Run(fmt.Sprint(v.name, " ", mode), func(c *gputest.Case) { checkBoth[half.BFloat16](c, p) })
			}
		}
	})
}

func TestThreadsDoNotChangeTheBits(t *testing.T) {
	sparsetest.Long(t)
	gputest.RunWith(t, handle.Options{Device: handle.CPU}, func(c *gputest.Case) {
		for _, v := range walks {
			p := v.on(sparsetest.Threaded(), 5)
			p.mode = sparsetest.OtherThreads
			c.Run(v.name, func(c *gputest.Case) { checkBoth[float32](c, p) })
		}
	})
}

func TestRandomProducts(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, func(r *rapid.T) product {
		budget := property.Budget(r)
		g, y := sparsetest.DrawGraph(r, budget), sparsetest.DrawResult(r)
		p := property.OneOf(r, variants...).on(g, 0)
		rows := g.Load(y.Items)
		if p.hasEdges {
			rows += sparsetest.Count(y.Items...) * g.Entries()
		}
		p.y, p.width = y, sparsetest.DrawWidth(r, budget, rows)
		if p.y.Items == nil && rapid.Bool().Draw(r, "vector") {
			p.width = vector
		}
		p.x, p.values, p.edges = sparsetest.DrawOperand(r, p.y), sparsetest.DrawOperand(r, p.y), sparsetest.DrawOperand(r, p.y)
		return p
	}, checkBoth[float32], checkBoth[float64], checkBoth[half.Float16], checkBoth[half.BFloat16])
}
