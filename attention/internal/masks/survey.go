package masks

import (
	"math"

	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
)

var surveyKernels cuda.Module

//cuda:shared
const (
	surveyThreads   = 128
	mostListThreads = 256
	// surveyTallies is the most lists that a call makes of one survey.
	surveyTallies = 3
)

// SurveyArgs is a [Survey] for a kernel. survey.cuh says what it holds.
//
//cuda:shared
type SurveyArgs struct {
	hulls, occupied, pieces cuda.Ptr
	rows, keys, bands, room uint32
}

//cuda:shared
type sweepArgs struct {
	survey                                             SurveyArgs
	ranges, blocks, shapes, transposedShapes, tallies  cuda.Ptr
	planes, queries, group, size, count, groupsInPlane uint32
}

// Survey is the tiles of a mask on a GPU, in a call's scratch. The engines list them by queries or by keys.
type Survey struct {
	SurveyArgs
	planes, bandTiles int // the latter is the most that a band of queries has
	shapes            [2]cuda.Ptr
	tallies           core.View
	lists             int
}

// NewSurvey queues the survey of a mask with so many copies of its queries, one below another.
func NewSurvey(c *core.Call, a Arrays, copies int, byKeysToo bool) *Survey {
	queries := a.Ranges.Size(-2)
	bands, cols := num.CeilDiv(copies*queries, tiling.Side), num.CeilDiv(a.Keys, tiling.Side)
	s := &Survey{planes: a.Len(), bandTiles: cols}
	room := min(cols, 4*min(queries, tiling.Side)+1) // Each end of a range begins at most two pieces.
	args := sweepArgs{ranges: a.Ranges.Ptr(), blocks: a.Blocks.Ptr(), planes: uint32(s.planes), queries: uint32(queries)}
	if a.Chooses() {
		args.group, args.size, args.count, args.groupsInPlane = uint32(a.Group), uint32(a.Size), uint32(a.Count), uint32(a.Blocks.Size(-2))
		groups := min(touched(tiling.Side, a.Group), a.Blocks.Size(-2))
		s.bandTiles = min(cols, groups*a.Count*touched(a.Size, tiling.Side))
		room = s.bandTiles
	}
	shapes := tiling.Full + 1 + s.planes*bands*room
	checkTiles(c, shapes)
	s.SurveyArgs = SurveyArgs{
		occupied: c.Scratch(num.Int32, s.planes, num.CeilDiv(cols, tiling.Side), bands).Ptr(),
		pieces:   c.Scratch(num.Int32, s.planes, bands, room, 2).Ptr(), hulls: c.Scratch(num.Int32, s.planes, bands, 4).Ptr(),
		rows: uint32(copies * queries), keys: uint32(a.Keys), bands: uint32(bands), room: uint32(room),
	}
	if s.shapes[0] = c.Scratch(num.Int32, shapes, tiling.Side).Ptr(); byKeysToo {
		s.shapes[1] = c.Scratch(num.Int32, shapes, tiling.Side).Ptr()
	}
	s.tallies = c.Scratch(num.Int32, surveyTallies, 2)
	args.survey, args.shapes, args.transposedShapes, args.tallies = s.SurveyArgs, s.shapes[0], s.shapes[1], s.tallies.Ptr()
	grid := cuda.Grid{Blocks: max(num.CeilDiv(s.planes*bands*tiling.Side, surveyThreads), 1), Threads: surveyThreads, Dependent: true}
	core.Launch(c, &surveyKernels, "masks_survey", grid, args)
	return s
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
	const threadsPerSM, fewestThreads = 1536, 64
	threads := mostListThreads
	for threads > fewestThreads && threads*rowBlocks > threadsPerSM*gpu.SMs {
		threads /= 2
	}
	return cuda.Grid{Blocks: rowBlocks, Threads: threads, Dependent: true}
}

// Longest returns the most columns of tiles that so many bands of queries can have.
func (s *Survey) Longest(bands int) int {
	return min(bands*s.bandTiles, num.CeilDiv(int(s.keys), tiling.Side))
}

// NewList returns room for an item of so many words for each column of tiles that a row block of so many bands has. The
// items of a row block are a whole number of steps, at least one, and one more step ends the list.
func (s *Survey) NewList(c *core.Call, transposed bool, bands, step, words int) List {
	rowBlocks, longest, l := num.CeilDiv(int(s.bands), bands), s.Longest(bands), List{Shapes: s.shapes[0]}
	if transposed {
		rowBlocks, longest, l.Shapes = num.CeilDiv(int(s.keys), bands*tiling.Side), int(s.bands), s.shapes[1]
	}
	room := max(num.CeilDiv(longest, step), 1) * step
	items := rowBlocks * room
	// Any keys can be chosen by all queries, but not all keys can.
	if counted := int(s.bands)*s.bandTiles + rowBlocks*step; counted < items {
		items, room = counted, 0
	}
	checkTiles(c, s.planes*items+step)
	s.lists++
	l.Items, l.tally, l.room = c.Scratch(num.Int32, s.planes*items+step, words).Ptr(), s.tallies.With(s.tallies.Narrow(0, s.lists-1, s.lists)).Ptr(), uint32(room)
	return l
}
