package spmm

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var plainKernels, sumKernels, messageKernels, wonKernels cuda.Module

//cuda:shared
type productArgs struct {
	walk                              sparse.Walk
	values                            sparse.Values
	y, x, edges, winners              sparse.Dense
	batch                             core.Batch[[5][layout.MaxRank]int64]
	senderPtr                         cuda.Ptr
	width                             int64
	alpha, beta                       sparse.Scalar
	mean, minimum, multiply, alignedY int32
}

func (p product) queueCUDA(c *core.Call) {
	s := p.a.Structure(c)
	var senders sparse.Structure
	if p.backward && p.reduction == Mean {
		senders = p.a.T().Structure(c)
	}
	if c.Err() != nil {
		return
	}
	p.orderValues(c, &s)
	for _, part := range p.prepare(c, s) {
		part.launch(c, s, senders)
	}
}

// orderValues replaces the values of a transposed view by a copy in the order of
// its rows, where several sweeps would each gather them at random.
func (p *product) orderValues(c *core.Call, s *sparse.Structure) {
	values := p.a.Values
	switch {
	case !s.Number.Present() || !values.Present() || values.Leading(1).Span() != 1:
	case p.edges.Present() || p.winners.Present(): // Those go by the entries' numbers too.
	case p.items.Len()*p.width()*p.x.Type.Size() <= sparse.LineBytes:
	case s.Entries > p.y.Len()+p.x.Len() || !sparse.InPacks(p.x): // Scratch stays within the dense operands.
	default:
		ordered := c.Scratch(values.Type, s.Entries)
		core.Launch(c, &sumKernels, "spmm_order_"+values.Type.String(), sparse.EachOf(s.Entries),
			orderArgs{s.Device(), sparse.ValuesOf(values), ordered.Ptr()})
		p.a.Values, s.Number = p.items.Broadcast(ordered, s.Entries), core.View{}
	}
}

//cuda:shared
type orderArgs struct {
	rows   sparse.Rows
	values sparse.Values
	dst    cuda.Ptr
}

func (k kernel) launch(c *core.Call, s, senders sparse.Structure) {
	p := k.product
	walk, grid := k.schedule.Walk(c, s, k.sumBytes)
	core.Launch(c, k.module, k.name, grid, productArgs{
		walk: walk, values: sparse.ValuesOf(p.a.Values),
		y: sparse.DenseOf(p.y), x: sparse.DenseOf(p.x), edges: sparse.DenseOf(p.edges), winners: sparse.DenseOf(p.winners),
		batch:     core.NewBatch[[5][layout.MaxRank]int64](p.items.Layouts(p.a.Values, p.y, p.x, p.edges, p.winners)...),
		senderPtr: senders.RowPtr.Ptr(), width: int64(p.width()),
		alpha: sparse.ScalarOf(p.alpha), beta: sparse.ScalarOf(p.beta),
		mean: sparse.Flag(p.reduction == Mean && !p.backward), minimum: sparse.Flag(p.reduction == Min),
		multiply: sparse.Flag(p.combine == Multiply), alignedY: sparse.Flag(sparse.InPacks(p.y)),
	})
}

//cuda:shared
type entryGradArgs struct {
	rows                          sparse.Rows
	values, dValues               sparse.Values
	dy, x, edges, dEdges, winners sparse.Dense
	batch                         core.Batch[[7][layout.MaxRank]int64]
	meanPtr                       cuda.Ptr
	width                         int64
	blocks, lanes                 uint32
	multiply, transposed          int32
}

func (g gradient) entriesCUDA(c *core.Call) {
	var receivers sparse.Structure
	if g.reduction == Mean {
		receivers = g.a.Structure(c)
	}
	lanes := sparse.LanesFor(g.width(), 4, 1, 32)
	grid := sparse.EachOf(g.a.Entries * lanes)
	args := entryGradArgs{
		rows: g.a.Direct().Structure(c).Device(), values: sparse.ValuesOf(g.a.Values), dValues: sparse.ValuesOf(g.dValues),
		dy: sparse.DenseOf(g.y), x: sparse.DenseOf(g.x), edges: sparse.DenseOf(g.edges), dEdges: sparse.DenseOf(g.dEdges),
		winners: sparse.DenseOf(g.winners),
		batch:   core.NewBatch[[7][layout.MaxRank]int64](g.items.Layouts(g.a.Values, g.dValues, g.y, g.x, g.edges, g.dEdges, g.winners)...),
		meanPtr: receivers.RowPtr.Ptr(), width: int64(g.width()), blocks: uint32(grid.Blocks), lanes: uint32(lanes),
		multiply: sparse.Flag(g.combine == Multiply), transposed: sparse.Flag(g.a.Transposed()),
	}
	grid.Blocks *= g.items.Len()
	core.Launch(c, &messageKernels, "spmm_entry_grad_"+g.y.Type.String(), grid, args)
}
