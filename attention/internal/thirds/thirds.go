// Package thirds is the GPU engine of attention for float32 on Hopper, with dot products and one
// range of keys for each query. It splits each number into three bfloat16 thirds, whose products
// on the tensor cores keep the precision of float32. thirds.cu says how the work is shared out.
package thirds

import (
	"math"
	"math/bits"

	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

var thirdsKernels cuda.Module

// Suits tells whether this engine can do p, and is the better choice. The answer holds for both passes,
// which must agree on the bits of a very large score.
func Suits(c *core.Call, p *problem.Problem) bool {
	const scaleRange = 0x1p40 // Within it no scaled product overflows or vanishes.
	scale := math.Abs(p.Score.Scale)
	if p.Out.Type != num.Float32 || !p.Score.TensorCores || !(scale == 0 || 1/scaleRange < scale && scale < scaleRange) ||
		p.Bias.Present() || p.Modify.Present() || p.Dropout > 0 && p.Nodes.Present() ||
		p.Items()*(tilesOf(p.Queries)+tilesOf(p.Keys)) > math.MaxInt32 || !pays(p) || !c.OnHopper(&thirdsKernels, "thirds_split") {
		return false
	}
	_, _, ok := p.Ranges(c)
	return ok
}

// pays tells whether tiles are faster than gathering entry by entry. The figures were measured on heads of 64.
func pays(p *problem.Problem) bool {
	const (
		leastWidth   = 16 // The slabs of narrower heads would be nearly all padding.
		leastEntries = 11 // for each query and each key, to make up for splitting it
		// A block takes its steps one after another, and it takes this many blocks to match
		// the whole GPU's gathers. But a few steps are soon done in any case.
		leastBlocks, fewSteps = 16, 4
	)
	widest := max(p.Width, p.ValueWidth)
	if min(p.Width, p.ValueWidth, p.Mask.Entries()) == 0 || widest < leastWidth || p.Queries < tileRows/4 {
		return false
	}
	padding := max(slabCols>>bits.Len(uint(widest-1)), 1) // Gathers are padded only to a power of two.
	entries, rows := float64(p.Mask.Entries()), float64(p.Queries)+float64(p.Keys)/float64(p.Group())
	blocks := min(p.Items()*tilesOf(p.Queries), p.Items()/p.Group()*tilesOf(p.Keys))
	steps := entries * float64(p.Items()) / float64(blocks*tileRows*tileRows)
	return entries >= float64(leastEntries*padding)*rows && (blocks >= leastBlocks*padding || steps <= fewSteps)
}

// Forward queues the forward pass of p, which [Suits] has accepted.
func Forward(c *core.Call, p *problem.Problem) {
	args := newArgs(c, p, &problem.Gradients{})
	launch(c, args, variant.isForward)
}

// Backward queues the gradients that d has, and returns the means that those of the sinks are made of.
func Backward(c *core.Call, p *problem.Problem, d *problem.Gradients) (means core.View) {
	args := newArgs(c, p, d)
	means = c.Scratch(num.Float32, p.Shape(p.Heads, p.Queries)...)
	args.means = means.Ptr()
	if d.K.Present() || d.V.Present() {
		reaches := c.Scratch(num.Int32, args.keys.allTiles(), 2)
		c.Clear(reaches)
		args.reaches = reaches.Ptr()
	}
	launch(c, args, func(v variant) bool {
		own, _ := args.sides(v)
		return !v.isForward() && (v.keySums && own.has(roleKeySums) || v.valueSums && own.has(roleValueSums))
	})
	return means
}

// launch queues the split, the passes that are wanted, and the redoing of spoiled rows.
func launch(c *core.Call, args thirdsArgs, wanted func(variant) bool) {
	byTiles := cuda.Grid{Blocks: args.queries.allTiles() + args.keys.allTiles(), Threads: tileThreads, Dependent: true}
	core.Launch(c, &thirdsKernels, "thirds_split", byTiles, args)

	slabs := 1
	for slabs < int(max(args.keySlabs, args.valueSlabs)) {
		slabs *= 2
	}
	for _, v := range passVariants {
		if v.slabs != slabs || !wanted(v) {
			continue
		}
		own, other := args.sides(v)
		streamed := other.allTiles() * int(other.tileSlabs) * slabBytes / int(own.items)
		args.together = uint32(min(max(c.GPU().L2/2/max(streamed, 1), 1), int(own.items)))
		grid := cuda.Grid{Blocks: own.allTiles(), Threads: passThreads, Shared: v.sharedBytes(), Dependent: true}
		core.Launch(c, &thirdsKernels, v.name(), grid, args)
	}

	byTiles.Blocks = num.CeilDiv(byTiles.Blocks*tileRows, tileThreads)
	core.Launch(c, &thirdsKernels, "thirds_redo", byTiles, args)
}

// sides returns the side whose tiles are the blocks of a pass, and the other.
func (args *thirdsArgs) sides(v variant) (own, other *side) {
	if v.byKeys {
		return &args.keys, &args.queries
	}
	return &args.queries, &args.keys
}
