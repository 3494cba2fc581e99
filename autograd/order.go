package autograd

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/ops/indexing"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// TopKAlong returns the k largest elements of x along an axis and their indices, as
// [dense.TopK] finds them. The other elements get no gradient, nor does any for an index
// of −1. The tape owns the indices, and keeps them until it is closed.
//
// Unlike [TopK], which makes a sparse matrix, it can be captured.
func TopKAlong[T dense.Float](t *Tape, x *Var[T], axis, k int) (values *Var[T], indices *dense.Tensor[int32]) {
	const name = "autograd.TopKAlong"
	shape := resized(x.Shape(), axis, k)
	rest := after(shape, axis)
	padding := losesZeros.along("N"+rest+"=N"+rest).of(t, name, x)
	chosen := Apply[int32](t, name, shape, nil)
	chosen.Keep()
	indices = chosen.Value()
	values = padResult(padding, Apply(t, name, shape, func(h *handle.Handle, y *dense.Tensor[T]) error {
		return dense.TopK(h, y, indices, x.Value(), axis)
	}))
	chosen = padResult(padding, chosen)
	deriveCall(values, x, func(c *core.Call, dx, dy core.View) {
		pointwise.Fill(c, dx, 0)
		indexing.Unique(core.In(c, "indices", indices)).Scatter(c, dx, dy, (axis+len(shape))%len(shape))
	}, chosen)
	if values == nil {
		chosen = nil
	}
	return values, chosen.Value()
}
