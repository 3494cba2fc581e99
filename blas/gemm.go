package blas

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
)

// Gemm computes c = alpha·a·b + beta·c, where a is m×k, b is k×n and c is m×n.
//
// Leading axes are batches. Those of a and b broadcast to those of c by NumPy's
// rule, so one matrix can serve a whole batch.
//
// Wrong sizes wrap [handle.ErrShape], and an overlap [handle.ErrArgument]. On a
// GPU, Gemm returns once the work is queued on h.
func Gemm[T dense.Float](h *handle.Handle, c *dense.Tensor[T], alpha float64, a, b *dense.Tensor[T], beta float64) error {
	return core.Do((*core.Stream)(h), "blas.Gemm", func(call *core.Call) error {
		p := product{c: core.In(call, "c", c), a: core.In(call, "a", a), b: core.In(call, "b", b), alpha: alpha, beta: beta}
		checkProduct(call, p)
		gemm(call, p)
		return nil
	})
}

// gemm computes a checked product, unless the call has failed.
func gemm(call *core.Call, p product) {
	switch {
	case call.Err() != nil || p.c.Len() == 0:
	case call.GPU() != nil:
		gemmCUDA(call, p.simplified())
	default:
		gemmCPU(call, p.simplified())
	}
}
