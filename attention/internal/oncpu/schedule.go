package oncpu

import (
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
	// The query heads of a key head have one plane, or one each. A mask on the device has their
	// ranges, and its tiles have no shapes.
	planes []*tiling.Tiles
	ranges []*tiling.Ranges
	height int // of a row block
	// blocks has the steps of each row block, from the last block to the first. So a
	// causal mask starts with its longest, and in a window no block waits long for its turn.
	// The planes of a row block follow one another.
	blocks      [][]step
	pairs, cost int64
}

// step is the keys that a row block needs of one strip.
type step struct {
	key, keys int32
	turn      int32 // how many earlier blocks have a step in the strip
}

// scheduleOf returns the cheapest schedule of m, or nil if m is too scattered to repay one.
func scheduleOf(c *core.Call, m *masks.Mask) *schedule {
	const shortRow = 16 // The tiles of a pattern take time to find, which shorter rows do not repay.
	if queries, _ := m.Dims(); !m.MadeAsTiles() && m.Entries() < shortRow*queries || !m.Clustered(c) {
		return nil
	}
	tiles := m.Tiles(c, false)
	best, _ := masks.DeriveWith(c, m, (*schedule)(nil), func(*core.Call) (best *schedule, _ []core.Array) {
		for bands := range min(stepTiles, tiles.Bands()) {
			s := newSchedule([]*tiling.Tiles{tiles}, bands+1)
			if s.pairs <= tileWaste*tiles.Entries && (best == nil || s.cost < best.cost) {
				best = s
			}
		}
		return best, nil
	})
	return best
}

// schedulesOf returns a schedule for every so many planes of a mask on the device. All have the cheapest height.
func schedulesOf(a masks.Arrays, together int) (best []*schedule) {
	ranges, planes := make([]*tiling.Ranges, a.Len()), make([]*tiling.Tiles, a.Len())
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
func newSchedule(planes []*tiling.Tiles, bands int) *schedule {
	const overhead = 12 // What a step does once for a query, or a key, costs about so many pairs.
	s := &schedule{planes: planes, height: bands * tiling.Side, blocks: make([][]step, num.CeilDiv(planes[0].Bands(), bands)*len(planes))}
	turns := map[int32]int32{}
	var cols []int32
	for i := range s.blocks {
		t := planes[i%len(planes)]
		row, rows := s.rows(i / len(planes))
		cols = cols[:0]
		for _, tile := range t.List[t.BandPtr[row/tiling.Side]:t.BandPtr[num.CeilDiv(row+rows, tiling.Side)]] {
			cols = append(cols, tile.Col)
		}
		slices.Sort(cols)
		for rest := cols; len(rest) > 0; {
			strip := rest[0] / stepTiles
			n, _ := slices.BinarySearch(rest, (strip+1)*stepTiles)
			key := int(rest[0]) * tiling.Side
			keys := min(int(rest[n-1]+1)*tiling.Side, t.Cols) - key
			s.blocks[i] = append(s.blocks[i], step{int32(key), int32(keys), turns[strip]})
			s.pairs += int64(rows * keys)
			s.cost += int64((rows + overhead) * (keys + overhead))
			turns[strip]++
			rest = rest[n:]
		}
	}
	return s
}

func (s *schedule) rowBlocks() int { return len(s.blocks) / len(s.planes) }

// rows returns the first query of a row block, and how many it has.
func (s *schedule) rows(block int) (first, n int) {
	first = (s.rowBlocks() - 1 - block) * s.height
	return first, min(s.height, s.planes[0].Rows-first)
}
