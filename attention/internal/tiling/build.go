package tiling

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

const (
	tileBytes = 8
	bandBytes = 4
	// shapeBytes counts a shape in the list and in the map that finds it, with
	// the room that they keep to grow.
	shapeBytes = 512
	// patience is the most bands and spans that are counted only so that an error
	// can give the whole size.
	patience = 1 << 20
)

// Count returns how many tiles of a matrix can hold entries of set, and refuses
// more than a Tiles, or the memory limit, allows.
func Count(rows, cols int, set Set) (tiles int, err error) {
	limit := memlimit.Default()
	bandsBytes := int64(covering(rows)+1) * bandBytes
	most := min((limit-bandsBytes)/tileBytes, math.MaxInt32)
	var spans []span
	band := 0
	for work := 0; band < covering(rows) && (int64(tiles) <= most || work < patience); band++ {
		spans = spansOf(spans, set, band, cols)
		for _, s := range spans {
			tiles += s.hi - s.lo
		}
		work += 1 + len(spans)
	}
	counted := min(band*Side, rows)
	if tiles > math.MaxInt32 {
		return 0, errs.Shape("a mask of %dx%d has %d tiles in %d rows, and the limit is %d", rows, cols, tiles, counted, math.MaxInt32)
	}
	return tiles, memlimit.Check(bandsBytes+int64(tiles)*tileBytes, limit, "a mask of %dx%d, with %d tiles in %d rows,", rows, cols, tiles, counted)
}

// spansOf overwrites buffer with all the spans of a band.
func spansOf(buffer []span, set Set, band, cols int) []span {
	if cols == 0 {
		return nil
	}
	return set.spans(buffer[:0], band, span{0, covering(cols), true})
}

// Build returns the entries of set that lie in a matrix of rows and cols, which
// fit an int32. It visits only the tiles that [Count] counts.
func Build(rows, cols int, set Set) (*Tiles, error) {
	tiles, err := Count(rows, cols, set)
	if err != nil {
		return nil, err
	}
	b := builder{set: set, places: map[Shape]int32{}, Tiles: &Tiles{
		Rows: rows, Cols: cols, BandPtr: make([]int32, covering(rows)+1), List: make([]Tile, 0, tiles),
	}}
	b.place() // Empty
	b.open(Side, Side)
	b.place() // Full

	limit, fixed := memlimit.Default(), int64(tiles*tileBytes+len(b.BandPtr)*bandBytes)
	var spans []span
	for band := range b.Bands() {
		spans = spansOf(spans, set, band, cols)
		for _, s := range spans {
			b.addSpan(band, s)
		}
		b.BandPtr[band+1] = int32(len(b.List))
		if bytes := fixed + int64(len(b.Shapes))*shapeBytes; bytes > limit {
			return nil, memlimit.Check(bytes, limit, "a mask of %dx%d, with %d unlike tiles in %d rows,", rows, cols, len(b.Shapes), min((band+1)*Side, rows))
		}
	}
	if len(b.List) < tiles/2 {
		b.List = slices.Clone(b.List)
	}
	return b.Tiles, nil
}

type builder struct {
	*Tiles
	set     Set
	shape   Shape // of the tile at hand
	places  map[Shape]int32
	entries []int64 // of each shape
}

func (b *builder) addSpan(band int, s span) {
	for col := s.lo; col < s.hi; {
		b.open(b.Rows-band*Side, b.Cols-col*Side)
		end := col + 1
		if s.full {
			// Only the matrix's last column of tiles can differ.
			end = max(end, min(s.hi, b.Cols/Side))
		} else {
			b.set.keep(&b.shape, band, col)
		}
		if place := b.place(); place != Empty {
			b.Entries += b.entries[place] * int64(end-col)
			at := len(b.List)
			b.List = b.List[:at+end-col]
			for i := range b.List[at:] {
				b.List[at+i] = Tile{int32(col + i), place}
			}
		}
		col = end
	}
}

// open sets the first rows and columns of b.shape, and clears the rest.
func (b *builder) open(rows, cols int) {
	word := ones(0, cols)
	b.shape = Shape{}
	for i := range min(rows, Side) {
		b.shape[i] = word
	}
}

// place returns where b.shape is in Shapes, and adds it if it is new.
func (b *builder) place() int32 {
	place, ok := b.places[b.shape]
	if !ok {
		place = int32(len(b.Shapes))
		b.places[b.shape] = place
		b.Shapes = append(b.Shapes, b.shape)
		b.entries = append(b.entries, int64(b.shape.Entries()))
	}
	return place
}
