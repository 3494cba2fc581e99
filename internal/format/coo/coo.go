// Package coo has the forms in which file readers hand a matrix to package
// hostcsr, and holds the size checks that they share.
package coo

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/num"
)

// MaxCount bounds the rows, the columns and the entries of a matrix.
const MaxCount = math.MaxInt32

// LargeGraph is the entries, with a loop for each node, past which a graph is not made a matrix.
// Tests lower it.
var LargeGraph int64 = MaxCount

// Index is a type that indices come in.
type Index interface{ int | int32 | int64 }

// Triplets is a run of entries (Row[k], Col[k], Values[k]), in any order.
type Triplets[T num.Float, I Index] struct {
	Row, Col []I
	Values   []T
}

// Matrix is a list of entries whose indices are in range. It comes in parts so
// that a reader can grow it without copying.
type Matrix[T num.Float, I Index] struct {
	Rows, Cols int
	HasValues  bool
	Parts      []Triplets[T, I]
}

// Size describes a matrix that is yet to be made.
type Size struct {
	Rows, Cols, Entries int64

	// EntryBytes is the memory that making it takes for each entry.
	EntryBytes int
}

// Check refuses a size that is negative, is past [MaxCount], or needs more than
// limit bytes. A limit of 0 stands for the default.
func (s Size) Check(limit int64) error {
	// A row has a pointer, and a cursor or a length while it is being filled.
	const rowBytes = 8
	switch {
	case min(s.Rows, s.Cols) < 0:
		return errs.Argument("the size %dx%d is negative", s.Rows, s.Cols)
	case max(s.Rows, s.Cols) > MaxCount:
		return errs.Argument("the size %dx%d is past the limit of %d rows and columns", s.Rows, s.Cols, MaxCount)
	case s.Entries > MaxCount:
		return errs.Argument("%d entries are past the limit of %d", s.Entries, MaxCount)
	}
	return memlimit.Check(s.Rows*rowBytes+s.Entries*int64(s.EntryBytes), limit,
		"a %dx%d matrix with %d entries", s.Rows, s.Cols, s.Entries)
}
