package attention

import (
	"github.com/edgewise-go/edgewise/attention/internal/entrywise"
	"github.com/edgewise-go/edgewise/attention/internal/oncpu"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/attention/internal/tensorcore"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
)

// forward runs the forward pass on one of the three engines.
func forward(c *core.Call, p *problem.Problem) {
	if c.GPU() == nil {
		oncpu.Forward(c, p)
		return
	}
	if p.Probabilities.Present() && !p.LogSumExp.Present() {
		p.LogSumExp = c.Scratch(num.Float64, p.Shape(p.Heads, p.Queries)...)
	}
	if tensorcore.Suits(c, p, tensorcore.ForwardPass) {
		tensorcore.Forward(c, p)
	} else {
		entrywise.Forward(c, p)
	}
	if p.Probabilities.Present() {
		entrywise.Probabilities(c, p)
	}
}

// backward runs the backward pass, whichever engine ran the forward pass.
func backward(c *core.Call, p *problem.Problem, d *problem.Gradients) {
	switch {
	case c.GPU() == nil:
		oncpu.Backward(c, p, d)
	case tensorcore.Suits(c, p, tensorcore.BackwardPass):
		tensorcore.Backward(c, p, d)
	default:
		entrywise.Backward(c, p, d)
	}
}
