package autograd

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/sddmm"
	"github.com/edgewise-go/edgewise/spmm"
)

// SpMM returns a·x, as [spmm.Mul] computes it. If x is a vector, so is the result
// for each head of a.
func SpMM[T dense.Float](t *Tape, a *Sparse[T], x *Var[T]) *Var[T] {
	if len(x.Shape()) == 1 {
		return asVector(x, func(x *Var[T]) *Var[T] { return SpMM(t, a, x) })
	}
	batch := layout.Common(a.heads(), leading(x.Shape(), 2))
	rows, cols := a.own().Dims()
	y := applyAlong(t, "autograd.SpMM", onRows(a.Pattern(), x.node().count(-2), "r,_,_w=rw"), batched(batch, rows, x.Size(-1)), func(h *handle.Handle, y *dense.Tensor[T]) error {
		return spmm.Mul(h, y, a.own(), x.Value())
	}, a, x)
	DeriveAdding(y, a.variable(), batched(batch, a.own().Entries()), func(h *handle.Handle, da, dy *dense.Tensor[T], beta float64) error {
		return sddmm.MulAdd(h, a.on(da), 1, dy, x.Value().T(), beta)
	}, x)
	DeriveAdding(y, x, batched(batch, cols, x.Size(-1)), func(h *handle.Handle, dx, dy *dense.Tensor[T], beta float64) error {
		return spmm.MulAdd(h, dx, 1, a.own().T(), dy, beta)
	}, a)
	return y
}

// asVector gives a product the vector x as a column, and drops that axis again.
func asVector[T dense.Float](x *Var[T], product func(column *Var[T]) *Var[T]) *Var[T] {
	column := x.Reshape(x.Size(0), 1)
	defer column.Close()
	y := product(column)
	defer y.Close()
	return y.Reshape(leading(y.Shape(), 1)...)
}

// ReduceOptions say what [Reduce] computes, as [spmm.Options] do.
type ReduceOptions[T dense.Float] struct {
	Reduction spmm.Reduction
	// Edges, if not nil, has a vector for each entry, or a number if x is a vector.
	Edges   *Var[T]
	Combine spmm.Combine
}

// Reduce returns the sum, mean, maximum or minimum of each row's messages, as
// [spmm.Reduce] computes it. A winning entry takes the whole gradient.
func Reduce[T dense.Float](t *Tape, a *Sparse[T], x *Var[T], options ReduceOptions[T]) *Var[T] {
	const name = "autograd.Reduce"
	edges := options.Edges
	if len(x.Shape()) == 1 {
		options.Edges = edges.Reshape(batched(edges.Shape(), 1)...)
		defer options.Edges.Close()
		return asVector(x, func(x *Var[T]) *Var[T] { return Reduce(t, a, x, options) })
	}
	if options == (ReduceOptions[T]{}) { // Its gradients read less.
		return SpMM(t, a, x)
	}
	batch := layout.Common(a.heads(), leading(x.Shape(), 2), leading(edges.Shape(), 2))
	rows, cols := a.own().Dims()
	entries, width := a.own().Entries(), x.Size(-1)

	inputs, inner := []Variable{a, x}, spmm.Options[T]{Reduction: options.Reduction, Combine: options.Combine}
	if edges != nil {
		inputs, inner.Edges = append(inputs, edges), edges.Value()
	}
	if winners := roomForWinners(t, name, options.Reduction, batched(batch, rows, width), inputs); winners != nil {
		defer winners.Close()
		inputs, inner.Winners = append(inputs, winners), winners.Value()
	}
	y := applyAlong(t, name, onRows(a.Pattern(), x.node().count(-2), "r,_,_W=rW"), batched(batch, rows, width), func(h *handle.Handle, y *dense.Tensor[T]) error {
		return spmm.Reduce(h, y, a.own(), x.Value(), inner)
	}, inputs...)
	shapes := []Input[T]{{x, batched(batch, cols, width)}, {a.variable(), batched(batch, entries)}, {edges, batched(batch, entries, width)}}
	DeriveJoint(y, shapes, func(h *handle.Handle, d []*dense.Tensor[T], dy *dense.Tensor[T]) error {
		return spmm.ReduceGrad(h, spmm.Grads[T]{X: d[0], Values: d[1], Edges: d[2]}, dy, a.own(), x.Value(), inner)
	}, inputs...)
	return y
}

// roomForWinners returns nil unless the gradient of a maximum or a minimum will need them.
func roomForWinners(t *Tape, name string, r spmm.Reduction, shape []int, inputs []Variable) *Var[int32] {
	if r != spmm.Max && r != spmm.Min || !wanted(inputs...) {
		return nil
	}
	return Apply[int32](t, name, shape, nil)
}
