package autograd

import (
	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
)

// RaggedMatMul is [SegmentedMatMul] with the sizes on the device, as [blas.RaggedGemm] takes
// them. Rows that belong to no segment give zeros, and their gradient is 0.
func RaggedMatMul[T dense.Float](t *Tape, x, w *Var[T], sizes *dense.Tensor[int32]) *Var[T] {
	y := onDevice[T](sizes).matMul(t, "autograd.RaggedMatMul", x, w)
	alsoReads(y, sizes)
	return y
}

// RaggedOuter is [SegmentedOuter] with the sizes of [RaggedMatMul].
func RaggedOuter[T dense.Float](t *Tape, x, y *Var[T], sizes *dense.Tensor[int32]) *Var[T] {
	w := onDevice[T](sizes).sumOuter(t, "autograd.RaggedOuter", x, y, sizes.Len())
	alsoReads(w, sizes)
	return w
}

func onDevice[T dense.Float](sizes *dense.Tensor[int32]) segments[T, *dense.Tensor[int32]] {
	return segments[T, *dense.Tensor[int32]]{sizes, offTape(sizes), blas.RaggedGemm[T], blas.RaggedOuter[T]}
}
