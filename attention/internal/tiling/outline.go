package tiling

import (
	"cmp"
	"slices"
)

// Run is the tiles of a band from the column Lo up to Hi.
type Run struct{ Lo, Hi int32 }

// Outline is the tiles of a matrix that have entries, without their shapes. It has them as runs, so it
// grows with the sides of a causal mask, and not with its area.
type Outline struct {
	Rows, Cols, Tiles int
	bandPtr           []int
	runs              []Run
}

// outline returns the Outline whose tiles each gives to add, in order, for each band.
func outline(rows, cols int, each func(band int, add func(lo, hi int))) *Outline {
	o := &Outline{Rows: rows, Cols: cols, bandPtr: make([]int, 1, covering(rows)+1)}
	add := func(lo, hi int) {
		if o.Tiles += hi - lo; len(o.runs) > o.bandPtr[len(o.bandPtr)-1] && int(o.runs[len(o.runs)-1].Hi) == lo {
			o.runs[len(o.runs)-1].Hi = int32(hi)
		} else {
			o.runs = append(o.runs, Run{int32(lo), int32(hi)})
		}
	}
	for band := range o.Bands() {
		each(band, add)
		o.bandPtr = append(o.bandPtr, len(o.runs))
	}
	return o
}

// Outline returns that of t.
func (t *Tiles) Outline() *Outline {
	return outline(t.Rows, t.Cols, func(band int, add func(lo, hi int)) {
		for _, tile := range t.Band(band) {
			add(int(tile.Col), int(tile.Col)+1)
		}
	})
}

// Outline returns that of r.
func (r *Ranges) Outline() *Outline {
	var spans []span
	return outline(len(r.Bounds)/2, r.Cols, func(band int, add func(lo, hi int)) {
		spans = spansOf(spans, r, band, r.Cols)
		for _, s := range spans {
			add(s.lo, s.hi)
		}
	})
}

// Bands returns the number of bands.
func (o *Outline) Bands() int { return covering(o.Rows) }

// Runs returns those of the bands from lo up to hi, band by band.
func (o *Outline) Runs(lo, hi int) []Run { return o.runs[o.bandPtr[lo]:o.bandPtr[hi]] }

// AppendBand appends the tiles of a band to dst, in order.
func (o *Outline) AppendBand(dst []Tile, band int) []Tile {
	for _, run := range o.Runs(band, band+1) {
		for col := run.Lo; col < run.Hi; col++ {
			dst = append(dst, Tile{Col: col})
		}
	}
	return dst
}

// Transposed returns the [Outline.AppendBand] of the transpose, whose tiles need not be few runs.
// It keeps a segment tree of the columns, in which a node has the bands whose runs cover it.
func (o *Outline) Transposed() func(dst []Tile, band int) []Tile {
	leaves := covering(o.Cols)
	nodes := make([][]Tile, 2*leaves)
	for band := range o.Bands() {
		for _, run := range o.Runs(band, band+1) {
			for lo, hi := leaves+int(run.Lo), leaves+int(run.Hi); lo < hi; lo, hi = (lo+1)/2, hi/2 {
				if lo%2 == 1 {
					nodes[lo] = append(nodes[lo], Tile{Col: int32(band)})
				}
				if hi%2 == 1 {
					nodes[hi-1] = append(nodes[hi-1], Tile{Col: int32(band)})
				}
			}
		}
	}
	return func(dst []Tile, band int) []Tile {
		from := len(dst)
		for node := leaves + band; node > 0; node /= 2 {
			dst = append(dst, nodes[node]...)
		}
		slices.SortFunc(dst[from:], func(a, b Tile) int { return cmp.Compare(a.Col, b.Col) })
		return dst
	}
}
