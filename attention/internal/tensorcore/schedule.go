package tensorcore

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/edgewise-go/edgewise/attention/internal/masks"
	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/kernel/divisor"
)

//cuda:shared
const (
	warpgroupBands = 2 // a warpgroup owns 64 rows
	mostBands      = 2 * warpgroupBands
	lengthClasses  = 6
)

// scheduleKey says which block schedule of a mask a kernel follows.
type scheduleKey struct {
	transposed         bool
	warpgroups, strips int  // in a block, and in a step
	copies             int  // of the mask's rows, one below another
	numbered           bool // whether the entries are numbered, for a bias
}

// rowBlock is the rows that a thread block owns, with their strips from begin up to
// end, which are a whole number of steps.
//
//cuda:shared
type rowBlock struct {
	row, begin, end int32
	heads           int32             //nolint:unused // Only a schedule that is made on the device has it.
	live            [mostBands]uint32 // the rows of each band that have entries
	columns         [2]columns        // of the first step
}

// columns is the first of 32 columns, and which of them have entries.
type columns struct {
	first int32
	live  uint32
}

// strip is the tiles that the bands of a row block have in one column of tiles.
type strip struct {
	columns
	shapes [mostBands]int32
}

// schedule is a block schedule: the strips that each row block of a mask goes through.
type schedule struct {
	scheduleKey
	rowBlocks []rowBlock
	strips    []strip
	shapes    []tiling.Shape
}

// scheduleArgs is a schedule on the device.
type scheduleArgs struct {
	rowBlocks, strips, shapes, entries cuda.Ptr
	items, headEnds                    cuda.Ptr
	lengthClasses                      [lengthClasses]lengthClass
	groupHeads, splits                 divisor.Uint32
	workItems, _                       int32
}

// lengthClass is a run of row blocks of similar lengths.
type lengthClass struct {
	first     int32
	rowBlocks divisor.Uint32
}

// launchSummary is what launches need to know of a schedule.
type launchSummary struct {
	args      scheduleArgs
	rowBlocks int
	longest   int // the steps of the longest row block
}

// scheduleOf returns a block schedule of m, which is made at first use.
func scheduleOf(c *core.Call, m *masks.Mask, key scheduleKey) launchSummary {
	direct, tiles := m.Tiles(c, false), m.Tiles(c, key.transposed)
	summary, arrays := masks.DeriveWith(c, m, key, func(c *core.Call) (launchSummary, []core.Array) {
		sc, err := newSchedule(tiles, key)
		if err != nil {
			c.Fail(err)
			return launchSummary{}, nil
		}
		summary := launchSummary{scheduleArgs{lengthClasses: sc.sortByClass()}, len(sc.rowBlocks), sc.longest()}
		arrays := []core.Array{masks.UploadWords(c, sc.rowBlocks), masks.UploadWords(c, sc.packedStrips()), masks.UploadWords(c, sc.shapes), {}}
		if key.numbered {
			arrays[3] = masks.UploadWords(c, sc.entries(direct))
		}
		return summary, arrays
	})
	if c.Err() == nil {
		summary.args.rowBlocks, summary.args.strips, summary.args.shapes, summary.args.entries = arrays[0].Ptr(), arrays[1].Ptr(), arrays[2].Ptr(), arrays[3].Ptr()
	}
	return summary
}

func newSchedule(t *tiling.Tiles, key scheduleKey) (*schedule, error) {
	if key.copies > 1 {
		t = t.Stack(key.copies)
	}
	if most := len(t.List) + (t.Bands()+1)*key.strips; most > math.MaxInt32 {
		return nil, errs.Shape("mask has %d tiles, and the tensor cores' limit is about %d", len(t.List), math.MaxInt32)
	}
	sc := &schedule{scheduleKey: key, shapes: t.Shapes}
	liveRows, liveCols := t.Live()
	for first := 0; first < t.Bands(); first += key.bands() {
		s := rowBlock{row: int32(first * tiling.Side), begin: int32(len(sc.strips))}
		var bands [mostBands][]tiling.Tile
		for b := range min(key.bands(), t.Bands()-first) {
			bands[b], s.live[b] = t.Band(first+b), liveRows[first+b]
		}
		for next, ok := takeStrip(&bands); ok; next, ok = takeStrip(&bands) {
			next.live = liveCols[next.first/tiling.Side]
			sc.strips = append(sc.strips, next)
		}
		// A warpgroup skips a step in which it has nothing, so its strips go together.
		slices.SortStableFunc(sc.strips[s.begin:], func(a, b strip) int { return a.warpgroupOrder() - b.warpgroupOrder() })
		for len(sc.strips)%key.strips != 0 {
			sc.strips = append(sc.strips, strip{})
		}
		s.end = int32(len(sc.strips))
		for i := range min(int(s.end-s.begin), key.strips) {
			s.columns[i] = sc.strips[int(s.begin)+i].columns
		}
		sc.rowBlocks = append(sc.rowBlocks, s)
	}
	sc.strips = append(sc.strips, make([]strip, key.strips)...) // Blocks read a step ahead.
	return sc, nil
}

