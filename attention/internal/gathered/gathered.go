// Package gathered is the GPU engine of attention for half precision, dot products and a mask
// of chosen blocks. It stacks a group's queries in all the heads that share their keys as the
// rows of a tile, and gathers those and the keys line by line.
//
// The work goes one of two ways. By groups, a group's rows meet the keys that it chose. By
// blocks, a block's keys meet the rows that chose it. The result and dQ come whole by groups,
// and dK and dV by blocks. But a group of few rows would read a large block for little use, and
// a block of few keys a large group. Such a pass goes the other way, and leaves a partial
// result for each choice, which a second launch adds in a fixed order.
package gathered

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/attention/internal/staging"
	"github.com/edgewise-go/edgewise/attention/internal/tensorcore"
	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/kernel/divisor"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var joinsKernels cuda.Module

// Suits tells whether this engine can do a pass of p, and is the better choice. d is nil for the forward pass.
func Suits(c *core.Call, p *problem.Problem, d *problem.Gradients) bool {
	if !p.Arrays.Blocks.Present() || p.Out.Type.Size() != 2 || !p.Score.TensorCores || min(p.Width, p.ValueWidth, p.Queries, p.Keys) == 0 ||
		p.Dropout > 0 && p.Nodes.Present() || tensorcore.Target(c) < 80 {
		return false
	}
	// On whole tiles the engine of tiles is the faster with a formula or dropout.
	if a := p.Arrays; isModified(p) && a.Group%tiling.Side == 0 && a.Size%tiling.Side == 0 {
		return false
	}
	// The kernels count lines in 31 bits.
	s := sizesOf(p)
	if max(s.groups*s.rows, s.slots*s.blockSize, p.Arrays.Blocks.Len(), p.Items()) > math.MaxInt32/2 {
		return false
	}
	largest, learns := forwardPass, false
	if d != nil {
		largest, learns = keysPass, slices.ContainsFunc(d.Tables, func(v core.View) bool { return v.Present() })
	}
	return pickKernel(c, p, largest).sharedBytes() <= c.GPU().Shared && !learns
}

// sizes are those of a problem, in the words of args.cuh.
type sizes struct {
	items, maskItems  int
	planes, groups    int // of an item
	rows, slots       int // of a group, and of its list
	blocks, blockSize int
}

func sizesOf(p *problem.Problem) sizes {
	a, planes := p.Arrays, p.PlanesInGroup()
	return sizes{
		items: p.Items() / p.Group(), maskItems: a.Len() / planes, planes: planes, groups: planes * a.Blocks.Size(-2),
		rows: p.Group() / planes * a.Group, slots: a.Count, blocks: num.CeilDiv(p.Keys, a.Size), blockSize: a.Size,
	}
}

// inParts tells whether a side of so many lines is better stacked with others, given the lines of the
// other side. The costs are the lines that a choice reads.
func inParts(own, other int) bool {
	const partCost = 5 // of writing a line's partial result and adding it up
	return own*(num.CeilDiv(other, tileRows)+partCost) < other*num.CeilDiv(own, tileRows)
}

// engine is a call in progress, whose matrices are in packs.
type engine struct {
	c *core.Call
	*problem.Problem
	sizes
	dOut, lengths, statistics, deltas core.View
	choosers, pointers                core.View // made at first use
}

func newEngine(c *core.Call, p *problem.Problem, s staging.Staging) *engine {
	t := *p
	t.Q, t.K, t.V = s.PackedIn(p.Q), s.PackedIn(p.K), s.PackedIn(p.V)
	e := &engine{c: c, Problem: &t, sizes: sizesOf(p)}
	e.measure()
	return e
}

// Forward queues the forward pass of p, which [Suits] has accepted.
func Forward(c *core.Call, p *problem.Problem) {
	s := staging.New(c)
	defer s.Finish()
	e := newEngine(c, p, s)
	e.Out, e.LogSumExp = s.PackedOut(p.Out), s.Out(p.LogSumExp, num.Float64)
	if c.Err() == nil {
		e.sumQueries(forwardPass, e.Out)
	}
}

// Backward queues the gradients that d has, for a p that [Suits] has accepted. It returns the means
// that those of the sinks are made of.
func Backward(c *core.Call, p *problem.Problem, d *problem.Gradients) (means core.View) {
	s := staging.New(c)
	defer s.Finish()
	e := newEngine(c, p, s)
	e.Out, e.dOut, e.LogSumExp = s.PackedIn(p.Out), s.PackedIn(d.Out), pointwise.Packed(c, p.LogSumExp)
	e.statistics, e.deltas = c.Scratch(num.Float32, p.Shape(p.Heads, p.Queries)...), c.Scratch(num.Float32, p.Shape(p.Heads, p.Queries)...)
	dQ, dK, dV := s.PackedOut(d.Q), s.PackedOut(d.K), s.PackedOut(d.V)
	if c.Err() != nil {
		return means
	}
	args := e.args(core.View{}, core.View{})
	args.dLogSumExp = d.LogSumExp.Ptr()
	e.launchEach("statistics_"+e.Out.Type.String(), p.Items(), 8*p.Queries, args)
	if dQ.Present() {
		e.sumQueries(queriesPass, dQ)
	}
	if dK.Present() || dV.Present() {
		e.sumKeys(dK, dV)
	}
	return e.deltas
}

