// Package mapsum runs a program element by element, and sums some of its outputs on the way,
// as the gradient of an operand that was broadcast needs. Package dense states the contract.
//
// The pass over the elements leaves partial sums, which are few, and package reduce adds those.
package mapsum

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/ops/reduce"
)

// Run is [pointwise.Run] for views that broadcast to a shape, and do not overlap an output.
// Each output gets the sums over the axes along which it is broadcast.
func Run(c *core.Call, p *expr.Program, shape []int, outputs []core.View, inputs []pointwise.Input) {
	if c.Err() != nil {
		return
	}
	w := pointwise.NewWork(p, outputs, inputs)
	for i, v := range w.Views {
		w.Views[i].Layout, _ = v.Broadcast(shape...)
	}
	terms := w.Views[0].Len()
	switch {
	case terms == 0:
		for _, dst := range outputs {
			pointwise.Fill(c, dst, 0)
		}
	case !slices.ContainsFunc(outputs, func(dst core.View) bool { return dst.Len() < terms }):
		w.Run(c)
	default:
		sum(c, w)
	}
}

func sum(c *core.Call, w *pointwise.Work) {
	// The axes go in the order of a view that has all of them, if there is one.
	whole := slices.IndexFunc(w.Views, func(v core.View) bool { return v.Distinct(0).Len() == v.Len() })
	views := append([]core.View{w.Views[max(whole, 0)]}, w.Views...)
	pointwise.Arrange(views)
	w.Views = views[1:]
	if views[0].Rank > 2 || slices.ContainsFunc(w.Views, func(v core.View) bool { return v.Step(-1) > 1 }) {
		sumStored(c, w)
		return
	}
	p := newProblem(w)
	if c.GPU() != nil {
		p.onCUDA(c)
	} else {
		p.onCPU(c)
	}
	for i, partial := range p.partials {
		if partial.Present() {
			staging := pointwise.NewStaging(c)
			reduce.Sum(c, staging.Out(p.sums(i), partial.Type), partial)
			staging.Finish()
		}
	}
}

// sumStored stores the terms, for views that no matrix with contiguous rows describes. It
// widens half precision first, since only the sums may be rounded to that.
func sumStored(c *core.Call, w *pointwise.Work) {
	t, shape, staging := w.Views[0].Type.Compute(), slices.Clone(w.Views[0].Dims()), pointwise.NewStaging(c)
	var sums, terms []core.View
	for i, v := range w.Views {
		v.Layout = v.Distinct(0)
		switch output := i < len(w.Outputs); {
		case v.Type == t:
		case output:
			v = staging.Out(v, t)
		default:
			v = pointwise.PackedAs(c, v, t)
		}
		if i < len(w.Outputs) && v.Len() < w.Views[i].Len() {
			sums, v = append(sums, v), c.Scratch(t, shape...)
			terms = append(terms, v)
		}
		v.Layout, _ = v.Broadcast(shape...)
		w.Views[i] = v
	}
	w.Run(c)
	for i, dst := range sums {
		reduce.Sum(c, dst, terms[i])
	}
	staging.Finish()
}

// problem is a Work whose views are matrices, or vectors that are taken in rows.
type problem struct {
	*pointwise.Work
	rows, width int
	// Bit i of these tells whether output i is summed over the rows, and over the columns.
	overRows, overColumns int32
	partials              []core.View // of each output that is summed
}

// vectorWidth is the length of the rows of a vector, of which the last may be shorter.
const vectorWidth = 256

func newProblem(w *pointwise.Work) *problem {
	first := w.Views[0]
	p := &problem{Work: w, rows: first.Size(0), width: first.Size(-1), partials: make([]core.View, len(w.Outputs))}
	if first.Rank == 1 {
		p.rows, p.width = num.CeilDiv(first.Len(), vectorWidth), vectorWidth
	}
	for i, dst := range w.Views[:len(w.Outputs)] {
		if dst.Step(0) == 0 {
			p.overRows |= 1 << i
		}
		if dst.Step(-1) == 0 {
			p.overColumns |= 1 << i
		}
	}
	return p
}

func (p *problem) axes(output int) (overRows, overColumns bool) {
	return p.overRows>>output&1 != 0, p.overColumns>>output&1 != 0
}

// makePartials makes a matrix for each output that is summed. Summed over the rows it has
// one for each group of them, and over the columns, one for each tile.
func (p *problem) makePartials(c *core.Call, groups, tiles int) {
	for i := range p.partials {
		rows, width := p.rows, p.width
		overRows, overColumns := p.axes(i)
		if overRows {
			rows = groups
		}
		if overColumns {
			width = tiles
		}
		if overRows || overColumns {
			p.partials[i] = c.Scratch(p.Views[i].Type.Compute(), rows, width)
		}
	}
}

// sums returns an output that is summed, as a matrix.
func (p *problem) sums(output int) core.View {
	dst := p.Views[output].With(p.Views[output].Distinct(0))
	if dst.Rank == 1 {
		return dst.With(dst.Insert(0))
	}
	return dst
}
