// Package problem describes a checked attention call, as every engine takes it.
package problem

import (
	"github.com/edgewise-go/edgewise/attention/internal/chunk"
	"github.com/edgewise-go/edgewise/attention/internal/masks"
	"github.com/edgewise-go/edgewise/attention/internal/modify"
	"github.com/edgewise-go/edgewise/attention/internal/score"
	"github.com/edgewise-go/edgewise/internal/core"
)

// Problem is a checked call. Every view has the leading axes of Out, but for K
// and V, which have the key heads. An item is one head of one batch: an index
// into those axes in row-major order. Item i reads item i/Group() of K and V.
type Problem struct {
	Mask              *masks.Mask
	Arrays            masks.Arrays // of a mask that is made on the device
	Out, Q, K, V      core.View
	Bias, Weights     core.View // these and the next may be absent
	LogSumExp         core.View
	Probabilities     core.View
	Sinks             core.View // The engines take it contiguous, in the type of the arithmetic.
	Draw              core.View // present if Dropout is not 0
	Nodes             core.View // may be absent
	Heads, KeyHeads   int
	Queries, Keys     int
	Width, ValueWidth int
	Score             score.Score
	Modify            modify.Formula
	Dropout           float64
	Invariant         bool
}

// Gradients are the destinations of a backward pass, and the gradients of the results.
type Gradients struct {
	Q, K, V, Bias, Weights, Sinks core.View // any may be absent
	Tables                        []core.View
	Out                           core.View
	LogSumExp                     core.View // may be absent. The engines take it as they do the sinks
}

// MaxWidth is the widest head, which is what the registers of a warp can hold.
const MaxWidth = chunk.MaxWidth

// Items returns the number of heads in all batches.
func (p *Problem) Items() int { return p.Out.Leading(2).Len() }

// Terms returns the number of entries in all items, or for a mask on the device a bound.
func (p *Problem) Terms() int { return p.Items() * p.Mask.Entries() }

// Ranges is [masks.Mask.Ranges], with the plane that each head has in them.
func (p *Problem) Ranges(c *core.Call) (ranges core.View, planes masks.Planes, ok bool) {
	if ranges, ok = p.Mask.Ranges(c); p.Mask.OnDevice() {
		return p.Arrays.Ranges, p.Arrays.Planes, ok
	}
	return ranges, masks.Planes{Sharing: uint32(p.Heads)}, ok
}

// Plane returns the one that an item has in a mask on the device.
func (p *Problem) Plane(item int) int { return p.Arrays.Of(item/p.Heads, item%p.Heads) }

// PlanesInGroup returns how many planes the query heads of a key head have: 1, or one each.
func (p *Problem) PlanesInGroup() int {
	if p.Mask.OnDevice() && p.Arrays.Sharing == 1 {
		return p.Group()
	}
	return 1
}

// ModifyArgs returns what a kernel with a formula is given beyond the others, but for any gradients.
func (p *Problem) ModifyArgs(c *core.Call, gain float64) modify.Args {
	args := p.Modify.Args(c, gain)
	args.Sinks, args.Heads, args.Queries = p.Sinks.Ptr(), uint32(p.Heads), uint32(p.Queries)
	return args
}

// Group returns how many query heads share a key head.
func (p *Problem) Group() int { return p.Heads / p.KeyHeads }

// Shape returns the batch axes of Out, the heads if Out has that axis, and inner.
func (p *Problem) Shape(heads int, inner ...int) []int {
	shape := p.Out.Dims()[:p.Out.Rank-2]
	if len(shape) > 0 {
		shape[len(shape)-1] = heads
	}
	return append(shape, inner...)
}

// HeadsOf returns the number of heads of v, which is 1 for a matrix.
func HeadsOf(v core.View) int {
	if v.Rank < 3 {
		return 1
	}
	return v.Size(-3)
}
