package blas

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// Norm sets dst to the Euclidean length of x along its last axis. Shapes and
// errors are those of [Dot].
//
// No square overflows or underflows: the result is accurate whenever T can hold
// it. A NaN in x gives NaN, and otherwise an infinity gives +Inf.
func Norm[T dense.Float](h *handle.Handle, dst, x *dense.Tensor[T]) error {
	return core.Do((*core.Stream)(h), "blas.Norm", func(call *core.Call) error {
		dst, x := core.In(call, "dst", dst), core.In(call, "x", x)
		checkVectors(call, dst, x)
		if call.Err() != nil || dst.Len() == 0 {
			return nil
		}
		if x.Len() == 0 {
			pointwise.Fill(call, dst, 0)
			return nil
		}
		p := &norms{dst, x, newBatching(dst.Layout, dst.Layout), newBatching(x.Leading(1), dst.Layout)}
		if call.GPU() != nil {
			normCUDA(call, p)
		} else {
			normCPU[T](call, p)
		}
		return nil
	})
}

// norms is the work of Norm. Neither view is empty.
type norms struct {
	dst, x   core.View
	dsts, xs batching
}
