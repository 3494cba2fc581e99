package spmm

import (
	"fmt"
	"slices"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/sparse"
	"github.com/edgewise-go/edgewise/spmm/internal/message"
)

// Operand is a tensor, and where it lives on a graph. It is [items…, rows, n], and its
// items broadcast. With one column, or as a vector, it has a number for all n columns.
type Operand[T dense.Float] struct {
	tensor *dense.Tensor[T]
	home   message.Home
}

// OnSources makes an operand of x, which has a row for each column of the pattern.
func OnSources[T dense.Float](x *dense.Tensor[T]) Operand[T] { return Operand[T]{x, message.Columns} }

// OnTargets makes an operand of x, which has a row for each row of the pattern.
func OnTargets[T dense.Float](x *dense.Tensor[T]) Operand[T] { return Operand[T]{x, message.Rows} }

// OnEdges makes an operand of x, which has a row for each entry, in the order of a
// matrix's values.
func OnEdges[T dense.Float](x *dense.Tensor[T]) Operand[T] { return Operand[T]{x, message.Entries} }

// MessageOptions say how [Message] reduces. The zero value sums.
type MessageOptions[T dense.Float] struct {
	Reduction Reduction
	// Winners is as in [Options]. [MessageGrad] needs them for Max and Min.
	Winners *dense.Tensor[int32]
	// Derivatives, if not empty, has a tensor of y's shape or nil for each operand. It is for Sum and
	// Mean, and for operands on the targets. Message writes the derivative of each y[i, c] by the
	// operand's x[i, c] there. Its gradient is then dy times that, and needs no pass of [MessageGrad].
	Derivatives []*dense.Tensor[T]
	// AddOnEdges has MessageGrad add the gradients on the edges to what their tensors hold. Where several
	// calls share an operand, that saves a second tensor of its size.
	AddOnEdges bool
}

// Message sets row i of y, [items…, m, n], to a reduction of the messages of the entries
// e = (i, j) of p, which is m×k. Column c of a message is f of the operands, of which
// each gives x[j, c], x[i, c] or x[e, c], as it is on the sources, the targets or the edges.
//
// That is one pass, and no message is stored. On a GPU the first use of a formula compiles it.
func Message[T dense.Float](h *handle.Handle, y *dense.Tensor[T], p *csr.Pattern, f *formula.Formula, operands []Operand[T], options MessageOptions[T]) error {
	return core.Do((*core.Stream)(h), "spmm.Message", func(c *core.Call) error {
		y := core.In(c, "y", y)
		m, inputs := holdMessages(c, p, f, operands, options)
		c.Distinct(y, inputs...)
		c.Distinct(m.Winners)
		checkMessages(c, &m, y)
		if derivatives := holdDerivatives(c, m, y, inputs, options.Derivatives); c.Err() == nil {
			m.Forward(c, y, derivatives...)
		}
		return nil
	})
}

// MessageGrad overwrites grads with the gradients of the operands of [Message], given dy,
// that of its result. One that is nil is not computed. Each has the items of dy and then the
// rows and the columns of its operand, so where the items were broadcast the caller sums.
// A winning entry takes the whole gradient.
//
// It computes the messages again, in one pass for the targets and one over the transposed
// pattern for the sources. The gradients on the edges come with either.
func MessageGrad[T dense.Float](h *handle.Handle, grads []*dense.Tensor[T], dy *dense.Tensor[T], p *csr.Pattern, f *formula.Formula, operands []Operand[T], options MessageOptions[T]) error {
	return core.Do((*core.Stream)(h), "spmm.MessageGrad", func(c *core.Call) error {
		dy := core.In(c, "dy", dy)
		m, inputs := holdMessages(c, p, f, operands, options)
		if len(grads) != len(operands) {
			c.Fail(errs.Argument("there are %d gradients for %d operands", len(grads), len(operands)))
		}
		if c.Err() != nil {
			return nil
		}
		dsts := make([]core.View, len(grads))
		for i, grad := range grads {
			dsts[i] = core.Optional(c, "the gradient of "+inputs[i].Name, grad)
			c.Distinct(dsts[i], slices.Concat(inputs, dsts[:i], []core.View{dy})...)
			if m.AddsOnEntries && operands[i].home == message.Entries && grad != nil {
				c.Reworks(dsts[i])
			}
		}
		checkMessages(c, &m, dy)
		c.Fail(Reduction(m.Reduction).checkGradient(m.Winners))
		for i := 0; i < len(dsts) && c.Err() == nil; i++ {
			inner := inputs[i].Dims()[max(inputs[i].Rank-2, 0):]
			if m.Items.Exactly(dsts[i], inner...); len(inner) == 1 {
				asColumns(&dsts[i])
			}
		}
		if c.Err() == nil {
			m.Backward(c, dsts, dy)
		}
		return nil
	})
}

