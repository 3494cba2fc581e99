// Package tiling stores a boolean matrix by square tiles, in Go memory. Only the
// tiles that hold an entry are listed, and equal ones share their bits, so the
// size of a structured mask follows its number of tiles and not of entries.
package tiling

import (
	"math/bits"
	"slices"
)

// Side is the rows and the columns of a tile. A band is Side rows of the matrix.
//
//cuda:shared
const Side = 32

// Shape is the entries of a tile: bit j of word i is row i, column j.
type Shape [Side]uint32

// Entries returns the number of set bits.
func (s *Shape) Entries() (n int) {
	for _, word := range s {
		n += bits.OnesCount32(word)
	}
	return n
}

// Transposed returns s with its rows as columns.
func (s *Shape) Transposed() (t Shape) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			t[bits.TrailingZeros32(word)] |= 1 << i
		}
	}
	return t
}

// ones returns the word that has those of the bits from lo up to hi that exist.
func ones(lo, hi int) uint32 {
	const all = ^uint32(0)
	return all << max(lo, 0) &^ (all << max(hi, 0))
}

// Every Tiles has these two shapes first. No listed tile is Empty.
//
//cuda:shared
const (
	Empty = iota
	Full
)

// Tile is a tile of a band.
//
//cuda:shared
type Tile struct {
	Col   int32 // its first column, over Side
	Shape int32 // its place in Shapes
}

// Tiles is an immutable boolean matrix. No bit lies past its rows or columns.
type Tiles struct {
	Rows, Cols int
	Entries    int64
	// Band b has List[BandPtr[b]:BandPtr[b+1]], in the order of their columns.
	BandPtr []int32
	List    []Tile
	Shapes  []Shape // no two are equal
}

// Bands returns the number of bands.
func (t *Tiles) Bands() int { return len(t.BandPtr) - 1 }

// Band returns the tiles of band b.
func (t *Tiles) Band(b int) []Tile { return t.List[t.BandPtr[b]:t.BandPtr[b+1]] }

// AppendRow appends the columns of a row's entries to dst, in order.
func (t *Tiles) AppendRow(dst []int32, row int) []int32 {
	for _, tile := range t.Band(row / Side) {
		for word := t.Shapes[tile.Shape][row%Side]; word != 0; word &= word - 1 {
			dst = append(dst, tile.Col*Side+int32(bits.TrailingZeros32(word)))
		}
	}
	return dst
}

// RowPointers fills dst, of t.Rows+1 elements, with the number of entries before
// each row. I must hold t.Entries.
func RowPointers[I int32 | int64](dst []I, t *Tiles) {
	dst[0] = 0
	for b := range t.Bands() {
		var lengths [Side]I
		var full I
		for _, tile := range t.Band(b) {
			if tile.Shape == Full {
				full += Side
				continue
			}
			for i, word := range &t.Shapes[tile.Shape] {
				lengths[i] += I(bits.OnesCount32(word))
			}
		}
		for row := b * Side; row < min((b+1)*Side, t.Rows); row++ {
			dst[row+1] = dst[row] + full + lengths[row%Side]
		}
	}
}

// Transpose returns the transposed matrix. Each shape keeps its place.
func (t *Tiles) Transpose() *Tiles {
	u := &Tiles{
		Rows: t.Cols, Cols: t.Rows, Entries: t.Entries,
		BandPtr: make([]int32, covering(t.Cols)+1), List: make([]Tile, len(t.List)), Shapes: make([]Shape, len(t.Shapes)),
	}
	for i := range t.Shapes {
		u.Shapes[i] = t.Shapes[i].Transposed()
	}
	for _, tile := range t.List {
		u.BandPtr[tile.Col+1]++
	}
	for b := range u.Bands() {
		u.BandPtr[b+1] += u.BandPtr[b]
	}
	next := slices.Clone(u.BandPtr)
	for b := range t.Bands() {
		for _, tile := range t.Band(b) {
			u.List[next[tile.Col]] = Tile{int32(b), tile.Shape}
			next[tile.Col]++
		}
	}
	return u
}

// covering returns how many tiles cover n rows or columns.
func covering(n int) int { return (n + Side - 1) / Side }
