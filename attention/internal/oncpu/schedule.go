package oncpu

import (
	"cmp"
	"slices"

	"github.com/edgewise-go/edgewise/attention/internal/masks"
	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// A step is at most so many tiles high and wide. That is a whole number of the tiles
// of simd.Gemm, and leaves all that a step touches in a core's own caches.
const (
	stepTiles = 3
	stepSide  = stepTiles * tiling.Side
)

// An entry by itself costs about as much as tileWaste pairs of a step.
const tileWaste = 3

// schedule covers the tiles of a mask with rectangles. It cuts the queries into row
// blocks, and the keys into strips of stepSide.
type schedule struct {
	// The query heads of a key head have one plane, or one each. The shapes come from the mask's
	// tiles, or from the ranges of one on the device.
	planes      []*tiling.Outline
	tiles       *tiling.Tiles
	ranges      []*tiling.Ranges
	height      int // of a row block
	pairs, cost int64
}

// step is the keys that a row block needs of one strip.
type step struct {
	key, keys int32
	turn      int32 // how many earlier blocks have a step in the strip, once the backward pass has drawn it
}

// scheduleOf returns the cheapest schedule of m, or nil if m is too scattered to repay one.
func scheduleOf(c *core.Call, m *masks.Mask) *schedule {
	const shortRow = 16 // The tiles of a pattern take time to find, which shorter rows do not repay.
	if queries, _ := m.Dims(); !m.MadeAsTiles() && m.Entries() < shortRow*queries || !m.Clustered(c) {
		return nil
	}
	tiles := m.Tiles(c, false)
	best, _ := masks.DeriveWith(c, m, (*schedule)(nil), func(*core.Call) (best *schedule, _ []core.Array) {
		planes := []*tiling.Outline{tiles.Outline()}
		for bands := range min(stepTiles, tiles.Bands()) {
			s := newSchedule(planes, bands+1)
			if s.tiles = tiles; s.pairs <= tileWaste*tiles.Entries && (best == nil || s.cost < best.cost) {
				best = s
			}
		}
		return best, nil
	})
	return best
}

// schedulesOf returns a schedule for every so many planes of a mask on the device. All have the cheapest height.
func schedulesOf(a masks.Arrays, together int) (best []*schedule) {
	ranges, planes := make([]*tiling.Ranges, a.Len()), make([]*tiling.Outline, a.Len())
	parallel.ForLight(len(planes), 1, func(i, _ int) {
		ranges[i] = a.OnHost(i)
		planes[i] = ranges[i].Outline()
	})
	for bands := range min(stepTiles, planes[0].Bands()) {
		schedules := make([]*schedule, len(planes)/together)
		parallel.ForLight(len(schedules), 1, func(i, _ int) {
			schedules[i] = newSchedule(planes[i*together:][:together], bands+1)
			schedules[i].ranges = ranges[i*together:][:together]
		})
		if best == nil || costOf(schedules) < costOf(best) {
			best = schedules
		}
	}
	return best
}

func costOf(schedules []*schedule) (cost int64) {
	for _, s := range schedules {
		cost += s.cost
	}
	return cost
}

// newSchedule returns the schedule whose row blocks have so many bands.
func newSchedule(planes []*tiling.Outline, bands int) *schedule {
	const overhead = 12 // What a step does once for a query, or a key, costs about so many pairs.
	s := &schedule{planes: planes, height: bands * tiling.Side}
	var l stepLister
	for plane := range planes {
		for block := range s.rowBlocks() {
			_, rows := s.rows(block)
			for _, step := range l.list(s, plane, block) {
				s.pairs += int64(rows * int(step.keys))
				s.cost += int64((rows + overhead) * (int(step.keys) + overhead))
			}
		}
	}
	return s
}

func (s *schedule) rowBlocks() int { return num.CeilDiv(s.planes[0].Rows, s.height) }

// rows returns the first query of a row block, and how many it has. The blocks count from the last
// query. So a causal mask starts with its longest, and in a window no block waits long for its turn.
func (s *schedule) rows(block int) (first, n int) {
	first = (s.rowBlocks() - 1 - block) * s.height
	return first, min(s.height, s.planes[0].Rows-first)
}

// stepLister has room for the steps of one row block. Those of all would grow with the mask's area.
type stepLister struct {
	runs  []tiling.Run
	steps []step
}

// list returns the steps of a row block, from left to right.
func (l *stepLister) list(s *schedule, plane, block int) []step {
	o := s.planes[plane]
	row, rows := s.rows(block)
	l.runs, l.steps = append(l.runs[:0], o.Runs(row/tiling.Side, num.CeilDiv(row+rows, tiling.Side))...), l.steps[:0]
	slices.SortFunc(l.runs, func(a, b tiling.Run) int { return cmp.Compare(a.Lo, b.Lo) })
	col := 0 // The earlier ones are listed.
	for _, run := range l.runs {
		for col = max(col, int(run.Lo)); col < int(run.Hi); {
			strip := col / stepTiles
			if len(l.steps) == 0 || int(l.steps[len(l.steps)-1].key) < strip*stepSide {
				l.steps = append(l.steps, step{key: int32(col * tiling.Side)})
			}
			col = min(int(run.Hi), (strip+1)*stepTiles)
			last := &l.steps[len(l.steps)-1]
			last.keys = int32(min(col*tiling.Side, o.Cols)) - last.key
		}
	}
	return l.steps
}
