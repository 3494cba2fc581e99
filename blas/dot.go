package blas

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Dot sets dst to the sum of x·y along the last axis, which has one length in
// both. Their other axes broadcast to dst by NumPy's rule, so two vectors give a
// scalar. The result stays on the device, and the call can be captured.
//
// Wrong sizes wrap [handle.ErrShape], and an overlap [handle.ErrArgument].
func Dot[T dense.Float](h *handle.Handle, dst, x, y *dense.Tensor[T]) error {
	return core.Do((*core.Stream)(h), "blas.Dot", func(call *core.Call) error {
		dst, x, y := core.In(call, "dst", dst), core.In(call, "x", x), core.In(call, "y", y)
		checkVectors(call, dst, x)
		checkVectors(call, dst, y)
		if call.Err() == nil && x.Size(-1) != y.Size(-1) {
			return errs.Shape("x is %v, y is %v", x.Layout, y.Layout)
		}
		if call.Err() == nil && dst.Len() > 0 {
			newMatvec(dst, 1, x, y, 0, false).run(call)
		}
		return nil
	})
}

// checkVectors fails the call unless v has a vector for each element of dst.
func checkVectors(call *core.Call, dst, v core.View) {
	if !checkAxes(call, v, 1) {
		return
	}
	call.Fail(checkBatch(dst, 0, v, 1))
	call.Distinct(dst, v)
}
