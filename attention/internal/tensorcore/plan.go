package tensorcore

import (
	"iter"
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
	survey                                         masks.SurveyArgs
	list                                           masks.List
	unordered, rowBlocks, lengths, items, headEnds cuda.Ptr
	bands, strips, heads                           uint32
	units, rowBlocksInUnit, unitsInBatch           uint32
	sharers, inBatch, adjacent                     uint32
	interleaved                                    uint32
	chunks, blocksInChunk                          uint32
}

//cuda:shared
type planArgs struct{ plans [2]plan }

// planner gives a kernel its block schedules, by queries and by keys.
type planner struct {
	summaries [2]launchSummary
	onDevice  bool
	surveys   [2]*masks.Survey
	plans     [2]plan
}

// newPlanner is for the wanted schedules of a p whose mask has so many copies of its rows, one below another.
// The mask keeps them, unless it is made on the device.
func newPlanner(c *core.Call, p *problem.Problem, k variant, copies int, byQueries, byKeys bool) *planner {
	l := &planner{onDevice: p.Mask.OnDevice()}
	for i, wanted := range [2]bool{byQueries, byKeys} {
		switch key := (scheduleKey{i == 1, k.warpgroups, k.strips, copies, p.Bias.Present()}); {
		case !wanted:
		case l.onDevice:
			l.surveys[i] = masks.NewSurvey(c, p.Arrays, copies, key.transposed)
			l.plans[i], l.summaries[i] = newPlan(c, p, l.surveys[i], key)
		default:
			l.summaries[i] = scheduleOf(c, p.Mask, key)
		}
	}
	return l
}

// rounds yields the row blocks of each launch. For a mask on the device it first queues their listing.
func (l *planner) rounds(c *core.Call) iter.Seq2[launchSummary, launchSummary] {
	const mostOrderBlocks = 128
	return func(yield func(byQueries, byKeys launchSummary) bool) {
		if !l.onDevice {
			yield(l.summaries[0], l.summaries[1])
			return
		}
		for round := 0; ; round++ {
			var args planArgs
			var summaries [2]launchSummary
			var listBlocks, orderBlocks int
			for i, survey := range l.surveys {
				if survey == nil || round >= survey.Rounds() {
					continue
				}
				p, bands := l.plans[i], 0
				p.survey, _, bands = survey.Round(c, round)
				rowBlocks := num.CeilDiv(bands, int(p.bands))
				chunks := min(num.CeilDiv(int(p.units)*rowBlocks, orderThreads), mostOrderBlocks)
				p.rowBlocksInUnit, p.chunks, p.blocksInChunk = uint32(rowBlocks), uint32(chunks), min(p.sharers, uint32(mostOrderBlocks/chunks))
				args.plans[i], summaries[i] = p, launchSummary{args: l.summaries[i].args, rowBlocks: rowBlocks}
				listBlocks, orderBlocks = listBlocks+int(p.units)*rowBlocks, orderBlocks+chunks*int(p.blocksInChunk)
			}
			core.Launch(c, &planKernels, "tiles_list", masks.ListGrid(c.GPU(), listBlocks), args)
			core.Launch(c, &planKernels, "tiles_order", cuda.Grid{Blocks: orderBlocks, Threads: orderThreads, Dependent: true}, args)
			if listBlocks == 0 || !yield(summaries[0], summaries[1]) {
				return
			}
		}
	}
}

// newPlan makes room for a round of a schedule, and sums up all its rounds.
func newPlan(c *core.Call, p *problem.Problem, survey *masks.Survey, key scheduleKey) (plan, launchSummary) {
	const rowBlockWords = int(unsafe.Sizeof(rowBlock{})) / 4
	// The launch has an item for so many query heads, which have so many planes.
	rows, together, heads := key.copies*p.Queries, key.copies, 1
	if key.transposed {
		rows, together, heads = p.Keys, p.Group(), p.PlanesInGroup()
	}
	items, units, rowBlocks := p.Items()/together, p.Arrays.Len()/heads, num.CeilDiv(survey.RoundBands, key.bands())
	inBatch := max(int(p.Arrays.Sharing)/together, 1)
	room := plan{
		list:      survey.NewList(c, key.bands(), key.strips, 2+key.bands()),
		unordered: c.Scratch(num.Int32, units, rowBlocks, rowBlockWords).Ptr(), lengths: c.Scratch(num.Int32, units, rowBlocks).Ptr(),
		rowBlocks: c.Scratch(num.Int32, items, rowBlocks, rowBlockWords).Ptr(), items: c.Scratch(num.Int32, items, rowBlocks).Ptr(),
		bands: uint32(key.bands()), strips: uint32(key.strips), heads: uint32(heads),
		units: uint32(units), unitsInBatch: uint32(p.Mask.Heads() / heads),
		sharers: uint32(items / units), inBatch: uint32(inBatch), adjacent: uint32(min(p.Group()/together, inBatch)),
		interleaved: uint32(p.PlanesInGroup() / heads),
	}
	if heads > 1 {
		room.headEnds = c.Scratch(num.Int32, units, rowBlocks, heads).Ptr()
	}
	args := scheduleArgs{rowBlocks: room.rowBlocks, strips: room.list.Items, shapes: room.list.Shapes, items: room.items, headEnds: room.headEnds}
	return room, launchSummary{args, num.CeilDiv(rows, key.bands()*tiling.Side), survey.Longest(key.bands()) / key.strips}
}