// holdMessages returns the problem, and its operands as they were given.
func holdMessages[T dense.Float](c *core.Call, p *csr.Pattern, f *formula.Formula, operands []Operand[T], options MessageOptions[T]) (m message.Problem, inputs []core.View) {
	m = message.Problem{
		Pattern: sparse.InPattern(c, "p", (*sparse.Pattern)(p)), Formula: (*expr.Function)(f),
		Reduction: message.Reduction(options.Reduction), Winners: core.Optional(c, "Winners", options.Winners), AddsOnEntries: options.AddOnEdges,
	}
	c.Fail(m.Formula.Check(len(operands)))
	c.Fail(options.Reduction.check(m.Winners))
	for i := 0; i < len(operands) && c.Err() == nil; i++ {
		v := core.In(c, fmt.Sprint("operand ", m.Formula.Params()[i]), operands[i].tensor)
		m.Operands, inputs = append(m.Operands, message.Operand{View: v, Home: operands[i].home}), append(inputs, v)
	}
	return m, inputs
}

func holdDerivatives[T dense.Float](c *core.Call, m message.Problem, y core.View, inputs []core.View, derivatives []*dense.Tensor[T]) (dsts []core.View) {
	if len(derivatives) > 0 && len(derivatives) != len(inputs) {
		c.Fail(errs.Argument("there are %d Derivatives for %d operands", len(derivatives), len(inputs)))
	}
	for i := 0; i < len(derivatives) && c.Err() == nil; i++ {
		dst := core.Optional(c, "the derivative by "+inputs[i].Name, derivatives[i])
		if dst.Present() && (m.Reduction.Picks() || m.Operands[i].Home != message.Rows) {
			c.Fail(errs.Argument("%s is only for Sum and Mean, and for an operand on the targets", dst.Name))
		}
		c.Distinct(dst, slices.Concat(inputs, dsts, []core.View{y})...)
		m.Items.Exactly(dst, y.Size(-2), y.Size(-1))
		dsts = append(dsts, dst)
	}
	return dsts
}

// checkMessages fails c unless the shapes fit y, and broadcasts the operands.
func checkMessages(c *core.Call, m *message.Problem, y core.View) {
	if c.Err() == nil && (y.Rank < 2 || y.Size(-2) != m.Pattern.Rows) {
		c.Fail(errs.Shape("%s is %v, and must be a matrix with the rows of p, which is %v", y.Name, y.Layout, m.Pattern))
	}
	if c.Err() != nil {
		return
	}
	m.Items = sparse.ItemsOf(c, y, 2)
	m.Items.Exactly(m.Winners, y.Size(-2), y.Size(-1))
	homes := [...]struct {
		name string
		rows int
	}{message.Rows: {"targets", m.Pattern.Rows}, message.Columns: {"sources", m.Pattern.Cols}, message.Entries: {"edges", m.Pattern.Entries}}
	for i := range m.Operands {
		o, width := &m.Operands[i], y.Size(-1)
		home := homes[o.Home]
		if o.Rank == 0 || o.Size(max(o.Rank-2, 0)) != home.rows {
			c.Fail(errs.Shape("%s is %v, and must have a row for each of the %d %s", o.Name, o.Layout, home.rows, home.name))
			return
		}
		if o.Rank == 1 {
			asColumns(&o.View)
		}
		if o.Size(-1) == 1 {
			width = 1
		}
		o.View = m.Items.Broadcast(o.View, home.rows, width)
	}
}
