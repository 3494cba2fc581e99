// Package entrywise is the GPU engine of attention that takes a mask entry by entry,
// and gathers the rows of each. It serves every score, type and mask, and is the
// fastest on graphs. walk.cuh says how the work is shared out.
package entrywise

import (
	"github.com/edgewise-go/edgewise/attention/internal/fixed"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/ops/reduce"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// role is a place among the operands of the kernels.
type role int32

//cuda:shared
const (
	roleQ role = iota
	roleK
	roleV
	roleOut
	roleBias
	roleWeights
	roleLogSumExp
	roleStatistics
	roleDOut
	roleDQ
	roleDK
	roleDV
	roleDBias
	roleDWeights // a row for each query, still to be summed
	roleProbabilities
	roleDScores // a row for each entry, in the order of the columns
	roles
)

// operandViews is the operands of a pass. Each is [batch…, heads, rows, columns],
// or absent.
type operandViews [roles]core.View

// Forward queues the forward pass of p.
func Forward(c *core.Call, p *problem.Problem) {
	views := scoreViews(c, p)
	views[roleV], views[roleOut] = gatherable(c, p.V), p.Out
	launch(c, p, forwardPass, &views, extension{needed: p.Sinks.Present()})
}

// Probabilities fills p.Probabilities, given p.LogSumExp. That is the
// backward pass by rows, without the values.
func Probabilities(c *core.Call, p *problem.Problem) {
	if p.Probabilities.Len() == 0 {
		return
	}
	scores := *p
	scores.ValueWidth, scores.Dropout = 0, 0
	views := scoreViews(c, p)
	views[roleProbabilities] = asColumn(p.Probabilities)
	launch(c, &scores, rowPass, &views, extension{})
}

// Backward queues the gradients that d has. If those of the sinks are among them, it returns
// the means that they are made of.
func Backward(c *core.Call, p *problem.Problem, d *problem.Gradients) (means core.View) {
	views := scoreViews(c, p)
	views[roleV], views[roleOut], views[roleDOut] = gatherable(c, p.V), gatherable(c, p.Out), gatherable(c, d.Out)
	byColumns := d.K.Present() || d.V.Present()
	p.Modify.Learn(c, d.Tables, p.Terms(), func(want expr.Want, sums fixed.Sums) {
		launch(c, p, rowPass, &views, extension{want: want, dLogSumExp: d.LogSumExp, sums: sums})
	})
	if byColumns && keepsGradients(c, p, d, views) {
		return backwardKeeping(c, p, d, views)
	}
	if byColumns || d.Sinks.Present() {
		views[roleStatistics] = forColumns(c, p, &views, p.Queries, statisticsLen)
	}

	rows := views
	rows[roleDQ], rows[roleDBias] = d.Q, asColumn(d.Bias)
	if d.Weights.Present() {
		rows[roleDWeights] = c.Scratch(p.Q.Type.Compute(), p.Q.Dims()...)
	}
	slope := expr.Want{Slope: true}
	launch(c, p, rowPass, &rows, extension{needed: d.LogSumExp.Present(), want: slope, dLogSumExp: d.LogSumExp})
	if d.Weights.Present() {
		sumRows(c, asRow(d.Weights), rows[roleDWeights])
	}

	if byColumns {
		views[roleDK], views[roleDV] = d.K, d.V
		launch(c, p, columnPass, &views, extension{want: slope})
	}
	return meansIn(views[roleStatistics])
}

// meansIn returns the means among the statistics, which may be absent.
func meansIn(v core.View) core.View {
	if v.Present() {
		return v.With(v.Narrow(-1, statisticsMean, statisticsMean+1).Leading(1))
	}
	return core.View{}
}

// scoreViews returns the operands that every pass has.
func scoreViews(c *core.Call, p *problem.Problem) operandViews {
	return operandViews{
		roleQ: gatherable(c, p.Q), roleK: gatherable(c, p.K), roleWeights: gatherable(c, asRow(p.Weights)),
		roleBias: asColumn(p.Bias), roleLogSumExp: asColumn(p.LogSumExp),
	}
}

// gatherable returns an input, or a copy if its rows are not contiguous.
func gatherable(c *core.Call, v core.View) core.View {
	if !v.Present() || v.Len() == 0 || sparse.Near(v) {
		return v
	}
	return pointwise.Restride(c, v, v.Type, v.Size(-1))
}

// statisticsLen is the number of values in the kernels' RowStatistics, and statisticsMean the place of its mean.
//
//cuda:shared
const statisticsLen, statisticsMean = 4, 2

// forColumns returns scratch of rows×cols for each head, in the type of the arithmetic. The heads
// of a row are adjacent in it if the pass by columns takes them together.
func forColumns(c *core.Call, p *problem.Problem, views *operandViews, rows, cols int) core.View {
	together := headsPerTraversal(c.GPU(), p, columnPass, structureFor(c, p, columnPass, views)) > 1
	v := c.Scratch(p.Q.Type.Compute(), p.Shape(p.Heads, rows, cols)...)
	if c.Err() == nil && v.Rank > 2 && together && int64(p.Heads*cols*v.Type.Size()) < 1<<32 {
		v.Stride[v.Rank-3], v.Stride[v.Rank-2] = cols, p.Heads*cols
	}
	return v
}

// sumRows sets the one row of dst to the sum of those of terms, rounded once.
func sumRows(c *core.Call, dst, terms core.View) {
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
