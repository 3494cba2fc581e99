// Package message applies a formula for each entry of a pattern and each column, and reduces
// the results by rows. Package spmm states the contract, and checks the arguments.
package message

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Home says what a view has a row for: each row of a pattern, each column, or each entry.
type Home int32

// The rows of a pattern are the targets of its messages, and the columns the sources.
//
//cuda:shared
const (
	nowhere Home = iota
	Rows
	Columns
	Entries
)

// flipped returns where a view lives in the transposed pattern.
func (h Home) flipped() Home { return [...]Home{nowhere, Columns, Rows, Entries}[h] }

// Reduction is spmm.Reduction.
type Reduction int32

// The reductions.
//
//cuda:shared
const (
	Sum Reduction = iota
	Mean
	Max
	Min
)

// Picks tells whether r takes one message and not their sum.
func (r Reduction) Picks() bool { return r == Max || r == Min }

// Operand is [items…, rows, width], where a width of 1 stands for all columns.
type Operand struct {
	core.View
	Home Home
}

// Problem is a checked call. Each of its views has the axes of Items, and two more.
type Problem struct {
	Items     sparse.Items
	Pattern   sparse.Operand // whose values play no part
	Formula   *expr.Function
	Operands  []Operand
	Reduction Reduction
	Winners   core.View // may be absent, but for the gradient of a reduction that picks
	// AddsOnEntries has Backward add the gradients on the entries to what their views hold.
	AddsOnEntries bool
}

// Forward sets y to the reduced messages. derivatives is empty, or has a view for each operand. One
// that is present is set to the derivative of y by its operand, which lives on the rows.
func (p Problem) Forward(c *core.Call, y core.View, derivatives ...core.View) {
	for _, forth := range p.forward(y, derivatives) {
		forth.queue(c)
	}
}

// forward returns one pass, unless there are more derivatives than that has room for.
func (p Problem) forward(y core.View, derivatives []core.View) []pass {
	start := pass{
		items: p.Items, pattern: p.Pattern, width: y.Size(-1), program: p.Formula.Value(),
		inputs: p.Operands, outputs: []Operand{{y, Rows}}, reduction: p.Reduction, winners: Operand{p.Winners, Rows},
	}
	passes, set := []pass{start}, uint8(0)
	for i, derivative := range derivatives {
		if !derivative.Present() {
			continue
		}
		if len(passes[len(passes)-1].outputs) == maxSums {
			passes, set = append(passes, start), 0
		}
		set |= 1 << i
		last := &passes[len(passes)-1]
		last.program, last.outputs = p.Formula.WithDerivatives(set), append(last.outputs, Operand{derivative, Rows})
	}
	return passes
}

// Backward sets the gradient of each operand, unless it is absent, given dy.
func (p Problem) Backward(c *core.Call, grads []core.View, dy core.View) {
	for _, back := range p.backward(grads, dy) {
		back.queue(c)
	}
	for i, grad := range grads {
		if p.Operands[i].Home == Entries {
			p.Pattern.ClearPadding(c, grad, -2)
		}
	}
}

// backward gives each gradient one writer, so one on the nodes takes a pass by targets or by sources.
// Those on the edges join one of these, if they can the one that has the entries in their own order.
func (p Problem) backward(grads []core.View, dy core.View) (passes []pass) {
	var wanted [Entries + 1][]int
	for i, grad := range grads {
		if home := p.Operands[i].Home; grad.Present() {
			wanted[home] = append(wanted[home], i)
		}
	}
	sides := []Home{Rows, Columns}
	if p.Pattern.Transposed() {
		slices.Reverse(sides)
	}
	if wanted[sides[0]] == nil && wanted[sides[1]] != nil {
		sides = sides[1:]
	}
	edges := wanted[Entries]
	for _, side := range sides {
		for nodes := wanted[side]; len(nodes)+len(edges) > 0; {
			sums := min(len(nodes), maxSums)
			others := min(len(edges), maxOutputs-sums)
			passes = append(passes, p.gradient(side, slices.Concat(nodes[:sums], edges[:others]), grads, dy))
			nodes, edges = nodes[sums:], edges[others:]
		}
	}
	return passes
}

// gradient returns the pass for the gradients of some operands, which live on a side or on the edges.
func (p Problem) gradient(side Home, operands []int, grads []core.View, dy core.View) pass {
	back := pass{
		items: p.Items, pattern: p.Pattern, width: dy.Size(-1), inputs: append(slices.Clone(p.Operands), Operand{dy, Rows}),
		reduction: p.Reduction, winners: Operand{p.Winners, Rows}, targets: Rows, adds: p.AddsOnEntries,
	}
	var set uint8
	for _, i := range slices.Sorted(slices.Values(operands)) {
		set, back.outputs = set|1<<i, append(back.outputs, Operand{grads[i], p.Operands[i].Home})
	}
	back.program = p.Formula.Gradient(set)
	if side == Columns {
		return back.transposed()
	}
	return back
}
