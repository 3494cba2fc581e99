package tensorcore

import (
	"unsafe"

	"github.com/edgewise-go/edgewise/attention/internal/masks"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

var planKernels cuda.Module

//cuda:shared
const orderThreads = 256

// plan is the making of a block schedule on the device. plan.cu explains the fields.
//
//cuda:shared
type plan struct {
	list                                           masks.List
	unordered, rowBlocks, lengths, items, headEnds cuda.Ptr
	transposed, bands, strips, heads               uint32
	units, rowBlocksInUnit, unitsInBatch           uint32
	sharers, inBatch, adjacent                     uint32
	interleaved                                    uint32
	chunks, blocksInChunk, _                       uint32
}

//cuda:shared
type planArgs struct {
	survey masks.SurveyArgs
	plans  [2]plan
}

// planner gives the block schedules of a call.
type planner struct {
	*problem.Problem
	copies int
	survey *masks.Survey // of a mask on the device
}

// newPlanner is for a p whose mask has so many copies of its rows, one below another.
func newPlanner(c *core.Call, p *problem.Problem, copies int, byKeysToo bool) planner {
	l := planner{Problem: p, copies: copies}
	if p.Mask.OnDevice() {
		l.survey = masks.NewSurvey(c, p.Arrays, copies, byKeysToo)
	}
	return l
}

// schedules returns those that are wanted of k's schedules by queries and by keys. The mask keeps
// them, unless it is made on the device. Then their making is queued.
func (l planner) schedules(c *core.Call, k variant, wanted [2]bool) (summaries [2]launchSummary) {
	var args planArgs
	var listBlocks, orderBlocks int
	for i := range wanted {
		key := scheduleKey{i == 1, k.warpgroups, k.strips, l.copies, l.Bias.Present()}
		switch plan := &args.plans[i]; {
		case !wanted[i]:
		case l.survey == nil:
			summaries[i] = scheduleOf(c, l.Mask, key)
		default:
			args.survey = l.survey.SurveyArgs
			*plan, summaries[i] = l.plan(c, key)
			listBlocks, orderBlocks = listBlocks+int(plan.units*plan.rowBlocksInUnit), orderBlocks+int(plan.chunks*plan.blocksInChunk)
		}
	}
	if listBlocks > 0 {
		core.Launch(c, &planKernels, "tiles_list", masks.ListGrid(c.GPU(), listBlocks), args)
		core.Launch(c, &planKernels, "tiles_order", cuda.Grid{Blocks: orderBlocks, Threads: orderThreads, Dependent: true}, args)
	}
	return summaries
}

// plan makes room for a schedule.
func (l planner) plan(c *core.Call, key scheduleKey) (plan, launchSummary) {
	const rowBlockWords, mostOrderBlocks = int(unsafe.Sizeof(rowBlock{})) / 4, 128
	// The launch has an item for so many query heads, which have so many planes.
	rows, together, heads := l.copies*l.Queries, l.copies, 1
	if key.transposed {
		rows, together, heads = l.Keys, l.Group(), l.PlanesInGroup()
	}
	items, units, rowBlocks := l.Items()/together, l.Arrays.Len()/heads, num.CeilDiv(rows, key.bands()*tiling.Side)
	inBatch, chunks := max(int(l.Arrays.Sharing)/together, 1), min(num.CeilDiv(units*rowBlocks, orderThreads), mostOrderBlocks)
	p := plan{
		list:      l.survey.NewList(c, key.transposed, key.bands(), key.strips, 2+key.bands()),
		unordered: c.Scratch(num.Int32, units, rowBlocks, rowBlockWords).Ptr(), lengths: c.Scratch(num.Int32, units, rowBlocks).Ptr(),
		rowBlocks: c.Scratch(num.Int32, items, rowBlocks, rowBlockWords).Ptr(), items: c.Scratch(num.Int32, items, rowBlocks).Ptr(),
		bands: uint32(key.bands()), strips: uint32(key.strips), heads: uint32(heads),
		units: uint32(units), rowBlocksInUnit: uint32(rowBlocks), unitsInBatch: uint32(l.Mask.Heads() / heads),
		sharers: uint32(items / units), inBatch: uint32(inBatch), adjacent: uint32(min(l.Group()/together, inBatch)),
		interleaved: uint32(l.PlanesInGroup() / heads), chunks: uint32(chunks), blocksInChunk: uint32(min(items/units, mostOrderBlocks/chunks)),
	}
	if key.transposed {
		p.transposed = 1
	}
	if heads > 1 {
		p.headEnds = c.Scratch(num.Int32, units, rowBlocks, heads).Ptr()
	}
	args := scheduleArgs{rowBlocks: p.rowBlocks, strips: p.list.Items, shapes: p.list.Shapes, items: p.items, headEnds: p.headEnds}
	return p, launchSummary{args, rowBlocks, l.survey.Longest(key.bands()) / key.strips}
}
