package autograd

import (
	"cmp"
	"slices"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/spmm"
)

// Operand is a variable, and where it lives on a graph, as a [spmm.Operand] is.
type Operand[T dense.Float] struct {
	x    *Var[T]
	home home
}

type home int

const (
	onSources home = iota
	onTargets
	onEdges
)

func (o Operand[T]) value() spmm.Operand[T] {
	return [...]func(*dense.Tensor[T]) spmm.Operand[T]{onSources: spmm.OnSources[T], onTargets: spmm.OnTargets[T], onEdges: spmm.OnEdges[T]}[o.home](o.x.Value())
}

// OnSources makes an operand of x, which has a row for each column of the pattern.
func OnSources[T dense.Float](x *Var[T]) Operand[T] { return Operand[T]{x, onSources} }

// OnTargets makes an operand of x, which has a row for each row of the pattern.
func OnTargets[T dense.Float](x *Var[T]) Operand[T] { return Operand[T]{x, onTargets} }

// OnEdges makes an operand of x, which has a row for each entry. The [Sparse.Values] of a
// matrix without heads are one.
func OnEdges[T dense.Float](x *Var[T]) Operand[T] { return Operand[T]{x, onEdges} }

// Message returns, for each row of p, the sum, mean, maximum or minimum of f of the operands
// over its entries, as [spmm.Message] computes it. The result has the width of the operands.
// No message is stored, for the gradients either. A winning entry takes the whole gradient.
func Message[T dense.Float](t *Tape, r spmm.Reduction, p *csr.Pattern, f *formula.Formula, operands ...Operand[T]) *Var[T] {
	const name = "autograd.Message"
	var batch []int
	reads, width := make([]Variable, len(operands)), 1
	for i, o := range operands {
		reads[i], batch = o.x, layout.Common(batch, leading(o.x.Shape(), 2))
		if len(o.x.Shape()) >= 2 && width == 1 {
			width = o.x.Size(-1)
		}
	}
	if !t.accepts(name, reads...) {
		return nil
	}
	values, inputs := make([]spmm.Operand[T], len(operands)), make([]Input[T], len(operands))
	for i, o := range operands {
		shape := o.x.Shape()
		values[i], inputs[i] = o.value(), Input[T]{o.x, batched(batch, shape[len(leading(shape, 2)):]...)}
	}
	rows, _ := p.Dims()
	shape, options := batched(batch, rows, width), spmm.MessageOptions[T]{Reduction: r, Derivatives: make([]*dense.Tensor[T], len(operands))}
	if winners := roomForWinners(t, name, r, shape, reads); winners != nil {
		defer winners.Close()
		reads, options.Winners = append(reads, winners), winners.Value()
	}
	derivatives := make([]*Var[T], len(operands))
	for _, i := range derivedEarly(r, width, operands) {
		derivatives[i] = Apply[T](t, name, shape, nil)
		defer derivatives[i].Close()
		options.Derivatives[i], inputs[i].Var = derivatives[i].Value(), nil
	}
	y := applyAlong(t, name, messageAxes(p, operands), shape, func(h *handle.Handle, y *dense.Tensor[T]) error {
		return spmm.Message(h, y, p, f, values, options)
	}, reads[:len(operands)]...)
	if y == nil {
		return nil
	}
	for i, derivative := range derivatives {
		if derivative != nil {
			DeriveBroadcast(y, operands[i].x, shape, func(h *handle.Handle, dx, dy *dense.Tensor[T]) error {
				return dense.Map(h, dx, chained, dy, derivative.Value())
			}, derivative)
		}
	}
	ones := newSparse[T](t, name, p, nil) // It keeps the pattern open.
	deriveMessage(y, operands, inputs, func(h *handle.Handle, dx []*dense.Tensor[T], dy *dense.Tensor[T], adding bool) error {
		options.AddOnEdges = adding
		return spmm.MessageGrad(h, dx, dy, ones.Pattern(), f, values, options)
	}, reads)
	return y
}

// messageAxes returns those of a message's operands, among which a vector has a number for each row.
func messageAxes[T dense.Float](p *csr.Pattern, operands []Operand[T]) axes {
	var sources *core.Count
	names, paddedBatch := "r", false
	for _, o := range operands {
		own := [...]string{onSources: "_W", onTargets: "rW", onEdges: "_W"}[o.home]
		own = own[:min(len(o.x.Shape()), 2)]
		for axis := range leading(o.x.Shape(), 2) {
			paddedBatch = paddedBatch || o.x.node().count(axis) != nil
		}
		if names += "," + own; o.home == onSources {
			sources = cmp.Or(sources, o.x.node().count(-len(own)))
		}
	}
	a := onRows(p, sources, names+"=rW")
	if paddedBatch { // Unlike the padding of the rows, it has messages.
		a.zeros = losesZeros
	}
	return a
}

// deriveMessage is [DeriveJoint]. If one gradient on the edges is wanted, it can add that in place.
func deriveMessage[T dense.Float](y *Var[T], operands []Operand[T], inputs []Input[T], gradient func(h *handle.Handle, dx []*dense.Tensor[T], dy *dense.Tensor[T], adding bool) error, reads []Variable) {
	wantedOnEdges := func(o Operand[T]) bool { return o.home == onEdges && wanted(o.x) }
	i := slices.IndexFunc(operands, wantedOnEdges)
	if i < 0 || slices.ContainsFunc(operands[i+1:], wantedOnEdges) {
		DeriveJoint(y, inputs, func(h *handle.Handle, dx []*dense.Tensor[T], dy *dense.Tensor[T]) error {
			return gradient(h, dx, dy, false)
		}, reads...)
		return
	}
	edges := inputs[i]
	inputs[i].Var = nil
	DeriveAdding(y, edges.Var, edges.Shape, func(h *handle.Handle, dEdges, dy *dense.Tensor[T], beta float64) (err error) {
		dx := make([]*dense.Tensor[T], len(inputs))
		dx[i] = dEdges
		receiveAll(inputs, dx, func() { err = gradient(h, dx, dy, beta != 0) })
		return err
	}, reads...)
}

// chained leaves a row without messages no gradient, whatever dy holds.
var chained = formula.MustParse(`func(dy, derivative) { return where(derivative == 0, 0, dy*derivative) }`)

// derivedEarly returns the operands whose derivatives the forward pass should sum, because the
// backward pass then needs no walk by targets. In float16 such a sum could overflow.
func derivedEarly[T dense.Float](r spmm.Reduction, width int, operands []Operand[T]) (early []int) {
	var wants [onEdges + 1]bool
	for i, o := range operands {
		if !wanted(o.x) {
			continue
		}
		if wants[o.home] = true; o.home != onTargets {
			continue
		}
		if len(o.x.Shape()) < 2 || o.x.Size(-1) != width {
			return nil
		}
		early = append(early, i)
	}
	if r != spmm.Sum && r != spmm.Mean || num.TypeOf[T]() == num.Float16 || wants[onEdges] && !wants[onSources] {
		return nil
	}
	return early
}
