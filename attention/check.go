package attention

import (
	"fmt"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/attention/internal/modify"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/attention/internal/score"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// hold holds the arguments that every call has, but for its keys and values.
func hold[T dense.Float](c *core.Call, out, q *dense.Tensor[T], options Options[T]) *problem.Problem {
	p := &problem.Problem{
		Out: core.In(c, "out", out), Q: core.In(c, "q", q),
		Bias: core.Optional(c, "Bias", options.Bias), Weights: core.Optional(c, "Weights", options.Weights),
		LogSumExp: core.Optional(c, "LogSumExp", options.LogSumExp), Draw: core.Optional(c, "Draw", options.Draw),
		Nodes: core.Optional(c, "Nodes", options.Nodes), Score: options.Score.score, Dropout: options.Dropout,
		Sinks: core.Optional(c, "Sinks", options.Sinks), Invariant: options.Invariant,
	}
	for i, table := range options.Tables {
		p.Modify.Tables = append(p.Modify.Tables, core.In(c, fmt.Sprintf("Tables[%d]", i), table))
	}
	if options.Score == (Score{}) && c.Err() == nil && p.Q.Rank > 0 {
		p.Score = score.Dot(1 / math.Sqrt(float64(max(p.Q.Size(-1), 1))))
	}
	return p
}

// newProblem holds and checks the arguments that Forward and Backward share.
func newProblem[T dense.Float](c *core.Call, out *dense.Tensor[T], mask *Mask, q, k, v *dense.Tensor[T], options Options[T]) *problem.Problem {
	p := hold(c, out, q, options)
	p.Mask, p.K, p.V = mask.stored(), core.In(c, "k", k), core.In(c, "v", v)
	if p.Mask.Hold(c); c.Err() == nil && p.Mask.OnDevice() && (options.Bias != nil || options.Probabilities != nil) {
		c.Fail(errs.Argument("Bias and Probabilities have a value for each entry, and those of a mask that is made on the device are not counted: give a bias by Modify"))
	}
	if c.Err() == nil {
		c.Fail(readShapes(c, p))
	}
	if c.Err() == nil && p.Mask.OnDevice() {
		c.Fail(readArrays(c, p))
	}
	if c.Err() == nil {
		c.Fail(checkSettings(p))
	}
	if c.Err() == nil {
		c.Fail(readFormula(c, p, (*expr.Function)(options.Modify)))
	}
	return p
}

// readShapes fills in the sizes of p, and broadcasts its operands.
func readShapes(c *core.Call, p *problem.Problem) error {
	for _, v := range []core.View{p.Out, p.Q, p.K, p.V} {
		switch {
		case v.Rank < 2:
			return errs.Shape("%s is %v, and needs at least rows and a width", v.Name, v.Layout)
		case v.Size(-1) > problem.MaxWidth:
			return errs.Shape("%s is %v, and the limit of a head's width is %d", v.Name, v.Layout, problem.MaxWidth)
		}
	}
	p.Queries, p.Keys = p.Mask.Dims()
	for _, side := range []struct {
		core.View
		rows int
	}{{p.Out, p.Queries}, {p.Q, p.Queries}, {p.K, p.Keys}, {p.V, p.Keys}} {
		if side.Size(-2) != side.rows {
			return errs.Shape("%s is %v, mask is %dx%d", side.Name, side.Layout, p.Queries, p.Keys)
		}
	}
	p.Width, p.ValueWidth = p.Q.Size(-1), p.Out.Size(-1)
	p.Heads, p.KeyHeads = problem.HeadsOf(p.Out), problem.HeadsOf(p.K)
	if p.KeyHeads == 1 {
		p.KeyHeads = problem.HeadsOf(p.V)
	}
	if p.Heads > 0 && (p.KeyHeads == 0 || p.Heads%p.KeyHeads != 0) {
		return errs.Shape("k is %v, v is %v, and their heads do not divide those of out, %v", p.K.Layout, p.V.Layout, p.Out.Layout)
	}
	p.Q = broadcast(c, p, p.Q, p.Heads, p.Queries, p.Width)
	p.K = broadcast(c, p, p.K, p.KeyHeads, p.Keys, p.Width)
	p.V = broadcast(c, p, p.V, p.KeyHeads, p.Keys, p.ValueWidth)
	p.Bias = broadcast(c, p, p.Bias, p.Heads, p.Mask.Entries())
	p.Weights = broadcast(c, p, p.Weights, p.Heads, p.Width)
	p.Sinks = broadcast(c, p, p.Sinks, p.Heads)
	checkDestination(c, p, p.LogSumExp, p.Heads, p.Queries)
	if p.Draw.Present() && (p.Draw.Rank != 1 || p.Draw.Len() != philox.StateLen || !p.Draw.Contiguous()) {
		return errs.Shape("Draw is %v, and must be %d contiguous words", p.Draw.Layout, philox.StateLen)
	}
	if p.Nodes.Present() && (p.Nodes.Rank != 1 || p.Nodes.Len() < max(p.Queries, p.Keys)) {
		return errs.Shape("Nodes is %v, and must be a vector with an id for each row and column of the %dx%d mask", p.Nodes.Layout, p.Queries, p.Keys)
	}
	return nil
}

// readArrays fills in p.Arrays.
func readArrays(c *core.Call, p *problem.Problem) error {
	heads, ok := p.Mask.Heads(), false
	if p.Arrays, ok = p.Mask.ArraysFor(c, p.Shape(heads), p.Heads); !ok || !slices.Contains([]int{1, p.KeyHeads, p.Heads}, heads) {
		return errs.Shape("mask has the leading axes %v, which must broadcast to the heads %s or to the key heads %s",
			p.Arrays.Ranges.Leading(2), layout.FormatShape(p.Shape(p.Heads)), layout.FormatShape(p.Shape(p.KeyHeads)))
	}
	return nil
}

func checkSettings(p *problem.Problem) error {
	if err := p.Score.Check(p.Q, p.Weights); err != nil {
		return err
	}
	if math.IsNaN(p.Dropout) || p.Dropout < 0 || p.Dropout > 1 {
		return errs.Argument("Dropout is %v, which is not from 0 to 1", p.Dropout)
	}
	return nil
}

// readFormula fills in p.Modify, which has its tables. A call without entries is left without a formula.
func readFormula(c *core.Call, p *problem.Problem, f *expr.Function) (err error) {
	m := &p.Modify
	if f == nil {
		if len(m.Tables) > 0 {
			return errs.Argument("Tables are given, and Modify is nil")
		}
		return nil
	}
	if m.Score, err = f.Score(len(m.Tables)); err != nil {
		return errs.In("Modify", err)
	}
	if err := m.CheckRanks(); err != nil || p.Items() == 0 || p.Mask != nil && p.Terms() == 0 {
		m.Score = nil
		return err
	}
	extent := modify.Extent{Batches: p.Items() / p.Heads, Heads: p.Heads, Queries: p.Queries, Keys: p.Keys}
	if p.Mask == nil { // The queries of a step can be anywhere among the keys.
		extent.Queries = p.Keys
		return m.CheckIndices(extent, p.Out.Type != num.Float64)
	}
	var agreed bool
	if m.FirstQuery, agreed = p.Mask.FirstQuery(); !agreed && m.Uses(expr.Query) {
		if p.Mask.OnDevice() {
			return errs.In("Modify reads query", errUnplaced(p.Mask))
		}
		return errs.Argument("Modify reads query, and only some of the mask's rules start the queries at the first key")
	}
	if positions := p.Mask.Positions(); positions.Present() && m.Uses(expr.Query) {
		each := c.In("mask", positions)
		if c.Err() != nil {
			return c.Err()
		}
		each.Layout, _ = each.Insert(each.Rank - 1).Broadcast(p.Shape(p.Mask.Heads(), int(p.Arrays.Sharing), p.Queries)...)
		m.Positions = pointwise.Packed(c, each)
	}
	return m.CheckIndices(extent, p.Out.Type != num.Float64)
}

// inputs returns the operands that both passes read.
func inputs(p *problem.Problem) []core.View {
	return append(present(p.Q, p.K, p.V, p.Bias, p.Weights, p.Nodes, p.Sinks), p.Modify.Tables...)
}

// broadcast stretches the leading axes of an operand, which may be absent.
func broadcast(c *core.Call, p *problem.Problem, v core.View, heads int, inner ...int) core.View {
	v, ok := sparse.BroadcastLeading(v, p.Shape(heads), inner)
	if !ok {
		c.Fail(errs.Shape("%s is %v, and must broadcast to %s", v.Name, v.Layout, layout.FormatShape(p.Shape(heads, inner...))))
	}
	return v
}

// checkDestination checks the shape of a destination, which may be absent.
func checkDestination(c *core.Call, p *problem.Problem, v core.View, heads int, inner ...int) {
	checkShape(c, v, p.Shape(heads, inner...)...)
}

// checkShape passes a view that is absent.
func checkShape(c *core.Call, v core.View, want ...int) {
	if v.Present() && !slices.Equal(v.Dims(), want) {
		c.Fail(errs.Shape("%s is %v, and must be %s", v.Name, v.Layout, layout.FormatShape(want)))
	}
}

// present returns the views that were not left out.
func present(views ...core.View) []core.View {
	return slices.DeleteFunc(views, func(v core.View) bool { return !v.Present() })
}
