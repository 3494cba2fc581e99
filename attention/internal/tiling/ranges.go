package tiling

import (
	"math/bits"
	"slices"
)

// Choice is how the rows of a matrix choose blocks of columns. The zero value chooses all.
type Choice struct {
	Group int // consecutive rows share a list
	Size  int // the columns of a block
	Count int // the places of a list
}

// Chooses tells a choice from the zero value.
func (c Choice) Chooses() bool { return c.Group > 0 }

// Fills tells whether the entries can be expected to be at least one in so many pairs of their tiles.
func (c Choice) Fills(oneIn int) bool {
	return !c.Chooses() || min(c.Group, Side)*min(c.Size, Side)*oneIn >= Side*Side
}

// Ranges is matrices of Rows by Cols, one below another. Row i has the columns from Bounds[2i] up
// to Bounds[2i+1], and with a choice only those in the blocks of its list, which rise.
type Ranges struct {
	Rows, Cols    int
	Bounds, Lists []int32
	Choice
}

// eachRun calls f with the runs of a row's entries among the columns from lo up to hi, in order.
func (r *Ranges) eachRun(row, lo, hi int, f func(lo, hi int)) {
	switch lo, hi = max(lo, int(r.Bounds[2*row])), min(hi, int(r.Bounds[2*row+1])); {
	case lo >= hi:
	case !r.Chooses():
		f(lo, hi)
	default:
		groups := (r.Rows + r.Group - 1) / r.Group
		list := r.Lists[(row/r.Rows*groups+row%r.Rows/r.Group)*r.Count:][:r.Count]
		for i, _ := slices.BinarySearch(list, int32(lo/r.Size)); i < len(list) && int(list[i])*r.Size < hi; i++ {
			f(max(lo, int(list[i])*r.Size), min(hi, (int(list[i])+1)*r.Size))
		}
	}
}

func (r *Ranges) rowsOf(band int) int { return min(Side, len(r.Bounds)/2-band*Side) }

// Shape returns the entries of a tile.
func (r *Ranges) Shape(band, col int) (s Shape) {
	left := col * Side
	for i := range r.rowsOf(band) {
		r.eachRun(band*Side+i, left, left+Side, func(lo, hi int) { s[i] |= ones(lo-left, hi-left) })
	}
	return s
}

func (r *Ranges) spans(dst []span, band int, within span) []span {
	from := len(dst)
	for i := range r.rowsOf(band) {
		r.eachRun(band*Side+i, 0, r.Cols, func(lo, hi int) { dst = within.addColumns(dst, lo, hi, 0, 0) })
	}
	return merge(dst, from, within)
}

func (r *Ranges) keep(s *Shape, band, col int) {
	for i, word := range r.Shape(band, col) {
		s[i] &= word
	}
}

func (*Ranges) cost() cost { return manySpans }

// Bounds returns where each row's entries begin and end, if every row has at most one run of them.
func (t *Tiles) Bounds() (bounds []int32, ok bool) {
	before, bounds := make([]int64, t.Rows+1), make([]int32, 2*t.Rows)
	RowPointers(before, t)
	for row := range t.Rows {
		entries := int32(before[row+1] - before[row])
		if entries == 0 {
			continue
		}
		band, word := t.Band(row/Side), func(tile Tile) uint32 { return t.Shapes[tile.Shape][row%Side] }
		first, last := 0, len(band)-1
		for word(band[first]) == 0 {
			first++
		}
		for word(band[last]) == 0 {
			last--
		}
		lo, hi := band[first].Col*Side+int32(bits.TrailingZeros32(word(band[first]))), band[last].Col*Side+int32(bits.Len32(word(band[last])))
		if hi-lo != entries {
			return nil, false
		}
		bounds[2*row], bounds[2*row+1] = lo, hi
	}
	return bounds, true
}
