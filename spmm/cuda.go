package spmm

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var plainKernels, sumKernels cuda.Module

//cuda:shared
type productArgs struct {
	walk           sparse.Walk
	values         sparse.Values
	y, x           sparse.Dense
	batch          core.Batch[[3][layout.MaxRank]int64]
	width          int64
	alpha, beta    sparse.Scalar
	mean, alignedY int32
}

func (p product) queueCUDA(c *core.Call) {
	if w, plan, ok := p.tiles(c); ok {
		p.queueTiled(c, w, plan)
		return
	}
	s := p.a.Structure(c)
	if c.Err() != nil {
		return
	}
	p.orderValues(c, &s)
	for _, part := range p.prepare(c, s) {
		part.launch(c, s)
	}
}

// orderValues replaces the values of a transposed view by a copy in the order of
// its rows, where several sweeps would each gather them at random.
func (p *product) orderValues(c *core.Call, s *sparse.Structure) {
	values := p.a.Values
	switch {
	case !s.Number.Present() || !values.Present() || values.Leading(1).Span() != 1:
	case p.items.Len()*p.width()*p.x.Type.Size() <= sparse.LineBytes:
	case s.Entries > p.y.Len()+p.x.Len() || !sparse.InPacks(p.x): // Scratch stays within the dense operands.
	default:
		p.a.Values, s.Number = p.ordered(c, s.Number, core.View{}), core.View{}
	}
}

func (k kernel) launch(c *core.Call, s sparse.Structure) {
	p := k.product
	walk, grid := k.schedule.Walk(c, s, k.sumBytes)
	core.Launch(c, k.module, k.name, grid, productArgs{
		walk: walk, values: sparse.ValuesOf(p.a.Values), y: sparse.DenseOf(p.y), x: sparse.DenseOf(p.x),
		batch: core.NewBatch[[3][layout.MaxRank]int64](p.items.Layouts(p.a.Values, p.y, p.x)...),
		width: int64(p.width()), alpha: sparse.ScalarOf(p.alpha), beta: sparse.ScalarOf(p.beta),
		mean: sparse.Flag(p.reduction == Mean), alignedY: sparse.Flag(sparse.InPacks(p.y)),
	})
}
