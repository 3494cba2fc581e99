package attention

import (
	"github.com/edgewise-go/edgewise/attention/internal/decode"
	"github.com/edgewise-go/edgewise/attention/internal/entrywise"
	"github.com/edgewise-go/edgewise/attention/internal/flash"
	"github.com/edgewise-go/edgewise/attention/internal/gathered"
	"github.com/edgewise-go/edgewise/attention/internal/oncpu"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/attention/internal/tensorcore"
	"github.com/edgewise-go/edgewise/attention/internal/thirds"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/ops/reduce"
)

// forward runs the forward pass on the engine that suits it.
func forward(c *core.Call, p *problem.Problem) {
	clearPadding(c, p, p.Probabilities)
	if pack(c, p); p.Invariant {
		decode.Ranged(c, p)
		return
	}
	if c.GPU() == nil {
		oncpu.Forward(c, p)
		return
	}
	if p.Probabilities.Present() && !p.LogSumExp.Present() {
		p.LogSumExp = c.Scratch(num.Float64, p.Shape(p.Heads, p.Queries)...)
	}
	switch {
	case flash.SuitsForward(c, p):
		flash.Forward(c, p)
	case thirds.Suits(c, p):
		thirds.Forward(c, p)
	case gathered.Suits(c, p, nil):
		gathered.Forward(c, p)
	case tensorcore.Suits(c, p, tensorcore.ForwardPass):
		tensorcore.Forward(c, p)
	default:
		entrywise.Forward(c, p)
	}
	if p.Probabilities.Present() {
		entrywise.Probabilities(c, p)
	}
}

// backward runs the backward pass, whichever engine ran the forward pass.
func backward(c *core.Call, p *problem.Problem, d *problem.Gradients) {
	clearPadding(c, p, d.Bias)
	pack(c, p)
	d.LogSumExp = pointwise.PackedAs(c, d.LogSumExp, p.Out.Type.Compute())
	if p.Invariant { // Its scores were rounded otherwise, and a large one would not cancel its log-sum-exp.
		p.Invariant, p.LogSumExp = false, c.Scratch(num.Float64, p.LogSumExp.Dims()...)
		usual := *p
		if usual.Out = c.Scratch(p.Out.Type, p.Out.Dims()...); c.Err() == nil {
			forward(c, &usual)
		}
	}
	var means core.View
	switch {
	case c.Err() != nil:
	case c.GPU() == nil:
		means = oncpu.Backward(c, p, d)
	case flash.SuitsBackward(c, p, d):
		means = flash.Backward(c, p, d)
	case thirds.Suits(c, p):
		means = thirds.Backward(c, p, d)
	case gathered.Suits(c, p, d):
		means = gathered.Backward(c, p, d)
	case tensorcore.Suits(c, p, tensorcore.BackwardPass):
		means = tensorcore.Backward(c, p, d)
	default:
		means = entrywise.Backward(c, p, d)
	}
	if d.Sinks.Present() && c.Err() == nil {
		sinkGradients(c, d.Sinks, p, means)
	}
}

// clearPadding zeros what no engine writes of a result for each entry, which may be absent.
func clearPadding(c *core.Call, p *problem.Problem, v core.View) {
	if p.Mask.Padded() && v.Present() {
		p.Mask.Operand(c).ClearPadding(c, v, v.Rank-1)
	}
}

// pack gives the sinks and the tables the form that the engines take.
func pack(c *core.Call, p *problem.Problem) {
	p.Sinks = pointwise.PackedAs(c, p.Sinks, p.Out.Type.Compute())
	for i, table := range p.Modify.Tables {
		p.Modify.Tables[i] = pointwise.Packed(c, table)
	}
}

// sinkGradients sums over the queries the gradient of a score whose value is 0. An engine gives
// the means: for each query Σ dOut∘out, less the gradient of the log-sum-exp.
func sinkGradients(c *core.Call, dst core.View, p *problem.Problem, means core.View) {
	shape := p.Shape(p.Heads, p.Queries)
	sinks, terms := pointwise.PackedAs(c, p.Sinks, num.Float64), c.Scratch(num.Float64, shape...)
	sums := c.Scratch(num.Float64, p.Shape(p.Heads, 1)...)
	if c.Err() != nil {
		return
	}
	sinks.Layout, _ = sinks.Insert(sinks.Rank).Broadcast(shape...)
	pointwise.Copy(c, terms, means)
	pointwise.Map(c, "SinkGradient", terms, sinks, p.LogSumExp, terms)
	reduce.Sum(c, sums, terms)
	pointwise.Copy(c, dst, sums.With(sums.Leading(1)))
}
