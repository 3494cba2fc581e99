package tiling

import (
	"math/bits"
	"slices"
)

// Diagonals is the entries whose column less their row is First, First+Step, and
// so on up to Last. Step is positive, and none of the three is near overflow.
type Diagonals struct{ First, Last, Step int }

// wideStep is the step past which whole tiles fit between two diagonals.
const wideStep = 2 * Side

// from returns the first diagonal that is at least lo. It may be past Last.
func (d Diagonals) from(lo int) int {
	return d.First + (max(lo-d.First, 0)+d.Step-1)/d.Step*d.Step
}

func (d Diagonals) spans(dst []span, band int, within span) []span {
	top := band * Side
	switch {
	case d.Step == 1:
		return within.addColumns(dst, top+d.First, top+d.Last+Side, top+d.First+Side-1, top+d.Last+1)
	case d.Step <= wideStep:
		return within.addColumns(dst, top+d.First, top+d.Last+Side, 0, 0)
	}
	last := min(d.Last, within.hi*Side-top)
	for at := d.from((within.lo-1)*Side - top); at <= last; at += d.Step {
		dst = within.addColumns(dst, top+at, top+at+Side, 0, 0)
	}
	return dst
}

func (d Diagonals) keep(s *Shape, band, col int) {
	// Bit j of crossing is diagonal corner+j, and corner meets the tile's bottom left.
	corner := (col-band)*Side - (Side - 1)
	crossing := uint64(1) << (d.from(corner) - corner)
	for step := d.Step; step < 64; step *= 2 {
		crossing |= crossing << step
	}
	crossing &^= ^uint64(0) << max(d.Last-corner+1, 0)
	for i := range s {
		s[i] &= uint32(crossing >> (Side - 1 - i))
	}
}

func (d Diagonals) cost() cost {
	if d.Step > wideStep {
		return manySpans
	}
	return fewSpans
}

// Crosses is the columns At, which are sorted, and the rows that are among them
// once Shift is added.
type Crosses struct {
	At    []int
	Shift int
}

// word returns which of the Side places from lo on are in At.
func (c Crosses) word(lo int) (word uint32) {
	for i, _ := slices.BinarySearch(c.At, lo); i < len(c.At) && c.At[i]-Side < lo; i++ {
		word |= 1 << (c.At[i] - lo)
	}
	return word
}

func (c Crosses) spans(dst []span, band int, within span) []span {
	if c.word(band*Side+c.Shift) != 0 {
		return within.add(dst, within.lo, within.hi, false)
	}
	for i, _ := slices.BinarySearch(c.At, within.lo*Side); i < len(c.At) && within.lo < within.hi; i++ {
		col := c.At[i] / Side
		dst = within.add(dst, col, col+1, false)
		within.lo = col + 1
	}
	return dst
}

func (c Crosses) keep(s *Shape, band, col int) {
	rows, cols := c.word(band*Side+c.Shift), c.word(col*Side)
	for i := range s {
		if rows>>i&1 == 0 {
			s[i] &= cols
		}
	}
}

func (Crosses) cost() cost { return manySpans }

// Squares is the entries whose column, and whose row plus Shift, lie between the
// same two neighbours in Edges. Those ascend, and every row has such a pair.
type Squares struct {
	Edges []int
	Shift int
}

// square returns the place in Edges where a row's square ends. The rows that pad
// the last band count to the last square.
func (q Squares) square(row int) int {
	i, _ := slices.BinarySearch(q.Edges, row+q.Shift+1)
	return min(i, len(q.Edges)-1)
}

func (q Squares) spans(dst []span, band int, within span) []span {
	first, last := q.square(band*Side), q.square(band*Side+Side-1)
	return within.addColumns(dst, q.Edges[first-1], q.Edges[last], q.Edges[last-1], q.Edges[first])
}

func (q Squares) keep(s *Shape, band, col int) {
	end := q.square(band * Side)
	for i := range s {
		for end < len(q.Edges)-1 && q.Edges[end] <= band*Side+i+q.Shift {
			end++
		}
		s[i] &= ones(q.Edges[end-1]-col*Side, q.Edges[end]-col*Side)
	}
}

func (Squares) cost() cost { return fewSpans }

// Blocks is a compressed sparse row matrix, with sorted columns, whose entries
// each stand for a block of Height by Width. Its first Shift rows of entries are
// cut off.
type Blocks struct {
	RowPtr, ColIdx       []int32
	Height, Width, Shift int
}

// each calls f with the blocks that touch some tiles of a band: the rows that they
// take of the band, and their columns. Neighbours in a row come as one.
func (b Blocks) each(band int, tiles span, f func(top, bottom, left, right int)) {
	origin := band*Side + b.Shift
	first, last := int32(tiles.lo*Side/b.Width), (tiles.hi*Side-1)/b.Width
	for row := origin / b.Height; row < len(b.RowPtr)-1 && row*b.Height < origin+Side; row++ {
		top := row*b.Height - origin
		cols := b.ColIdx[b.RowPtr[row]:b.RowPtr[row+1]]
		for i, _ := slices.BinarySearch(cols, first); i < len(cols) && int(cols[i]) <= last; i++ {
			left := int(cols[i])
			for i+1 < len(cols) && cols[i+1] == cols[i]+1 && int(cols[i]) < last {
				i++
			}
			f(max(top, 0), min(top+b.Height, Side), left*b.Width, (int(cols[i])+1)*b.Width)
		}
	}
}

func (b Blocks) spans(dst []span, band int, within span) []span {
	from := len(dst)
	b.each(band, within, func(top, bottom, left, right int) {
		switch n := len(dst); {
		case bottom-top == Side:
			dst = within.addColumns(dst, left, right, left, right)
		case n == from || left < dst[n-1].lo*Side || right > dst[n-1].hi*Side:
			dst = within.addColumns(dst, left, right, 0, 0)
		}
	})
	return merge(dst, from, within)
}

func (b Blocks) keep(s *Shape, band, col int) {
	var has Shape
	b.each(band, span{lo: col, hi: col + 1}, func(top, bottom, left, right int) {
		for i := top; i < bottom; i++ {
			has[i] |= ones(left-col*Side, right-col*Side)
		}
	})
	for i := range s {
		s[i] &= has[i]
	}
}

func (Blocks) cost() cost { return manySpans }

// Predicate is the entries for which it returns true. It is asked once about
// each entry that the other parts of a set leave open.
type Predicate func(row, col int) bool

func (Predicate) spans(dst []span, _ int, within span) []span {
	return within.add(dst, within.lo, within.hi, false)
}

func (p Predicate) keep(s *Shape, band, col int) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if j := bits.TrailingZeros32(word); !p(band*Side+i, col*Side+j) {
				s[i] &^= 1 << j
			}
		}
	}
}

func (Predicate) cost() cost { return eachEntry }
