package attention

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
)

const (
	teamBands = 2 // a team of four warps owns 64 rows
	mostBands = 2 * teamBands
	classes   = 6
)

// route says which itinerary of a mask a kernel follows.
type route struct {
	transposed    bool
	teams, strips int // in a block, and in a step
	copies        int // of the mask's rows, one below another
	numbered      bool
}

// leg is the twin of the kernels' Leg.
type leg struct {
	row, begin, end, _ int32
	live               [mostBands]uint32
	columns            [2]columns
}

// columns is the first of 32 columns, and which of them have entries.
type columns struct {
	col  int32
	live uint32
}

// strip is the tiles that the bands of a leg have in one column of tiles.
type strip struct {
	columns
	shapes [mostBands]int32
}

// itinerary is a mask as the blocks of a tile kernel go through it. See sweep.cuh.
type itinerary struct {
	route
	legs   []leg
	strips []strip
	shapes []tiling.Shape
}

// itineraryArgs is the twin of the kernels' Itinerary.
type itineraryArgs struct {
	legs, strips, shapes, entries cuda.Ptr
	classes                       [classes]class
	members, parts                divisor
	visits, _                     int32
}

// class is a run of legs of like lengths.
type class struct {
	first int32
	legs  divisor
}

// outline is what launches need to know of an itinerary.
type outline struct {
	args          itineraryArgs
	legs, longest int // the longest leg's steps
}

// follow returns the itinerary of m for a route, which is made at first use.
func (m *Mask) follow(c *core.Call, r route) outline {
	direct, tiles := m.tiled(c, false), m.tiled(c, r.transposed)
	o, arrays := deriveWith(c, m, r, func(c *core.Call) (outline, []core.Array) {
		it, err := newItinerary(tiles, r)
		if c.Fail(err); err != nil {
			return outline{}, nil
		}
		o := outline{itineraryArgs{classes: it.sortByClass()}, len(it.legs), it.longest()}
		arrays := []core.Array{uploadWords(c, it.legs), uploadWords(c, it.packedStrips()), uploadWords(c, it.shapes), {}}
		if r.numbered {
			arrays[3] = uploadWords(c, it.entries(direct))
		}
		return o, arrays
	})
	if c.Err() == nil {
		o.args.legs, o.args.strips, o.args.shapes, o.args.entries = arrays[0].Ptr(), arrays[1].Ptr(), arrays[2].Ptr(), arrays[3].Ptr()
	}
	return o
}

func newItinerary(t *tiling.Tiles, r route) (*itinerary, error) {
	if r.copies > 1 {
		t = t.Stack(r.copies)
	}
	if most := len(t.List) + (t.Bands()+1)*r.strips; most > math.MaxInt32 {
		return nil, errs.Shape("mask has %d tiles, and the tensor cores' limit is about %d", len(t.List), math.MaxInt32)
	}
	it := &itinerary{route: r, shapes: t.Shapes}
	liveRows, liveCols := t.Live()
	for first := 0; first < t.Bands(); first += r.bands() {
		s := leg{row: int32(first * tiling.Side), begin: int32(len(it.strips))}
		var bands [mostBands][]tiling.Tile
		for b := range min(r.bands(), t.Bands()-first) {
			bands[b], s.live[b] = t.Band(first+b), liveRows[first+b]
		}
		for next, ok := takeStrip(&bands); ok; next, ok = takeStrip(&bands) {
			next.live = liveCols[next.col/tiling.Side]
			it.strips = append(it.strips, next)
		}
		// A team skips a step in which it has nothing, so its strips go together.
		slices.SortStableFunc(it.strips[s.begin:], func(a, b strip) int { return a.leaning() - b.leaning() })
		for len(it.strips)%r.strips != 0 {
			it.strips = append(it.strips, strip{})
		}
		s.end = int32(len(it.strips))
		for i := range min(int(s.end-s.begin), r.strips) {
			s.columns[i] = it.strips[int(s.begin)+i].columns
		}
		it.legs = append(it.legs, s)
	}
	it.strips = append(it.strips, make([]strip, r.strips)...) // Blocks read a step ahead.
	return it, nil
}

func (r route) bands() int { return r.teams * teamBands }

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
			s.col, s.shapes[b], bands[b] = col*tiling.Side, band[0].Shape, band[1:]
		}
	}
	return s, ok
}

// leaning is −1 if only the first team has tiles in s, 1 if only the second, and else 0.
func (s strip) leaning() int {
	return int(min(s.shapes[2]|s.shapes[3], 1) - min(s.shapes[0]|s.shapes[1], 1))
}

func (it *itinerary) longest() (steps int) {
	for _, s := range it.legs {
		steps = max(steps, int(s.end-s.begin)/it.route.strips)
	}
	return steps
}

// sortByClass puts long legs first, so that no block starts one near the end.
// A class has lengths within a factor of two, and keeps neighbours together.
func (it *itinerary) sortByClass() (list [classes]class) {
	longest := it.longest() * it.route.strips
	classOf := func(l leg) int { return min(bits.Len(uint(longest/max(int(l.end-l.begin), 1)>>1)), classes-1) }
	slices.SortStableFunc(it.legs, func(a, b leg) int { return classOf(a) - classOf(b) })
	var sizes [classes]int
	for _, l := range it.legs {
		sizes[classOf(l)]++
	}
	first := 0
	for i, size := range sizes {
		list[i] = class{int32(first), divisorOf(max(size, 1))}
		first += size
	}
	return list
}

// packedStrips leaves out the shapes of bands that a block does not have.
func (it *itinerary) packedStrips() []int32 {
	words := make([]int32, 0, len(it.strips)*(2+it.bands()))
	for _, s := range it.strips {
		words = append(append(words, s.col, int32(s.live)), s.shapes[:it.bands()]...)
	}
	return words
}

// rowOfTile places the entries that a query has in a tile among those of the mask.
type rowOfTile struct{ first, bits uint32 }

// entries lists the queries of each strip's tiles, given the mask by queries.
func (it *itinerary) entries(direct *tiling.Tiles) [][tiling.Side]rowOfTile {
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
	list := make([][tiling.Side]rowOfTile, len(it.strips)*it.bands())
	for _, s := range it.legs {
		for i := int(s.begin); i < int(s.end); i++ {
			for b, shape := range it.strips[i].shapes {
				if shape == tiling.Empty {
					continue
				}
				band, col := s.row/tiling.Side+int32(b), it.strips[i].col/tiling.Side
				if it.transposed {
					band, col = col, band
				}
				at, _ := slices.BinarySearchFunc(direct.Band(int(band)), col, func(t tiling.Tile, col int32) int { return cmp.Compare(t.Col, col) })
				list[i*it.bands()+b] = numbered[int(direct.BandPtr[band])+at]
			}
		}
	}
	return list
}
