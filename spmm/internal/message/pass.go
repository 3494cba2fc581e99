package message

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/ops/reduce"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// The limits of a pass. More gradients would take more registers than they save loads.
//
//cuda:shared
const (
	maxInputs  = expr.MaxParams + 1 // a gradient takes dy too
	maxOutputs = 4
	maxSums    = 3 // outputs on the rows
)

// pass is one walk over the entries of a pattern, row by row, which runs a program for each
// entry and column. An output on the entries is stored, and one on the rows is reduced.
type pass struct {
	items           sparse.Items
	pattern         sparse.Operand
	width           int
	program         *expr.Program
	inputs, outputs []Operand
	reduction       Reduction
	winners         Operand
	// targets is nowhere in the forward pass. In a gradient it is the side that received the
	// messages. The outputs are then summed, as far as the reduction let each message count.
	targets Home
	adds    bool // to what the outputs on the entries hold
}

// picks tells whether p's output is one message of each row.
func (p pass) picks() bool { return p.targets == nowhere && p.reduction.Picks() }

// transposed returns p as a walk by columns.
func (p pass) transposed() pass {
	for _, operands := range [][]Operand{p.inputs, p.outputs} {
		for i := range operands {
			operands[i].Home = operands[i].Home.flipped()
		}
	}
	p.pattern, p.winners.Home, p.targets = p.pattern.T(), p.winners.Home.flipped(), p.targets.flipped()
	return p
}

// walk is a pass with the arrays that it follows.
type walk struct {
	pass
	sparse.Structure
	// targetPtr is present in the gradient of a mean, and has the row pointers of the targets.
	targetPtr core.View
}

func (p pass) queue(c *core.Call) {
	if c.Err() != nil {
		return
	}
	if p.width == 0 || p.items.Len() == 0 {
		for _, output := range p.outputs {
			if !p.adds || output.Home != Entries {
				pointwise.Fill(c, output.View, 0)
			}
		}
		return
	}
	w := walk{pass: p.trimmed()}
	if p.targets != nowhere && p.reduction == Mean {
		w.targetPtr = p.byTargets().Unnumbered(c).Structure(c).RowPtr
	}
	if !w.numbered() {
		w.pattern = w.pattern.Unnumbered(c)
	}
	switch w.Structure = w.pattern.Structure(c); {
	case c.Err() != nil || w.Rows == 0:
	case c.GPU() != nil:
		w.queueCUDA(c)
	default:
		w.queueCPU(c)
	}
}

func (p pass) byTargets() sparse.Operand {
	if p.targets == Columns {
		return p.pattern.T()
	}
	return p.pattern
}

// trimmed returns p with lists of its own, without what it does not read. An input that is the same
// in all columns has only one, and if it is the same in all rows too, it lives nowhere.
func (p pass) trimmed() pass {
	p.inputs, p.outputs = slices.Clone(p.inputs), slices.Clone(p.outputs)
	for i := range p.inputs {
		switch input := &p.inputs[i]; {
		case !p.program.Reads(i):
			*input = Operand{}
		case input.Step(-1) == 0 || input.Size(-1) == 1:
			if input.Layout = input.Narrow(-1, 0, 1); input.Step(-2) == 0 {
				input.Home = nowhere
			}
		}
	}
	if !p.winners.Present() {
		p.winners = Operand{}
	}
	return p
}

// numbered tells whether p needs to know the place of each entry among the values.
func (p pass) numbered() bool {
	onEntries := func(o Operand) bool { return o.Home == Entries }
	return p.winners.Present() || slices.ContainsFunc(p.inputs, onEntries) || slices.ContainsFunc(p.outputs, onEntries)
}

// narrow tells whether o has one column that stands for several.
func (p pass) narrow(o Operand) bool { return o.Present() && o.Size(-1) < p.width }

// splitTotals deals with the narrow outputs, which are sums over the columns. It gives each a column
// for every tile, in the type of the arithmetic, and finish adds those up.
func (p pass) splitTotals(c *core.Call, tile int) (finish func()) {
	tiles, staging := num.CeilDiv(p.width, tile), pointwise.NewStaging(c)
	var totals, terms [maxOutputs]core.View
	for i, o := range p.outputs {
		if !p.narrow(o) {
			continue
		}
		p.outputs[i].View = staging.Out(o.View, o.Type.Compute())
		old := 0
		if p.adds && o.Home == Entries {
			old = 1 // What it holds is one more term.
		}
		if tiles+old > 1 {
			totals[i], terms[i] = p.outputs[i].View, c.Scratch(o.Type.Compute(), append(slices.Clone(o.Dims()[:o.Rank-1]), tiles+old)...)
			p.outputs[i].View = terms[i].With(terms[i].Narrow(-1, 0, tiles))
		}
		if old > 0 {
			pointwise.Copy(c, terms[i].With(terms[i].Narrow(-1, tiles, tiles+1)), o.View)
		}
	}
	return func() {
		for i, total := range totals {
			if total.Present() {
				reduce.Sum(c, total, terms[i])
			}
		}
		staging.Finish()
	}
}
