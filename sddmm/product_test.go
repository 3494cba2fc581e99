package sddmm_test

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/sddmm"
)

// form is which call computes a product.
type form int

const (
	mul form = iota
	mulAdd
	mulScaled
	mulScaledInPlace
	mulScaledByOnes
)

var forms = []form{mul, mulAdd, mulScaled, mulScaledInPlace, mulScaledByOnes}

func (f form) String() string {
	return [...]string{"Mul", "MulAdd", "MulScaled", "MulScaled in place", "MulScaled without values"}[f]
}

func (f form) scalars() (alpha, beta float64) {
	if f == mulAdd {
		return -1.5, 0.25
	}
	return 1, 0
}

// product describes a call. The layout of b is that of its transpose, as in q·kᵀ.
type product struct {
	graph      sparsetest.Graph
	width      int
	form       form
	s, w, a, b sparsetest.Operand
	mode       sparsetest.Mode
	tiling     sddmm.Tiling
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
	g, items := p.graph, p.s.Items
	a := gputest.Input[T](c, p.a.Layout, nil, sparsetest.Shape(p.a.Items, g.Rows, p.width)...)
	b := gputest.Input[T](c, p.b.Layout, nil, sparsetest.Shape(p.b.Items, g.Cols, p.width)...)
	alpha, beta := p.form.scalars()
	var start []float64
	if beta != 0 || p.form == mulScaledInPlace {
		start = sparsetest.Coarse(c, sparsetest.Count(items...)*g.Entries())
	}
	values := gputest.Output[T](c, p.s.Layout, start, sparsetest.Shape(items, g.Entries())...)
	var scales *dense.Tensor[T]
	switch p.form {
	case mulScaled:
		scales = gputest.Input[T](c, p.w.Layout, nil, sparsetest.Shape(p.w.Items, g.Entries())...)
	case mulScaledInPlace:
		scales = values
	}
	want := p.oracle(sparsetest.Repeated(c, scales, items, 1), sparsetest.Repeated(c, a, items, 2), sparsetest.Repeated(c, b, items, 2), start)

	pattern := sparsetest.Pattern(c, g)
	s, w := sparsetest.On(c, pattern, values), sparsetest.On(c, pattern, scales)
	p.mode.Call(c, func(h *handle.Handle) error {
		switch {
		case p.tiling != 0:
			return sddmm.MulTiled(h, p.tiling, s, w, alpha, a, transposed(b), beta)
		case p.form == mul:
			return sddmm.Mul(h, s, a, transposed(b))
		case p.form == mulAdd:
			return sddmm.MulAdd(h, s, alpha, a, transposed(b), beta)
		default:
			return sddmm.MulScaled(h, s, w, a, transposed(b))
		}
	})
	gputest.Expect(c, values, want)
}

// oracle returns alpha·scales ⊙ (a·bᵀ) + beta·start, where scales may be nil.
func (p product) oracle(scales, a, b, start []float64) gputest.Want {
	g := p.graph
	alpha, beta := p.form.scalars()
	sums := sparsetest.NewSums(sparsetest.Count(p.s.Items...)*g.Entries(), p.width)
	for at := range sums.Values {
		item, e, scale := at/g.Entries(), at%g.Entries(), alpha
		if scales != nil {
			scale *= scales[at]
		}
		left, right := a[(item*g.Rows+int(g.Row[e]))*p.width:], b[(item*g.Cols+int(g.Col[e]))*p.width:]
		for k := range p.width {
			sums.Add(at, scale*left[k]*right[k])
		}
		if beta != 0 {
			sums.Add(at, beta*start[at])
		}
	}
	return sums.Want
}
