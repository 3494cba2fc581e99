package csr

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// RowSum sets y, [heads…, rows], to the sum of each row of a.
func RowSum[T dense.Float](h *handle.Handle, y *dense.Tensor[T], a *Matrix[T]) error {
	return core.Do((*core.Stream)(h), "csr.RowSum", func(c *core.Call) error {
		rowWork{op: rowSums, perRow: core.In(c, "y", y), a: sparse.In(c, "a", a)}.reduce(c)
		return nil
	})
}

// RowMax sets y, [heads…, rows], to the largest value of each row of a. A NaN
// wins, and in a tie the lowest column does. winners, if it is not nil, has y's
// shape and gets the number of the winning entry, or −1 for an empty row.
func RowMax[T dense.Float](h *handle.Handle, y *dense.Tensor[T], winners *dense.Tensor[int32], a *Matrix[T]) error {
	return core.Do((*core.Stream)(h), "csr.RowMax", func(c *core.Call) error {
		rowWork{op: rowMax, perRow: core.In(c, "y", y), winners: core.Optional(c, "winners", winners), a: sparse.In(c, "a", a)}.reduce(c)
		return nil
	})
}

// RowMaxGrad sets da to the gradient of the operand of [RowMax], given its
// winners and dy, the gradient of its result: dy[i] at row i's winner, else 0.
func RowMaxGrad[T dense.Float](h *handle.Handle, da *Matrix[T], winners *dense.Tensor[int32], dy *dense.Tensor[T]) error {
	return core.Do((*core.Stream)(h), "csr.RowMaxGrad", func(c *core.Call) error {
		rowWork{op: rowMaxGrad, dst: sparse.Out(c, "da", da), winners: core.In(c, "winners", winners), perRow: core.In(c, "dy", dy)}.spread(c)
		return nil
	})
}

// ScaleRows sets dst to a with row i multiplied by v[i]. v is [heads…, rows].
func ScaleRows[T dense.Float](h *handle.Handle, dst, a *Matrix[T], v *dense.Tensor[T]) error {
	return core.Do((*core.Stream)(h), "csr.ScaleRows", func(c *core.Call) error {
		rowWork{op: scaleRows, dst: sparse.Out(c, "dst", dst), a: sparse.In(c, "a", a), perRow: core.In(c, "v", v)}.spread(c)
		return nil
	})
}

// Softmax sets p to the softmax of s over the entries of each row. Each row
// subtracts its own maximum. A row that is all −Inf gives zeros, and one with a
// NaN or +Inf gives NaN.
func Softmax[T dense.Float](h *handle.Handle, p, s *Matrix[T]) error {
	return core.Do((*core.Stream)(h), "csr.Softmax", func(c *core.Call) error {
		rowWork{op: softmax, dst: sparse.Out(c, "p", p), a: sparse.In(c, "s", s)}.spread(c)
		return nil
	})
}

// SoftmaxGrad sets ds to the gradient of the operand of [Softmax], given its
// result p and the gradient dp of that: ds = p ⊙ (dp − Σ p ⊙ dp) in each row.
func SoftmaxGrad[T dense.Float](h *handle.Handle, ds, p, dp *Matrix[T]) error {
	return core.Do((*core.Stream)(h), "csr.SoftmaxGrad", func(c *core.Call) error {
		rowWork{op: softmaxGrad, dst: sparse.Out(c, "ds", ds), a: sparse.In(c, "p", p), b: sparse.In(c, "dp", dp)}.spread(c)
		return nil
	})
}

// rowOp is an operation on the rows of a pattern.
type rowOp int32

//cuda:shared
const (
	rowSums rowOp = iota
	rowMax
	rowMaxGrad
	scaleRows
	softmax
	softmaxGrad
)

// rowWork is a call on the rows of a pattern, with the operands that its op has.
// Once it is checked, every view has the axes of items, and one more.
type rowWork struct {
	op              rowOp
	items           sparse.Items
	dst, a, b       sparse.Operand
	perRow, winners core.View
}

// reduce queues an op that writes perRow.
func (w rowWork) reduce(c *core.Call) {
	w.checkReduce(c)
	if c.Err() == nil && w.perRow.Len() > 0 {
		w.queue(c, w.a)
	}
}

// spread queues an op that writes dst.
func (w rowWork) spread(c *core.Call) {
	w.checkSpread(c)
	if c.Err() == nil && w.dst.Values.Len() > 0 {
		w.queue(c, w.dst)
	}
}

func (w rowWork) queue(c *core.Call, pattern sparse.Operand) {
	if c.GPU() != nil {
		w.queueCUDA(c, pattern)
	} else {
		w.queueCPU(c, pattern)
	}
}