// partWidth is the floats in a row of partial results.
func partWidth(width int) int { return num.CeilDiv(width, 16) * 16 }

// partBytes is the room for partial results. More of them take several launches, which changes no bit.
func (e *engine) partBytes() int { return int(e.c.Config().MemoryLimit / 64) }

// launchEach queues a kernel of joins.cu that has so many threads for each of some items.
func (e *engine) launchEach(name string, items, threads int, args gatherArgs) {
	grid := sparse.EachOf(threads)
	grid.Blocks *= items
	core.Launch(e.c, &joinsKernels, "gathered_"+name, grid, args)
}

// sumQueries queues a pass that has a result for each query.
func (e *engine) sumQueries(of pass, dst core.View) {
	const mostBytes = 4 << 30 // of one item's partial results
	k, args := pickKernel(e.c, e.Problem, of), e.args(dst, core.View{})
	k.whole = e.mapStreamed(&args, k)
	width, lines := partWidth(dst.Size(-1)), e.groups*e.slots*e.rows
	if !inParts(e.rows, e.blockSize) || lines*width*4 > mostBytes {
		args.span(0, e.items, e.groups, e.rows)
		k.launch(e.c, e.Problem, args)
		return
	}
	segments, together := e.cut(&args, tileRows), min(max(e.partBytes()/(lines*width*4), 1), e.items)
	if args.parts[0] = e.c.Scratch(num.Float32, together, lines, width).Ptr(); of == forwardPass {
		args.parts[1] = e.c.Scratch(num.Float64, together, lines).Ptr()
	}
	for first := 0; first < e.items; first += together {
		args.span(first, min(together, e.items-first), segments, tileRows)
		if k.launch(e.c, e.Problem, args); of == forwardPass {
			e.launchEach("weigh_choices", int(args.items), e.Group()*e.Queries, args)
		}
		e.launchEach("join_choices_"+e.Out.Type.String(), int(args.items), e.Group()*e.Queries*width/4, args)
	}
}

// sumKeys queues dK and dV, of which one may be absent.
func (e *engine) sumKeys(dK, dV core.View) {
	k, args := pickKernel(e.c, e.Problem, keysPass), e.args(dK, dV)
	k.whole = e.mapStreamed(&args, k)
	makeParts := func(lines int) {
		for i, grad := range []core.View{dK, dV} {
			if grad.Present() {
				args.parts[i] = e.c.Scratch(num.Float32, lines, partWidth(grad.Size(-1))).Ptr()
			}
		}
	}
	if !inParts(e.blockSize, e.rows) {
		// No segment has more than a small share of what a place on the GPU gets in all.
		const shares, leastSteps = 4, 16
		lines := e.groups * e.slots * e.rows
		length := min(max(e.items*lines/(shares*k.blocksPerSM*e.c.GPU().SMs)/tileRows, leastSteps), 1<<20) * tileRows
		args.span(0, e.items, e.cut(&args, length), e.blockSize)
		args.partSlots = int32(2 * (lines / length))
		makeParts(e.items * int(args.partSlots) * e.blockSize)
		if k.launch(e.c, e.Problem, args); args.partSlots > 0 {
			e.launchEach("join_segments_"+e.Out.Type.String(), e.items*int(args.units.Value), 1, args)
		}
		return
	}

	e.transpose(&args)
	lines, both := e.slots*e.blockSize, partWidth(e.Width)+partWidth(e.ValueWidth)
	fit := max(e.partBytes()/(lines*both*4), num.CeilDiv(e.Keys, lines)) // A join looks at every key.
	groups, together := min(fit, e.groups), min(max(fit/e.groups, 1), e.items)
	if makeParts(together * groups * lines); groups < e.groups {
		args.carries = e.c.Scratch(num.Float32, e.Keys, both).Ptr()
	}
	for item := 0; item < e.items; item += together {
		for group := 0; group < e.groups; group += groups {
			args.firstGroup = int32(group)
			args.span(item, min(together, e.items-item), min(groups, e.groups-group), lines)
			k.launch(e.c, e.Problem, args)
			e.launchEach("join_choosers_"+e.Out.Type.String(), int(args.items), e.Keys*both/4, args)
		}
	}
}

// span makes a launch take some items, each in so many groups or segments, which have so many own lines.
func (args *gatherArgs) span(firstItem, items, units, lines int) {
	args.firstItem, args.items = int32(firstItem), int32(items)
	args.units, args.tiles = divisor.NewUint32(units), divisor.NewUint32(num.CeilDiv(lines, tileRows))
}

func (args *gatherArgs) workItems() int {
	return int(args.items) * int(args.units.Value) * int(args.tiles.Value)
}