func (key scheduleKey) bands() int { return key.warpgroups * warpgroupBands }

// takeStrip takes the leftmost tiles off the bands.
func takeStrip(bands *[mostBands][]tiling.Tile) (s strip, ok bool) {
	col := int32(math.MaxInt32)
	for _, band := range bands {
		if len(band) > 0 {
			col, ok = min(col, band[0].Col), true
		}
	}
	for b, band := range bands {
		if len(band) > 0 && band[0].Col == col {
			s.first, s.shapes[b], bands[b] = col*tiling.Side, band[0].Shape, band[1:]
		}
	}
	return s, ok
}

// warpgroupOrder is −1 if only the first warpgroup has tiles in s, 1 if only the second, and else 0.
func (s strip) warpgroupOrder() int {
	return int(min(s.shapes[2]|s.shapes[3], 1) - min(s.shapes[0]|s.shapes[1], 1))
}

func (sc *schedule) longest() (steps int) {
	for _, s := range sc.rowBlocks {
		steps = max(steps, int(s.end-s.begin)/sc.scheduleKey.strips)
	}
	return steps
}

// sortByClass puts long row blocks first, so that no block starts one near the end.
// A class has lengths within a factor of two, and keeps neighbours together.
func (sc *schedule) sortByClass() (list [lengthClasses]lengthClass) {
	longest := sc.longest() * sc.scheduleKey.strips
	classOf := func(l rowBlock) int {
		return min(bits.Len(uint(longest/max(int(l.end-l.begin), 1)>>1)), lengthClasses-1)
	}
	slices.SortStableFunc(sc.rowBlocks, func(a, b rowBlock) int { return classOf(a) - classOf(b) })
	var sizes [lengthClasses]int
	for _, l := range sc.rowBlocks {
		sizes[classOf(l)]++
	}
	first := 0
	for i, size := range sizes {
		list[i] = lengthClass{int32(first), divisor.NewUint32(max(size, 1))}
		first += size
	}
	return list
}

// packedStrips leaves out the shapes of bands that a block does not have.
func (sc *schedule) packedStrips() []int32 {
	words := make([]int32, 0, len(sc.strips)*(2+sc.bands()))
	for _, s := range sc.strips {
		words = append(append(words, s.first, int32(s.live)), s.shapes[:sc.bands()]...)
	}
	return words
}

// rowOfTile places the entries that a query has in a tile among those of the mask.
//
//cuda:shared
type rowOfTile struct{ first, bits uint32 }

// entries lists the queries of each strip's tiles, given the mask by queries.
func (sc *schedule) entries(direct *tiling.Tiles) [][tiling.Side]rowOfTile {
	numbered := make([][tiling.Side]rowOfTile, len(direct.List))
	entry := 0
	for b := range direct.Bands() {
		for row := range tiling.Side {
			for i := direct.BandPtr[b]; i < direct.BandPtr[b+1]; i++ {
				word := direct.Shapes[direct.List[i].Shape][row]
				numbered[i][row] = rowOfTile{uint32(entry), word}
				entry += bits.OnesCount32(word)
			}
		}
	}
	list := make([][tiling.Side]rowOfTile, len(sc.strips)*sc.bands())
	for _, s := range sc.rowBlocks {
		for i := int(s.begin); i < int(s.end); i++ {
			for b, shape := range sc.strips[i].shapes {
				if shape == tiling.Empty {
					continue
				}
				band, col := s.row/tiling.Side+int32(b), sc.strips[i].first/tiling.Side
				if sc.transposed {
					band, col = col, band
				}
				at, _ := slices.BinarySearchFunc(direct.Band(int(band)), col, func(t tiling.Tile, col int32) int { return cmp.Compare(t.Col, col) })
				list[i*sc.bands()+b] = numbered[int(direct.BandPtr[band])+at]
			}
		}
	}
	return list
}
