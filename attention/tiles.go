package attention

import (
	"math"

	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
)

// suitsTiles tells whether the tensor cores can do a pass of p, and are the better choice.
func (p *problem) suitsTiles(c *core.Call, of pass) bool {
	_, fits := p.tileKernel(c.GPU(), of, true)
	if !fits || p.out.Type.Size() != 2 || p.form != dot || min(p.width, p.valueWidth, p.mask.Entries()) == 0 ||
		!p.mask.clustered(c) || tileTarget(c) < 80 {
		return false
	}
	// A lane draws for four entries at once, by their places in a tile.
	if p.dropout > 0 && p.nodes.Present() {
		return false
	}
	// The kernels number a bias's entries by rows, in 32 bits.
	return !p.bias.Present() || p.mask.Entries() <= math.MaxInt32 && (p.mask.byTiles() || !p.mask.operand(c).Transposed())
}

func (p *problem) forwardByTiles(c *core.Call) {
	s := staging{call: c}
	defer s.finish()
	t := *p
	t.q, t.k, t.v, t.out = s.packedIn(p.q), s.packedIn(p.k), s.packedIn(p.v), s.packedOut(p.out)

	// Where queries are few, the heads of a group become further rows of one
	// head, so that its keys are read once.
	copies := 1
	if g := p.group(); g > 1 && p.queries <= tiling.Side && !p.bias.Present() && p.dropout == 0 {
		copies, t.heads, t.queries = g, p.keyHeads, g*p.queries
		t.q = s.reshapedIn(t.q, p.shape(t.heads, t.queries, t.q.Size(-1)))
		t.out = s.reshapedOut(t.out, p.shape(t.heads, t.queries, t.out.Size(-1)))
		t.logSumExp = s.reshapedOut(t.logSumExp, p.shape(t.heads, t.queries))
	}
	if c.Err() != nil {
		return
	}
	k, args := t.prepareTiles(c, forward, &gradients{})
	it := p.mask.follow(c, route{teams: k.teams, strips: k.strips, copies: copies, numbered: p.bias.Present()})

	// Too few legs to fill the GPU split their keys.
	const leastSteps = 4
	rows := t.items() * t.queries
	parts := max(min(k.resident*c.GPU().SMs/max(t.items()*it.legs, 1), it.longest/leastSteps), 1)
	if parts > 1 {
		args.scratch = c.Scratch(num.Float32, rows, parts, int(args.valueWidth)+2).Ptr()
	}
	args.byQueries = it.visits(c, t.items(), t.group(), parts)
	if k.launch(c, p.out.Type, args); parts > 1 {
		grid := cuda.Grid{Blocks: rows, Threads: 32 * num.CeilDiv(p.valueWidth, 32), Early: true}
		core.Launch(c, &tilesKernels, "tiles_join_"+p.out.Type.String(), grid, args)
	}
}

func (p *problem) backwardByTiles(c *core.Call, grads *gradients) {
	s := staging{call: c}
	defer s.finish()
	t, d := *p, *grads
	t.q, t.k, t.v, t.out, d.out = s.packedIn(p.q), s.packedIn(p.k), s.packedIn(p.v), s.packedIn(p.out), s.packedIn(d.out)
	d.q, d.k, d.v = s.packedOut(d.q), s.packedOut(d.k), s.packedOut(d.v)
	if c.Err() != nil {
		return
	}
	k, args := t.prepareTiles(c, backward, &d)
	bands := p.items() * num.CeilDiv(p.queries, tiling.Side)
	args.scratch = c.Scratch(num.Float32, bands, statisticsFloats).Ptr()
	follow := func(transposed bool) outline {
		return p.mask.follow(c, route{transposed, k.teams, k.strips, 1, p.bias.Present()})
	}
	if d.q.Present() || d.bias.Present() {
		args.byQueries = follow(false).visits(c, p.items(), p.group(), 1)
	}
	if d.k.Present() || d.v.Present() {
		const partColumns = 128
		args.byKeys = follow(true).visits(c, p.items()/p.group(), 1, num.CeilDiv(max(p.width, p.valueWidth), partColumns))
	}
	core.Launch(c, &tilesKernels, "tiles_statistics_"+p.out.Type.String(), cuda.Grid{Blocks: bands, Threads: 8 * tiling.Side, Early: true}, args)
	k.launch(c, p.out.Type, args)
}

// visits returns the itinerary for so many heads, of which members in a row share a key head.
func (o outline) visits(c *core.Call, items, members, parts int) itineraryArgs {
	visits := items * o.legs * parts
	if visits > math.MaxInt32 {
		c.Fail(errs.Shape("the heads have %d blocks of rows, and the limit is %d", visits, math.MaxInt32))
	}
	o.args.visits, o.args.members, o.args.parts = int32(visits), divisorOf(members), divisorOf(parts)
	return o.args
}

func (k tileKernel) launch(c *core.Call, t num.Type, args tileArgs) {
	blocks := int(args.byQueries.visits) + int(args.byKeys.visits)
	grid := cuda.Grid{Blocks: blocks, Threads: 128 * k.teams, Shared: k.sharedBytes(), Early: true}
	core.Launch(c, k.module(), k.name(t), grid, args)
}
