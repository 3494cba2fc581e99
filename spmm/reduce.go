package spmm

import (
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
	"github.com/edgewise-go/edgewise/spmm/internal/message"
)

// Reduction is how a row joins its messages, column by column.
type Reduction int

const (
	// Sum adds them.
	Sum = Reduction(message.Sum)
	// Mean divides their sum by the row's number of entries.
	Mean = Reduction(message.Mean)
	// Max takes the largest. A NaN wins, and in a tie the lowest column does.
	Max = Reduction(message.Max)
	// Min takes the smallest. A NaN wins, and in a tie the lowest column does.
	Min = Reduction(message.Min)
)

func (r Reduction) picks() bool { return message.Reduction(r).Picks() }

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
// (i, j) of a. [Message] takes any formula.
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
	if c.GPU() == nil { // The CPU's loops would widen it anyway.
		g.y = sparse.Stage(c, g.y)
	}
	// That of x is a plain product over the transpose where it can be. A mean's is of the
	// shares of dy, unless those would be rounded.
	linear := g.reduction == Sum || g.reduction == Mean && g.y.Type == g.y.Type.Compute()
	if g.dx.Present() && linear && (g.combine == Add || !g.edges.Present()) {
		back := product{items: g.items, a: g.a.T(), y: g.dx, x: g.y, alpha: 1}
		if g.reduction == Mean {
			back.x = shares(c, g.y, g.a)
		}
		back.queue(c)
		g.dx = core.View{}
	}
	asColumns(&g.dValues)
	if g.dValues.Present() && !g.a.Values.Present() {
		ones := c.Scratch(g.dValues.Type)
		pointwise.Fill(c, ones, 1)
		ones.Layout, _ = ones.Broadcast(g.a.Entries)
		g.a.Values = g.items.Broadcast(ones, g.a.Entries)
	}
	g.messages().Backward(c, []core.View{g.dx, g.dEdges, g.dValues}, g.y)
}

// formulas has the message of a product by its Combine, or without edges, and by whether a
// has values. The parameter that a formula does not read may be absent.
var formulas = [...][2]*formula.Formula{
	Add:      {formula.MustParse(`func(x, edge, value) { return x + edge }`), formula.MustParse(`func(x, edge, value) { return value * (x + edge) }`)},
	Multiply: {formula.MustParse(`func(x, edge, value) { return x * edge }`), formula.MustParse(`func(x, edge, value) { return value * (x * edge) }`)},
	noEdges:  {formula.MustParse(`func(x, edge, value) { return x }`), formula.MustParse(`func(x, edge, value) { return value * x }`)},
}

const noEdges = Multiply + 1

// messages returns p in the terms of [Message].
func (p product) messages() message.Problem {
	if !p.edges.Present() {
		p.combine = noEdges
	}
	values := p.a.Values
	asColumns(&values)
	return message.Problem{
		Items: p.items, Pattern: p.a, Formula: (*expr.Function)(formulas[p.combine][sparse.Flag(values.Present())]),
		Operands:  []message.Operand{{View: p.x, Home: message.Columns}, {View: p.edges, Home: message.Entries}, {View: values, Home: message.Entries}},
		Reduction: message.Reduction(p.reduction), Winners: p.winners,
	}
}
