// Package tensorcore is the GPU engine of attention for half precision, dot products
// and masks whose 32×32 tiles are well filled. It works as FlashAttention does, but
// follows a block schedule that lists only the tiles with entries. tiles.cu says how
// the work is shared out.
package tensorcore

import (
	"math"
	"sync"

	"github.com/edgewise-go/edgewise/attention/internal/fixed"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/attention/internal/staging"
	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/kernel/divisor"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

//cuda:shared
const (
	warpgroupThreads  = 128
	statisticsThreads = 8 * tiling.Side // eight lanes for each query of a band
	splitColumns      = 128             // of dK and of dV, which one block's registers hold
)

// Suits tells whether the tensor cores can do a pass of p, and are the better choice.
func Suits(c *core.Call, p *problem.Problem, of Pass) bool {
	_, fits := pickVariant(c.GPU(), p, of, true)
	if fits && of == BackwardPass && p.Modify.Present() {
		_, fits = pickVariant(c.GPU(), p, learnPass, true)
	}
	if !fits || p.Out.Type.Size() != 2 || !p.Score.TensorCores || min(p.Width, p.ValueWidth, p.Mask.Entries()) == 0 ||
		!p.Mask.Clustered(c) || Target(c) < 80 {
		return false
	}
	// A lane draws for four entries at once, by their places in a tile.
	if p.Dropout > 0 && p.Nodes.Present() {
		return false
	}
	// The kernels number a bias's entries by rows, in 32 bits.
	return !p.Bias.Present() || p.Mask.Entries() <= math.MaxInt32 && (p.Mask.MadeAsTiles() || !p.Mask.Operand(c).Transposed())
}

// Forward queues the forward pass of p, which [Suits] has accepted.
func Forward(c *core.Call, p *problem.Problem) {
	s := staging.New(c)
	defer s.Finish()
	t := *p
	t.Q, t.K, t.V, t.Out = s.PackedIn(p.Q), s.PackedIn(p.K), s.PackedIn(p.V), s.PackedOut(p.Out)

	// Where queries are few, the heads of a group become further rows of one
	// head, so that its keys are read once.
	copies, placed := 1, p.Bias.Present() || p.Dropout > 0 || p.Modify.Uses(expr.Head) || p.Modify.Uses(expr.Query)
	if g := p.Group(); g > 1 && p.Queries <= tiling.Side && !placed && p.PlanesInGroup() == 1 {
		copies, t.Heads, t.Queries = g, p.KeyHeads, g*p.Queries
		t.Q = s.ReshapedIn(t.Q, p.Shape(t.Heads, t.Queries, t.Q.Size(-1)))
		t.Out = s.ReshapedOut(t.Out, p.Shape(t.Heads, t.Queries, t.Out.Size(-1)))
		t.LogSumExp = s.ReshapedOut(t.LogSumExp, p.Shape(t.Heads, t.Queries))
	}
	if c.Err() != nil {
		return
	}
	k, args := prepare(c, &t, ForwardPass, &problem.Gradients{})
	planner := newPlanner(c, p, k, copies, true, false)

	// If the row blocks are too few to fill the GPU, their keys are split.
	const leastSteps = 4
	rows, summary := t.Items()*t.Queries, planner.summaries[0]
	splits := max(min(k.blocksPerSM*c.GPU().SMs/max(t.Items()*summary.rowBlocks, 1), summary.longest/leastSteps), 1)
	if splits > 1 {
		args.scratch = c.Scratch(num.Float32, rows, splits, int(args.valueWidth)+2).Ptr()
	}
	for byQueries := range planner.rounds(c) {
		args.byQueries = byQueries.argsFor(c, t.Items(), t.Group(), splits)
		k.launch(c, p, args)
	}
	if splits > 1 {
		grid := cuda.Grid{Blocks: rows, Threads: 32 * num.CeilDiv(p.ValueWidth, 32), Dependent: true}
		core.Launch(c, &tilesKernels, "tiles_join_"+p.Out.Type.String(), grid, args)
	}
}

// Backward queues the gradients that grads has, for a p that [Suits] has accepted. If those
// of the sinks are among them, it returns the means that they are made of.
func Backward(c *core.Call, p *problem.Problem, grads *problem.Gradients) (means core.View) {
	s := staging.New(c)
	defer s.Finish()
	t, d := *p, *grads
	t.Q, t.K, t.V, t.Out, d.Out = s.PackedIn(p.Q), s.PackedIn(p.K), s.PackedIn(p.V), s.PackedIn(p.Out), s.PackedIn(d.Out)
	d.Q, d.K, d.V = s.PackedOut(d.Q), s.PackedOut(d.K), s.PackedOut(d.V)
	if c.Err() != nil {
		return means
	}
	k, args := prepare(c, &t, BackwardPass, &d)
	bands := p.Items() * num.CeilDiv(p.Queries, tiling.Side)
	statistics := c.Scratch(num.Float32, bands, statisticsFloats)
	args.scratch = statistics.Ptr()
	planner := newPlanner(c, p, k, 1, d.Q.Present() || d.Bias.Present(), d.K.Present() || d.V.Present())
	core.Launch(c, &tilesKernels, "tiles_statistics_"+p.Out.Type.String(), cuda.Grid{Blocks: bands, Threads: statisticsThreads, Dependent: true}, args)
	if d.LogSumExp.Present() || d.Sinks.Present() {
		means = findMeans(c, p, statistics, d.LogSumExp)
	}
	for byQueries, byKeys := range planner.rounds(c) {
		args.byQueries = byQueries.argsFor(c, p.Items(), p.Group(), 1)
		args.byKeys = byKeys.argsFor(c, p.Items()/p.Group(), 1, num.CeilDiv(max(p.Width, p.ValueWidth), splitColumns))
		k.launch(c, p, args)
	}
	planLearning := sync.OnceFunc(func() {
		k, args = prepare(c, &t, learnPass, &d)
		args.scratch, planner = statistics.Ptr(), newPlanner(c, p, k, 1, true, false)
	})
	p.Modify.Learn(c, d.Tables, p.Terms(), func(want expr.Want, sums fixed.Sums) {
		planLearning()
		for byQueries := range planner.rounds(c) {
			args.byQueries = byQueries.argsFor(c, p.Items(), p.Group(), 1)
			k.launchModified(c, p, args, want, sums)
		}
	})
	return means
}

// findMeans takes the gradient of the log-sum-exp, which may be absent, off the deltas in the
// statistics, and returns a copy of them.
func findMeans(c *core.Call, p *problem.Problem, statistics, dLogSumExp core.View) core.View {
	padded := c.Scratch(num.Float32, p.Shape(p.Heads, num.CeilDiv(p.Queries, tiling.Side)*tiling.Side)...)
	if c.Err() != nil {
		return padded
	}
	deltas := statistics.With(statistics.Narrow(1, tiling.Side, statisticsFloats))
	byBands, means := padded.With(layout.RowMajor(deltas.Dims()...)), padded.With(padded.Narrow(-1, 0, p.Queries))
	if pointwise.Copy(c, byBands, deltas); dLogSumExp.Present() {
		pointwise.Map(c, "-", means, means, dLogSumExp)
		pointwise.Copy(c, deltas, byBands)
	}
	return means
}

// argsFor returns the schedule for so many heads, of which groupHeads consecutive
// ones share a key head. Each row block of a head gives splits work items.
func (l launchSummary) argsFor(c *core.Call, items, groupHeads, splits int) scheduleArgs {
	workItems := items * l.rowBlocks * splits
	if workItems > math.MaxInt32 {
		c.Fail(errs.Shape("the heads have %d blocks of rows, and the limit is %d", workItems, math.MaxInt32))
	}
	l.args.workItems, l.args.groupHeads, l.args.splits = int32(workItems), divisor.NewUint32(groupHeads), divisor.NewUint32(splits)
	return l.args
}

func (k variant) grid(args *tileArgs) cuda.Grid {
	blocks := int(args.byQueries.workItems) + int(args.byKeys.workItems)
	kept := args.byQueries.items == 0 && args.byKeys.items == 0 // A block reads its schedule before it waits for the prior grid.
	return cuda.Grid{Blocks: blocks, Threads: warpgroupThreads * k.warpgroups, Shared: k.sharedBytes(), Dependent: kept}
}

func (k variant) launch(c *core.Call, p *problem.Problem, args tileArgs) {
	if isModified(p, k.pass) {
		k.launchModified(c, p, args, expr.Want{Slope: k.pass == BackwardPass}, fixed.Sums{})
	} else {
		core.Launch(c, k.module(), k.name(p.Out.Type), k.grid(&args), args)
	}
}
