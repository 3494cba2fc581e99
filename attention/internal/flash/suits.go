package flash

import (
	"math"

	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/attention/internal/staging"
	"github.com/edgewise-go/edgewise/internal/core"
)

// SuitsForward tells whether this engine can do the forward pass of p, and is the better choice.
func SuitsForward(c *core.Call, p *problem.Problem) bool {
	k, _ := pick(forwardVariants, p)
	leastKeys := 100
	if k.width == 64 && p.Dropout == 0 {
		leastKeys = 2000 // The small tiles of tensorcore waste less at the ends of a range.
	}
	return pays(c, p, queryBlocksOf(p, k.queries), p.Keys, leastKeys) && serves(c, p)
}

// SuitsBackward is [SuitsForward] for the gradients d. For only some of them tensorcore does fewer products.
func SuitsBackward(c *core.Call, p *problem.Problem, d *problem.Gradients) bool {
	leastKeys := 100
	if max(p.Width, p.ValueWidth) <= 64 && p.Dropout == 0 {
		leastKeys = 200
	}
	return d.Q.Present() && d.K.Present() && d.V.Present() && pays(c, p, keyBlocksOf(p), p.Group()*p.Queries, leastKeys) &&
		serves(c, p) && staging.Mappable(d.Out) && staging.EvenlySpaced(d.Q, d.K, d.V)
}

// pays tells whether a pass beats that of tensorcore, given its tickets, the most rows that one of them
// streams, and the keys that a query should have on average.
func pays(c *core.Call, p *problem.Problem, tickets, streamed, leastKeys int) bool {
	const (
		leastQueries = 64
		longRow      = 4096    // tensorcore shares out such rows, where they are few
		leastWork    = 1 << 32 // in multiply-adds of one product, to outweigh the further launches
	)
	sms := c.GPU().SMs
	if p.Mask.OnDevice() { // For which tensorcore has launches of its own, to list the tiles.
		return p.Queries >= leastQueries && (2*tickets >= sms || streamed <= longRow)
	}
	return 2*tickets >= 3*sms && p.Queries >= leastKeys && p.Mask.Entries() >= leastKeys*p.Queries &&
		float64(p.Terms())*float64(max(p.Width, p.ValueWidth, 64)) >= leastWork
}

// serves tells whether the kernels can take p.
func serves(c *core.Call, p *problem.Problem) bool {
	plain := p.Score.TensorCores && float32(p.Score.Scale) > 0 && !p.Bias.Present() && !p.Modify.Present()
	byTiles := p.Dropout == 0 || !p.Nodes.Present() && p.DropoutArgs().Threshold <= math.MaxUint32
	sized := min(p.Width, p.ValueWidth, p.Keys) > 0 && max(queryBlocksOf(p, wideRows), keyBlocksOf(p)) <= math.MaxInt32
	if p.Out.Type.Size() != 2 || !plain || !byTiles || !sized || !staging.Mappable(p.Q, p.K, p.V) || !staging.EvenlySpaced(p.Out, p.LogSumExp) ||
		!c.OnHopper(&rowsKernels, "flash_repair_forward_f16") {
		return false
	}
	_, _, ok := p.Ranges(c)
	return ok
}
