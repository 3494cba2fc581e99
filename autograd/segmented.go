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
	return onHost[T](sizes).matMul(t, "autograd.SegmentedMatMul", x, w)
}

// SegmentedOuter returns xᵀ·y over each segment of the rows, as
// [blas.SegmentedOuter] computes it.
func SegmentedOuter[T dense.Float](t *Tape, x, y *Var[T], sizes []int) *Var[T] {
	return onHost[T](sizes).sumOuter(t, "autograd.SegmentedOuter", x, y, len(sizes))
}

// segments is sizes of either kind, with the two products that take them.
type segments[T dense.Float, Sizes any] struct {
	sizes       Sizes
	counted     *node // has the padding of the sizes
	gemm, outer func(h *handle.Handle, dst *dense.Tensor[T], alpha float64, a, b *dense.Tensor[T], beta float64, sizes Sizes) error
}

func onHost[T dense.Float](sizes []int) segments[T, []int] {
	return segments[T, []int]{slices.Clone(sizes), counted(nil), blas.SegmentedGemm[T], blas.SegmentedOuter[T]}
}

func (s segments[T, _]) matMul(t *Tape, name string, x, w *Var[T]) *Var[T] {
	y := applyAlong(t, name, keepsZeros.along("mK,_KN=mN"), []int{x.Size(0), w.Size(-1)}, func(h *handle.Handle, y *dense.Tensor[T]) error {
		return s.gemm(h, y, 1, x.Value(), w.Value(), 0, s.sizes)
	}, x, w)
	DeriveAdding(y, x, nil, func(h *handle.Handle, dx, dy *dense.Tensor[T], beta float64) error {
		return s.gemm(h, dx, 1, dy, w.Value().T(), beta, s.sizes)
	}, w)
	DeriveAdding(y, w, nil, func(h *handle.Handle, dw, dy *dense.Tensor[T], beta float64) error {
		return s.outer(h, dw, 1, x.Value(), dy, beta, s.sizes)
	}, x)
	return y
}

func (s segments[T, _]) sumOuter(t *Tape, name string, x, y *Var[T], count int) *Var[T] {
	w := applyAlong(t, name, axes{"s,_K,_N=sKN", losesZeros, s.counted}, []int{count, x.Size(-1), y.Size(-1)}, func(h *handle.Handle, w *dense.Tensor[T]) error {
		return s.outer(h, w, 1, x.Value(), y.Value(), 0, s.sizes)
	}, x, y)
	DeriveAdding(w, x, nil, func(h *handle.Handle, dx, dw *dense.Tensor[T], beta float64) error {
		return s.gemm(h, dx, 1, y.Value(), dw.T(), beta, s.sizes)
	}, y)
	DeriveAdding(w, y, nil, func(h *handle.Handle, dy, dw *dense.Tensor[T], beta float64) error {
		return s.gemm(h, dy, 1, x.Value(), dw, beta, s.sizes)
	}, x)
	return w
}
