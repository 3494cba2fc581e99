package spmm_test

import (
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/spmm"
)

// vector is the width of a product whose x and y have no last axis.
const vector = -1

// product describes a call. Gradients take the layouts of their operands.
type product struct {
	graph               sparsetest.Graph
	width               int
	y, x, values, edges sparsetest.Operand
	noValues, hasEdges  bool
	reduction           spmm.Reduction
	combine             spmm.Combine
	// scales, if set, is the alpha and beta of MulAdd.
	scales []float64
	mode   sparsetest.Mode
	// tiling, if set, takes the place of the cost model's choice.
	tiling *spmm.Tiling
}

// shape returns that of a dense tensor with the given items and rows.
func (p product) shape(items []int, rows int) []int {
	if p.width == vector {
		return sparsetest.Shape(items, rows)
	}
	return sparsetest.Shape(items, rows, p.width)
}

// operands are those of a product, on the device and in the oracle.
type operands[T dense.Float] struct {
	a       *csr.Matrix[T]
	x       *dense.Tensor[T]
	options spmm.Options[T]
	oracle
}

func upload[T dense.Float](c *gputest.Case, p product) operands[T] {
	input := func(layout gputest.Layout, shape []int) *dense.Tensor[T] {
		if picks(p.reduction) {
			return gputest.Input[T](c, layout, sparsetest.Coarse(c, sparsetest.Count(shape...)), shape...)
		}
		return gputest.Input[T](c, layout, nil, shape...)
	}
	g, inner := p.graph, len(p.shape(nil, 0))
	in := operands[T]{x: input(p.x.Layout, p.shape(p.x.Items, g.Cols)), options: spmm.Options[T]{Reduction: p.reduction, Combine: p.combine}}
	var values *dense.Tensor[T]
	if !p.noValues {
		values = input(p.values.Layout, sparsetest.Shape(p.values.Items, g.Entries()))
	}
	if p.hasEdges {
		in.options.Edges = input(p.edges.Layout, p.shape(p.edges.Items, g.Entries()))
	}
	in.a = sparsetest.On(c, sparsetest.Pattern(c, g), values)
	in.oracle = oracle{
		Graph: g, items: sparsetest.Count(p.y.Items...), width: sparsetest.Count(p.shape(nil, 1)...),
		values: sparsetest.Repeated(c, values, p.y.Items, 1), x: sparsetest.Repeated(c, in.x, p.y.Items, inner),
		edges: sparsetest.Repeated(c, in.options.Edges, p.y.Items, inner), reduction: p.reduction, combine: p.combine,
	}
	return in
}

// checkProduct compares the simplest call that can compute p with the oracle.
func checkProduct[T dense.Float](c *gputest.Case, p product) {
	in, shape := upload[T](c, p), p.shape(p.y.Items, p.graph.Rows)
	var start []float64
	alpha, beta := 1.0, 0.0
	if p.scales != nil {
		alpha, beta = p.scales[0], p.scales[1]
	}
	if beta != 0 {
		start = sparsetest.Coarse(c, sparsetest.Count(shape...))
	}
	y := gputest.Output[T](c, p.y.Layout, start, shape...)
	if picks(p.reduction) {
		in.options.Winners = gputest.Output[int32](c, p.y.Layout, nil, shape...)
	}
	p.mode.Call(c, func(h *handle.Handle) error {
		switch {
		case p.tiling != nil:
			return spmm.MulTiled(h, *p.tiling, y, alpha, in.a, in.x, beta, in.options)
		case p.scales != nil:
			return spmm.MulAdd(h, y, alpha, in.a, in.x, beta)
		case in.options == spmm.Options[T]{}:
			return spmm.Mul(h, y, in.a, in.x)
		default:
			return spmm.Reduce(h, y, in.a, in.x, in.options)
		}
	})
	if !picks(p.reduction) {
		gputest.Expect(c, y, in.sum(alpha, beta, start))
		return
	}
	want, winners := in.pick()
	gputest.Equal(c, y, want)
	gputest.Equal(c, in.options.Winners, winners)
}

// checkGradients compares all that ReduceGrad can compute for p with the oracle.
func checkGradients[T dense.Float](c *gputest.Case, p product) {
	g, items := p.graph, p.y.Items
	in, dy := upload[T](c, p), gputest.Input[T](c, p.y.Layout, nil, p.shape(items, g.Rows)...)
	var winners []float64
	if picks(p.reduction) {
		_, winners = in.pick()
		in.options.Winners = gputest.Input[int32](c, p.y.Layout, winners, dy.Shape()...)
	}
	grads := spmm.Grads[T]{
		X:      gputest.Output[T](c, p.x.Layout, nil, p.shape(items, g.Cols)...),
		Values: gputest.Output[T](c, p.values.Layout, nil, sparsetest.Shape(items, g.Entries())...),
	}
	if p.hasEdges {
		grads.Edges = gputest.Output[T](c, p.edges.Layout, nil, p.shape(items, g.Entries())...)
	}
	p.mode.Call(c, func(h *handle.Handle) error { return spmm.ReduceGrad(h, grads, dy, in.a, in.x, in.options) })
	dx, dValues, dEdges := in.gradients(gputest.Values(c, dy), winners)
	gputest.Expect(c, grads.X, dx)
	gputest.Expect(c, grads.Values, dValues)
	if p.hasEdges {
		gputest.Expect(c, grads.Edges, dEdges)
	}
}
