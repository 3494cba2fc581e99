package oncpu

import (
	"sync"
	"sync/atomic"

	"github.com/edgewise-go/edgewise/attention/internal/chunk"
	"github.com/edgewise-go/edgewise/attention/internal/modify"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// tiled is a problem as the tiled engine goes through it.
type tiled struct {
	*problem.Problem
	// A mask on the device has a schedule for each plane, or for those of each key head, once the work runs.
	schedules []*schedule
	// A block takes so many heads of a group together. They then share their reads of k
	// and v, which is all the cost of decoding.
	together  int
	structure sparse.Structure // of the mask, if its entries need their numbers
}

// tiledOf returns nil if p is better taken entry by entry. Both passes get the same answer.
func tiledOf(c *core.Call, p *problem.Problem) *tiled {
	const fewColumns = 2 // A lone query has nothing to share, unless k and v need converting.
	if !p.Score.TensorCores || p.Width == 0 || p.ValueWidth == 0 || p.Queries == 0 {
		return nil
	}
	t := &tiled{Problem: p, together: 1}
	if !p.Modify.Present() && p.Dropout == 0 && p.PlanesInGroup() == 1 {
		t.together = max(min(p.Group(), stepSide/p.Queries), 1)
	}
	if t.together*p.Queries < fewColumns && p.K.Type == p.K.Type.Compute() {
		return nil
	}
	if p.Mask.OnDevice() {
		if !p.Arrays.Fills(tileWaste) {
			return nil
		}
		c.Run(func() { t.schedules = schedulesOf(p.Arrays, p.PlanesInGroup()) })
		return t
	}
	if t.schedules = []*schedule{scheduleOf(c, p.Mask)}; t.schedules[0] == nil {
		return nil
	}
	if numbered(p) {
		t.structure = p.Mask.Operand(c).Structure(c)
	}
	return t
}

// severalBlocks tells whether the queries are known to need more than one row block.
func (t *tiled) severalBlocks() bool {
	return t.Queries > stepSide || !t.Mask.OnDevice() && t.schedules[0].rowBlocks() > 1
}

// shares returns how many blocks take the same rows of one group of heads.
func (t *tiled) shares() int { return num.CeilDiv(t.Group(), t.together) }

// idleBlocks has a pool for float32 and one for float64.
var idleBlocks [2]sync.Pool

// eachBlock runs body on several threads, for each block and each of so many parts of its steps.
// The blocks of a group of heads start in the order of their numbers.
func eachBlock[F num.Native](t *tiled, formula *modify.Evaluator[F], parts int, body func(*block[F])) {
	const speedUp = 4 // over the elements that chunk.TaskWork counts
	shares, pool := t.shares(), &idleBlocks[simd.SizeOf[F]()/8]
	perGroup := t.schedules[0].rowBlocks() * shares * parts
	work := int(costOf(t.schedules))*t.together/len(t.schedules)/(t.schedules[0].rowBlocks()*t.PlanesInGroup())/parts*(t.Width+t.ValueWidth)/speedUp + 1
	var started atomic.Int64
	parallel.For(t.Items()/t.Group()*perGroup, chunk.TaskWork/work, func(lo, hi int) {
		b, ok := pool.Get().(*block[F])
		if !ok {
			b = new(block[F])
		}
		for range hi - lo {
			task := int(started.Add(1) - 1)
			rowBlock := task % perGroup / (shares * parts)
			b.tiled, b.number, b.share, b.part = t, task%perGroup, task/parts%shares, task%parts
			b.head = headOf(t.Problem, formula, task/perGroup*t.Group()+b.share*t.together)
			b.heads = min(t.together, t.Group()-b.share*t.together)
			if b.schedule, b.plane = t.schedules[0], b.share%t.PlanesInGroup(); t.Mask.OnDevice() {
				b.schedule = t.schedules[t.Plane(b.head.item)/t.PlanesInGroup()]
			}
			b.row, b.rows = b.schedule.rows(rowBlock)
			steps := b.lister.list(b.schedule, b.plane, rowBlock)
			b.steps = steps[len(steps)*b.part/parts : len(steps)*(b.part+1)/parts]
			b.load(&b.q, t.Q)
			body(b)
		}
		b.tiled, b.schedule, b.head, b.steps, b.k, b.v, b.byKey.rows = nil, nil, head[F]{}, nil, cpu.Dense[F]{}, cpu.Dense[F]{}, cpu.Dense[F]{} // The pool must keep nothing alive.
		pool.Put(b)
	})
}
