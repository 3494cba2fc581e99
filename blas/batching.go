package blas

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
)

// batching says which item of an operand serves each result of a call. Its
// shape is that of the results, with at least one axis. Along the last, a stride
// leads from one group of results to the next.
type batching struct {
	layout.Layout
	group int
}

// newBatching takes the batch axes of an operand and of the results.
func newBatching(items, results layout.Layout) batching {
	if results.Rank == 0 {
		results = results.Insert(0)
	}
	b := batching{group: results.Size(-1)}
	if items.Rank > 0 && items.Step(-1) != 0 {
		b.group /= items.Size(-1)
		items.Shape[items.Rank-1] = results.Size(-1)
	} else if items.Rank > 0 {
		items.Shape[items.Rank-1] = 1
	}
	b.Layout, _ = items.Broadcast(results.Dims()...)
	return b
}

// start returns how far the item for a result is from the operand's first element.
func (b *batching) start(result int) (offset int) {
	for axis, group := b.Rank-1, b.group; axis >= 0; axis, group = axis-1, 1 {
		offset += result % b.Shape[axis] / group * b.Stride[axis]
		result /= b.Shape[axis]
	}
	return offset
}

// aligned tells whether every item starts a multiple of unit elements from the first.
func (b *batching) aligned(unit int) bool {
	for axis, group := b.Rank-1, b.group; axis >= 0; axis, group = axis-1, 1 {
		if b.Shape[axis] > group && b.Stride[axis]%unit != 0 {
			return false
		}
	}
	return true
}

// checkAxes fails the call unless v has the axes of one item: 1 for a vector, and
// 2 for a matrix. It tells whether all is well so far.
func checkAxes(call *core.Call, v core.View, inner int) bool {
	if call.Err() == nil && v.Rank < inner {
		call.Fail(errs.Shape("%s is %v, and %s", v.Name, v.Layout, [...]string{1: "a vector has an axis", 2: "a matrix has two axes"}[inner]))
	}
	return call.Err() == nil
}

// checkGroups fails the call unless the items of v, which have inner axes, can
// serve the vectors of dst: along the last batch axis in groups, and along the
// others by broadcasting.
func checkGroups(call *core.Call, dst, v core.View, inner int) {
	items, results := v.Leading(inner), dst.Leading(1)
	if items.Rank > 0 && results.Rank > 0 && items.Size(-1) > 0 && results.Size(-1)%items.Size(-1) == 0 {
		items.Shape[items.Rank-1] = 1
	}
	if _, ok := items.Broadcast(results.Dims()...); !ok {
		call.Fail(errs.Shape("%s is %v, and its batch does not divide that of %s, which is %v", v.Name, v.Layout, dst.Name, dst.Layout))
	}
}
