package masks

import (
	"math"
	"math/bits"

	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var surveyKernels cuda.Module

//cuda:shared
const (
	surveyThreads                      = 128
	fewestListThreads, mostListThreads = 64, 256
	mostListedBands                    = 4 // of a row block
)

// mostRoundBands is how many bands of each plane a launch takes at most. The host must make room for all the tiles
// that those could have, so this keeps the lists in proportion to the mask's side. It still fills a card.
const mostRoundBands = 1024

// SurveyArgs is a round of a [Survey], for a kernel. survey.cuh says what it holds.
//
//cuda:shared
type SurveyArgs struct {
	bands, pieces, cells, order                    cuda.Ptr
	rows, keys, firstBand, bandCount, room, levels uint32
	byKeys, _                                      uint32
}

//cuda:shared
type sweepArgs struct {
	survey                                             SurveyArgs
	ranges, blocks, shapes, tally, cells               cuda.Ptr
	planes, queries, group, size, count, groupsInPlane uint32
}

// Survey is the runs of equal tiles in a mask on a GPU, in a call's scratch. An engine lists its tiles from
// them, by queries or by keys. It does so in rounds, each with some bands of that side in every plane.
type Survey struct {
	RoundBands int // the most that a round has
	sweep      sweepArgs
	byKeys     bool
	bands      int
	bandTiles  int // the most that a band of queries has
}

// NewSurvey starts the survey of a mask with so many copies of its queries, one below another.
func NewSurvey(c *core.Call, a Arrays, copies int, byKeys bool) *Survey {
	const pieceWords = 4
	planes, queries := a.Len(), a.Ranges.Size(-2)
	swept, cols := num.CeilDiv(copies*queries, tiling.Side), num.CeilDiv(a.Keys, tiling.Side)
	s := &Survey{byKeys: byKeys, bands: swept, bandTiles: cols}
	if byKeys {
		s.bands = cols
	}
	rounds := num.CeilDiv(s.bands, mostRoundBands)
	if s.RoundBands = min(num.CeilDiv(s.bands, rounds*mostListedBands)*mostListedBands, s.bands); !byKeys {
		swept = s.RoundBands
	}

	room := min(cols, 4*min(queries, tiling.Side)+1) // Each end of a range begins at most two pieces.
	args := &s.sweep
	if a.Chooses() {
		args.group, args.size, args.count, args.groupsInPlane = uint32(a.Group), uint32(a.Size), uint32(a.Count), uint32(a.Blocks.Size(-2))
		groups := min(touched(tiling.Side, a.Group), a.Blocks.Size(-2))
		s.bandTiles = min(cols, groups*a.Count*touched(a.Size, tiling.Side))
		room = s.bandTiles
	}
	slots := planes * swept * room
	checkTiles(c, tiling.Full+1+slots)
	args.ranges, args.blocks, args.planes, args.queries = a.Ranges.Ptr(), a.Blocks.Ptr(), uint32(planes), uint32(queries)
	args.shapes, args.tally = c.Scratch(num.Int32, tiling.Full+1+slots, tiling.Side).Ptr(), c.Scratch(num.Int32, 2).Ptr()
	args.survey = SurveyArgs{
		bands: c.Scratch(num.Int32, planes, swept, 2).Ptr(), pieces: c.Scratch(num.Int32, slots, pieceWords).Ptr(),
		rows: uint32(copies * queries), keys: uint32(a.Keys), bandCount: uint32(swept), room: uint32(room),
	}
	if !byKeys {
		return s
	}
	// Any query can attend to the keys of a round. Few are looked at sooner than an index is made.
	if args.survey.byKeys = 1; swept <= mostListThreads {
		args.launch(c)
	} else {
		cells, sorted, order := c.Scratch(num.Int32, slots), c.Scratch(num.Int32, slots), c.Scratch(num.Int32, slots)
		levels := bits.Len(uint(cols - 1))
		args.cells, args.survey.cells, args.survey.order, args.survey.levels = cells.Ptr(), sorted.Ptr(), order.Ptr(), uint32(levels)
		args.launch(c)
		sparse.SortRows(c, sorted, order, cells, core.View{}, swept*room, levels+1)
	}
	return s
}

func (args sweepArgs) launch(c *core.Call) {
	blocks := num.CeilDiv(int(args.planes)*int(args.survey.bandCount)*tiling.Side, surveyThreads)
	core.Launch(c, &surveyKernels, "masks_survey", cuda.Grid{Blocks: blocks, Threads: surveyThreads, Dependent: true}, args)
}

// Rounds returns their number.
func (s *Survey) Rounds() int { return num.CeilDiv(s.bands, s.RoundBands) }

// Round queues what a round needs, which replaces that of the round before. It returns the round's bands.
func (s *Survey) Round(c *core.Call, round int) (_ SurveyArgs, first, bands int) {
	args, first := s.sweep, round*s.RoundBands
	if args.survey.firstBand, bands = uint32(first), min(s.RoundBands, s.bands-first); !s.byKeys {
		args.survey.bandCount = uint32(bands)
		args.launch(c)
	}
	return args.survey, first, bands
}

// touched returns the most cells of the given side that a run of n can touch, if it starts at a multiple of n.
func touched(n, side int) int {
	if n%side == 0 || side%n == 0 {
		return num.CeilDiv(n, side)
	}
	return num.CeilDiv(n-1, side) + 1
}

func checkTiles(c *core.Call, tiles int) {
	if tiles > math.MaxInt32 {
		c.Fail(errs.Shape("mask can have %d tiles in all its batches and heads, and a GPU's limit is %d", tiles, math.MaxInt32))
	}
}

// List is the room for a list of tiles, of which a kernel takes a part for each row block. survey.cuh says how.
//
//cuda:shared
type List struct {
	Items, Shapes cuda.Ptr
	tally         cuda.Ptr
	room, _       uint32
}

// ListGrid returns that of a kernel that lists so many row blocks by survey.cuh. A block mostly waits for
// memory, so where they are many they are small, and all run at once.
func ListGrid(gpu *cuda.Device, rowBlocks int) cuda.Grid {
	const threadsPerSM = 1536
	threads := mostListThreads
	for threads > fewestListThreads && threads*rowBlocks > threadsPerSM*gpu.SMs {
		threads /= 2
	}
	return cuda.Grid{Blocks: rowBlocks, Threads: threads, Dependent: true}
}

// Longest returns the most columns of tiles that a row block of so many bands can have.
func (s *Survey) Longest(bands int) int {
	if s.byKeys {
		return int(s.sweep.survey.bandCount)
	}
	return min(bands*s.bandTiles, num.CeilDiv(int(s.sweep.survey.keys), tiling.Side))
}

// NewList returns room for an item of so many words for each column of tiles in a round's row blocks, which have so
// many bands. The items of a row block are a whole number of steps, at least one, and one more step ends the list.
func (s *Survey) NewList(c *core.Call, bands, step, words int) List {
	room := max(num.CeilDiv(s.Longest(bands), step), 1) * step
	items := num.CeilDiv(s.RoundBands, bands) * room
	// Any keys can be chosen by all queries, but not all keys can. This is the room of all rounds together.
	if counted := s.Longest(bands)*s.bandTiles + num.CeilDiv(s.bands, bands)*step; s.byKeys && counted < items {
		items, room = counted, 0
	}
	items = int(s.sweep.planes)*items + step
	checkTiles(c, items)
	return List{Items: c.Scratch(num.Int32, items, words).Ptr(), Shapes: s.sweep.shapes, tally: s.sweep.tally, room: uint32(room)}
}
