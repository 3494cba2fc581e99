// Package tiling stores a boolean matrix by square tiles, in Go memory. Only the
// tiles that hold an entry are listed, and equal ones share their bits, so the
// size of a structured mask follows its outline and not its entries.
package tiling

// Side is the rows and the columns of a tile. A band is Side rows of the matrix.
const Side = 32

// Shape is the entries of a tile: bit j of word i is row i, column j.
type Shape [Side]uint32

// Every Tiles has these two shapes first. No listed tile is Empty.
const (
	Empty = iota
	Full
)

// Tile is a tile of a band.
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
