package autograd

import (
	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// GroupedMatMul returns a[i]·b[i] for each pair of matrices, as [blas.GroupedGemm]
// computes them. Each gradient is a product of its own, so where the pairs are
// segments of one matrix [SegmentedMatMul] is faster. After an error every
// result is nil.
func GroupedMatMul[T dense.Float](t *Tape, a, b []*Var[T]) []*Var[T] {
	const name = "autograd.GroupedMatMul"
	if len(a) != len(b) {
		t.check(name, errs.Shape("a has %d matrices, b has %d", len(a), len(b)))
		return make([]*Var[T], len(a))
	}
	y, paddings, problems := make([]*Var[T], len(a)), make([]resultPadding, len(a)), make([]blas.Problem[T], len(a))
	for i := range y {
		paddings[i] = keepsZeros.along("mk,kn=mn").of(t, name, a[i], b[i])
		y[i] = Apply[T](t, name, []int{a[i].Size(-2), b[i].Size(-1)}, nil)
		problems[i] = blas.Problem[T]{D: y[i].Value(), A: a[i].Value(), B: b[i].Value(), Alpha: 1}
	}
	if !t.accepts(name) || !t.check(name, blas.GroupedGemm(t.h, problems)) {
		return make([]*Var[T], len(a))
	}
	for i := range y {
		y[i] = padResult(paddings[i], y[i])
		deriveMatMul(y[i], a[i], b[i], nil)
	}
	return y
}
