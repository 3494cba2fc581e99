// Package decode is the engine of attention for a paged cache, and for calls that ask for
// invariant bits. Each query takes one run of keys.
//
// In an invariant call a query cuts its keys into chunks, counted from its own first key. Each
// chunk is reduced alone, and the chunks are joined in order, whether one thread or many have
// reduced them. The CPU always works in that way.
package decode

import (
	"github.com/edgewise-go/edgewise/attention/internal/masks"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
)

// call is a problem, with the keys of its queries: those of a step, or ranges. Its views have the axes of batches and heads.
type call struct {
	problem.Problem
	step      Step
	ranges    core.View
	planes    masks.Planes
	sequences int
	window    int // no query has more keys
}

// Paged queues the forward pass of p, which has no mask. Its K and V are pages, and its Keys are the capacity of a sequence.
func Paged(c *core.Call, p *problem.Problem, s Step) {
	(&call{Problem: *p, step: s, window: min(s.Window, p.Keys)}).forward(c)
}

// Ranged queues the forward pass of p, whose mask has ranges.
func Ranged(c *core.Call, p *problem.Problem) {
	ranges, planes, _ := p.Ranges(c)
	(&call{Problem: *p, ranges: ranges, planes: planes, window: p.Keys}).forward(c)
}

func (p *call) forward(c *core.Call) {
	if c.Err() != nil || p.Queries == 0 {
		return
	}
	if p.LogSumExp.Present() {
		p.LogSumExp.Layout = p.LogSumExp.Insert(p.LogSumExp.Rank)
	}
	for _, v := range p.operands() {
		for v.Present() && v.Rank < 4 {
			v.Layout = v.Insert(0)
		}
	}
	switch p.sequences = p.Items() / p.Heads; {
	case c.GPU() != nil:
		p.onCUDA(c)
	case p.Out.Type == num.Float64:
		onCPU[float64](c, p)
	default:
		onCPU[float32](c, p)
	}
}

func (p *call) paged() bool { return p.step.Table.Present() }

func (p *call) operands() [roles]*core.View {
	return [roles]*core.View{roleQ: &p.Q, roleK: &p.K, roleV: &p.V, roleOut: &p.Out, roleLogSumExp: &p.LogSumExp}
}
