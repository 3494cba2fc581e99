package cpu

import (
	"sort"

	"github.com/edgewise-go/edgewise/internal/parallel"
)

// longRow is the most entries and rows in a block of work. So only the last row
// of a block can have more entries than this.
const longRow = 1 << 13

// blockSize returns how many entries and rows make a block of work, which is a
// multiple of four to suit simd.Dots. The fixed cost of an entry is about that
// of eight columns.
func blockSize(width int) int { return min(max(pieceWork/(width+8)&^3, 16), longRow) }

// ForRows runs body over ranges [lo, hi) that together hold each row once, on
// several threads. The ranges are not empty, depend only on the arguments, and
// hold about equal work, which is (entries+rows)·width. A row is never cut.
func ForRows(rowPtr []int32, width int, body func(lo, hi int)) {
	rows := len(rowPtr) - 1
	if rows <= 0 {
		return
	}
	before := func(row int) int { return int(rowPtr[row]-rowPtr[0]) + row }
	parallel.For(before(rows), blockSize(width), func(from, to int) {
		lo := sort.Search(rows, func(i int) bool { return before(i) >= from })
		hi := lo + sort.Search(min(rows-lo, to-from), func(i int) bool { return before(lo+i) >= to })
		if lo < hi {
			body(lo, hi)
		}
	})
}
