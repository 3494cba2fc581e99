package autograd

import (
	"slices"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
)

// SegmentedMatMul returns each segment of the rows of x times its own matrix of
// w, as [blas.SegmentedGemm] computes it. The gradient of an empty segment's
// matrix is 0.
func SegmentedMatMul[T dense.Float](t *Tape, x, w *Var[T], sizes []int) *Var[T] {
	sizes = slices.Clone(sizes)
	y := Apply(t, "autograd.SegmentedMatMul", []int{x.Size(0), w.Size(-1)}, func(h *handle.Handle, y *dense.Tensor[T]) error {
		return blas.SegmentedGemm(h, y, 1, x.Value(), w.Value(), 0, sizes)
	}, x, w)
	DeriveAdding(y, x, nil, func(h *handle.Handle, dx, dy *dense.Tensor[T], beta float64) error {
		return blas.SegmentedGemm(h, dx, 1, dy, w.Value().T(), beta, sizes)
	}, w)
	DeriveAdding(y, w, nil, func(h *handle.Handle, dw, dy *dense.Tensor[T], beta float64) error {
		return blas.SegmentedOuter(h, dw, 1, x.Value(), dy, beta, sizes)
	}, x)
	return y
}

// SegmentedOuter returns xᵀ·y over each segment of the rows, as
// [blas.SegmentedOuter] computes it.
func SegmentedOuter[T dense.Float](t *Tape, x, y *Var[T], sizes []int) *Var[T] {
	sizes = slices.Clone(sizes)
	w := Apply(t, "autograd.SegmentedOuter", []int{len(sizes), x.Size(-1), y.Size(-1)}, func(h *handle.Handle, w *dense.Tensor[T]) error {
		return blas.SegmentedOuter(h, w, 1, x.Value(), y.Value(), 0, sizes)
	}, x, y)
	DeriveAdding(w, x, nil, func(h *handle.Handle, dx, dw *dense.Tensor[T], beta float64) error {
		return blas.SegmentedGemm(h, dx, 1, y.Value(), dw.T(), beta, sizes)
	}, y)
	DeriveAdding(w, y, nil, func(h *handle.Handle, dy, dw *dense.Tensor[T], beta float64) error {
		return blas.SegmentedGemm(h, dy, 1, x.Value(), dw, beta, sizes)
	}, x)
	return w
}
