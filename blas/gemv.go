package blas

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Gemv computes y = alpha·a·x + beta·y, where a is m×n, x has n elements and y
// has m.
//
// For a batch, y is [b, m], a is [g, m, n] and x is [k, n], where g and k divide
// b. Each matrix then serves b/g consecutive results, and each vector b/k. An
// operand without the batch axis serves them all. A matrix is read from memory
// once for its whole group; with dozens of vectors in a group, [Gemm] is faster.
// Further leading axes broadcast to those of y by NumPy's rule.
//
// Wrong sizes wrap [handle.ErrShape], and an overlap [handle.ErrArgument]. On a
// GPU, Gemv returns once the work is queued on h.
func Gemv[T dense.Float](h *handle.Handle, y *dense.Tensor[T], alpha float64, a, x *dense.Tensor[T], beta float64) error {
	return core.Do((*core.Stream)(h), "blas.Gemv", func(call *core.Call) error {
		y, a, x := core.In(call, "y", y), core.In(call, "a", a), core.In(call, "x", x)
		checkGemv(call, y, a, x)
		if call.Err() == nil && y.Len() > 0 {
			call.Accumulates(y, beta)
			newMatvec(y, alpha, a, x, beta, true).run(call)
		}
		return nil
	})
}

func checkGemv(call *core.Call, y, a, x core.View) {
	if !checkAxes(call, y, 1) || !checkAxes(call, a, 2) || !checkAxes(call, x, 1) {
		return
	}
	if a.Size(-2) != y.Size(-1) || a.Size(-1) != x.Size(-1) {
		call.Fail(errs.Shape("y is %v, a is %v, x is %v", y.Layout, a.Layout, x.Layout))
	}
	checkGroups(call, y, a, 2)
	checkGroups(call, y, x, 1)
	call.Distinct(y, a, x)
}
