package attention

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/ops/reduce"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// role is a place among the operands of the entry-wise kernels, which have the
// same numbers.
type role int

const (
	roleQ role = iota
	roleK
	roleV
	roleOut
	roleBias
	roleWeights
	roleLogSumExp
	roleSummary
	roleDOut
	roleDQ
	roleDK
	roleDV
	roleDBias
	roleDWeights // a row for each query, still to be summed
	roleProbabilities
	roles
)

// entryViews is the operands of a pass. Each is [batch…, heads, rows, columns],
// or absent.
type entryViews [roles]core.View

func (p *problem) forwardByEntries(c *core.Call) {
	views := p.scoreViews(c)
	views[roleV], views[roleOut] = gatherable(c, p.v), p.out
	p.launchEntries(c, forwardPass, &views)
}

// probabilitiesByEntries fills p.probabilities, given p.logSumExp. That is the
// backward pass by rows, without the values.
func (p *problem) probabilitiesByEntries(c *core.Call) {
	if p.probabilities.Len() == 0 {
		return
	}
	scores := *p
	scores.valueWidth, scores.dropout = 0, 0
	views := p.scoreViews(c)
	views[roleProbabilities] = asColumn(p.probabilities)
	scores.launchEntries(c, rowPass, &views)
}

func (p *problem) backwardByEntries(c *core.Call, d *gradients) {
	views := p.scoreViews(c)
	views[roleV], views[roleOut], views[roleDOut] = gatherable(c, p.v), gatherable(c, p.out), gatherable(c, d.out)
	byColumns := d.k.Present() || d.v.Present()
	if byColumns {
		views[roleSummary] = p.summaries(c, p.headsTogether(c.GPU(), columnPass, p.structureFor(c, columnPass, &views)) > 1)
	}

	rows := views
	rows[roleDQ], rows[roleDBias] = d.q, asColumn(d.bias)
	if d.weights.Present() {
		rows[roleDWeights] = c.Scratch(p.q.Type.Compute(), p.q.Dims()...)
	}
	p.launchEntries(c, rowPass, &rows)
	if d.weights.Present() {
		addUpRows(c, asRow(d.weights), rows[roleDWeights])
	}

	if byColumns {
		views[roleDK], views[roleDV] = d.k, d.v
		p.launchEntries(c, columnPass, &views)
	}
}

// scoreViews returns the operands that every pass has.
func (p *problem) scoreViews(c *core.Call) entryViews {
	return entryViews{
		roleQ: gatherable(c, p.q), roleK: gatherable(c, p.k), roleWeights: gatherable(c, asRow(p.weights)),
		roleBias: asColumn(p.bias), roleLogSumExp: asColumn(p.logSumExp),
	}
}

// gatherable returns an input, or a copy if its rows are not contiguous.
func gatherable(c *core.Call, v core.View) core.View {
	if !v.Present() || v.Len() == 0 || sparse.Near(v) {
		return v
	}
	return pointwise.Restride(c, v, v.Type, v.Size(-1))
}

// summaries returns scratch for the kernels' Summary of each row. Heads are
// neighbours in it if they share a sweep.
func (p *problem) summaries(c *core.Call, together bool) core.View {
	const words = 4
	v := c.Scratch(p.q.Type.Compute(), p.shape(p.heads, p.queries, words)...)
	if c.Err() == nil && v.Rank > 2 && together && int64(p.heads*words*v.Type.Size()) < 1<<32 {
		v.Stride[v.Rank-3], v.Stride[v.Rank-2] = words, p.heads*words
	}
	return v
}

// addUpRows sets the one row of dst to the sum of those of terms, rounded once.
func addUpRows(c *core.Call, dst, terms core.View) {
	sums := dst
	if dst.Type != terms.Type {
		sums = c.Scratch(terms.Type, dst.Dims()...)
	}
	reduce.Sum(c, sums, terms)
	pointwise.Copy(c, dst, sums)
}

// asColumn makes a matrix of the last axis of v, which may be absent.
func asColumn(v core.View) core.View {
	if v.Present() {
		v.Layout = v.Insert(v.Rank)
	}
	return v
}

// asRow is like asColumn.
func asRow(v core.View) core.View {
	if v.Present() {
		v.Layout = v.Insert(v.Rank - 1)
	}
	return v
}
