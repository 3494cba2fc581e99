package spmm

import (
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Reduction is how a row joins its messages, column by column.
type Reduction int

const (
	// Sum adds them.
	Sum Reduction = iota
	// Mean divides their sum by the row's number of entries.
	Mean
	// Max takes the largest. A NaN wins, and in a tie the lowest column does.
	Max
	// Min takes the smallest. A NaN wins, and in a tie the lowest column does.
	Min
)

func (r Reduction) picks() bool { return r == Max || r == Min }

// Combine is how an edge's vector joins the sender's.
type Combine int

const (
	// Add makes the message value·(x[j] + edge).
	Add Combine = iota
	// Multiply makes the message value·(x[j] ⊙ edge).
	Multiply
)

// Options say what [Reduce] computes. With the zero value that is a·x.
type Options[T dense.Float] struct {
	Reduction Reduction
	// Edges, if not nil, has a vector for each entry, in the order of the values:
	// [items…, entries, n], or [entries] if y is a vector.
	Edges   *dense.Tensor[T]
	Combine Combine
	// Winners has y's shape, and is for Max and Min alone. Reduce, if it is not
	// nil, writes the number of the winning entry, or −1 for an empty row.
	// [ReduceGrad] needs those. They are compared, not followed, so one that is no
	// entry of its row selects nothing.
	Winners *dense.Tensor[int32]
}

// Reduce sets row i of y to a reduction of the messages value·x[j] of the entries
// (i, j) of a.
func Reduce[T dense.Float](h *handle.Handle, y *dense.Tensor[T], a *csr.Matrix[T], x *dense.Tensor[T], options Options[T]) error {
	return multiply(h, "spmm.Reduce", y, 1, a, x, 0, options)
}

// Grads are the destinations of [ReduceGrad]. One that is nil is not computed.
// Each has the items of y, so where its operand was broadcast the caller sums.
type Grads[T dense.Float] struct {
	X      *dense.Tensor[T] // [items…, k, n]
	Values *dense.Tensor[T] // [items…, entries]
	Edges  *dense.Tensor[T] // [items…, entries, n]
}

// ReduceGrad overwrites grads with the gradients of the operands of [Reduce],
// given dy, that of its result. A winning entry takes the whole gradient.
func ReduceGrad[T dense.Float](h *handle.Handle, grads Grads[T], dy *dense.Tensor[T], a *csr.Matrix[T], x *dense.Tensor[T], options Options[T]) error {
	return core.Do((*core.Stream)(h), "spmm.ReduceGrad", func(c *core.Call) error {
		g := gradient{
			product: hold(c, "dy", dy, a, x, options),
			dx:      core.Optional(c, "Grads.X", grads.X),
			dValues: core.Optional(c, "Grads.Values", grads.Values),
			dEdges:  core.Optional(c, "Grads.Edges", grads.Edges),
		}
		g.check(c)
		if c.Err() == nil {
			g.queue(c)
		}
		return nil
	})
}

// gradient is that of a product, whose y holds the gradient of the result.
type gradient struct {
	product
	dx, dValues, dEdges core.View
}

// shares returns dy with each row divided by the length of that of a. What an empty
// row gets is never read.
func shares(c *core.Call, dy core.View, a sparse.Operand) core.View {
	ptr := a.Structure(c).RowPtr
	counts, lengths, shared := c.Scratch(num.Int32, a.Rows, 1), c.Scratch(dy.Type, a.Rows, 1), c.Scratch(dy.Type, dy.Dims()...)
	if c.Err() != nil {
		return dy
	}
	ptr.Layout = ptr.Insert(1)
	pointwise.Map(c, "-", counts, ptr.With(ptr.Narrow(0, 1, a.Rows+1)), ptr.With(ptr.Narrow(0, 0, a.Rows)))
	pointwise.Copy(c, lengths, counts)
	lengths.Layout, _ = lengths.Broadcast(dy.Dims()...)
	pointwise.Map(c, "/", shared, dy, lengths)
	return shared
}

func (g gradient) queue(c *core.Call) {
	if g.dx.Present() {
		back := g.product
		back.a, back.y, back.x, back.alpha, back.backward = g.a.T(), g.dx, g.y, 1, true
		if g.combine == Add {
			back.edges = core.View{}
		}
		// A mean's is a plain product of the shares of dy, unless those would be rounded.
		if g.reduction == Mean && g.y.Type == g.y.Type.Compute() {
			back.x, back.reduction = shares(c, g.y, g.a), Sum
		}
		back.queue(c)
	}
	switch {
	case !g.dValues.Present() && !g.dEdges.Present():
	case c.GPU() != nil:
		g.entriesCUDA(c)
	default:
		g.entriesCPU(c)
	}
}
