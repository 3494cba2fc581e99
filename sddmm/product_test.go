package sddmm_test

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/sparsetest"
	"github.com/edgewise-go/edgewise/sddmm"
)

// operand is the leading axes and the layout of a tensor.
type operand struct {
	items  []int
	layout gputest.Layout
}

// form is which call computes a product.
type form int

const (
	mul form = iota
	mulAdd
	mulScaled
	mulScaledInPlace
	mulScaledByOnes
)

var formNames = [...]string{"Mul", "MulAdd", "MulScaled", "MulScaled in place", "MulScaled without values"}

// product describes a call. The layout of b is that of its transpose, as in q·kᵀ.
type product struct {
	graph       sparsetest.Graph
	width       int
	form        form
	s, w, a, b  operand
	alpha, beta float64 // of mulAdd
	replay      bool
}

func transposed[T dense.Float](t *dense.Tensor[T]) *dense.Tensor[T] {
	axes := make([]int, len(t.Shape()))
	for axis := range axes {
		axes[axis] = axis
	}
	last := len(axes) - 1
	axes[last-1], axes[last] = last, last-1
	return t.Permute(axes...)
}

// checkProduct compares p with the oracle.
func checkProduct[T dense.Float](c *gputest.Case, p product) {
	g, items := p.graph, p.s.items
	a := gputest.Input[T](c, p.a.layout, nil, sparsetest.Shape(p.a.items, g.Rows, p.width)...)
	b := gputest.Input[T](c, p.b.layout, nil, sparsetest.Shape(p.b.items, g.Cols, p.width)...)
	if p.form != mulAdd {
		p.alpha, p.beta = 1, 0
	}
	var start []float64
	if p.beta != 0 || p.form == mulScaledInPlace {
		start = sparsetest.Coarse(c, sparsetest.Count(items...)*g.Entries())
	}
	values := gputest.Output[T](c, p.s.layout, start, sparsetest.Shape(items, g.Entries())...)
	var scales *dense.Tensor[T]
	switch p.form {
	case mulScaled:
		scales = gputest.Input[T](c, p.w.layout, nil, sparsetest.Shape(p.w.items, g.Entries())...)
	case mulScaledInPlace:
		scales = values
	}
	want := p.oracle(sparsetest.Repeated(c, scales, items, 1), sparsetest.Repeated(c, a, items, 2), sparsetest.Repeated(c, b, items, 2), start)

	pattern, call := sparsetest.Pattern(c, g), c.Call
	s, w := sparsetest.On(c, pattern, values), sparsetest.On(c, pattern, scales)
	if p.replay {
		call = c.CallAndReplay
	}
	call(func(h *handle.Handle) error {
		switch p.form {
		case mul:
			return sddmm.Mul(h, s, a, transposed(b))
		case mulAdd:
			return sddmm.MulAdd(h, s, p.alpha, a, transposed(b), p.beta)
		default:
			return sddmm.MulScaled(h, s, w, a, transposed(b))
		}
	})
	gputest.Expect(c, values, want)
}

// oracle returns alpha·scales ⊙ (a·bᵀ) + beta·start, where scales may be nil.
func (p product) oracle(scales, a, b, start []float64) gputest.Want {
	g := p.graph
	sums := sparsetest.NewSums(sparsetest.Count(p.s.items...)*g.Entries(), p.width)
	for at := range sums.Values {
		item, e, scale := at/g.Entries(), at%g.Entries(), p.alpha
		if scales != nil {
			scale *= scales[at]
		}
		left, right := a[(item*g.Rows+int(g.Row[e]))*p.width:], b[(item*g.Cols+int(g.Col[e]))*p.width:]
		for k := range p.width {
			sums.Add(at, scale*left[k]*right[k])
		}
		if p.beta != 0 {
			sums.Add(at, p.beta*start[at])
		}
	}
	return sums.Want
}
