package hostcsr

import (
	"runtime"
	"slices"

	"github.com/edgewise-go/edgewise/internal/parallel"
)

// taskEntries is about as many entries as are worth handing to another thread.
const taskEntries = 1 << 15

// allocate returns a matrix with the given row pointers and room for its entries.
func allocate[T Float](cols int, rowPtr []int32, hasValues bool) *Matrix[T] {
	rows := len(rowPtr) - 1
	m := &Matrix[T]{rows: rows, cols: cols, rowPtr: rowPtr, colIdx: make([]int32, rowPtr[rows])}
	if hasValues {
		m.values = make([]T, rowPtr[rows])
	}
	return m
}

// allocateRows returns a matrix with room for lengths[i] entries in row i, if
// that is within the limits.
func allocateRows[T Float](cols int, lengths []int32, hasValues bool) (*Matrix[T], error) {
	entries := 0
	for _, n := range lengths {
		entries += int(n)
	}
	if err := checkSize[T](len(lengths), cols, entries, hasValues); err != nil {
		return nil, err
	}
	return allocate[T](cols, offsets(lengths), hasValues), nil
}

// offsets returns the running sums of lengths, starting with 0.
func offsets(lengths []int32) []int32 {
	sums := make([]int32, len(lengths)+1)
	for i, n := range lengths {
		sums[i+1] = sums[i] + n
	}
	return sums
}

// forRows calls body, in parallel, on ranges that cover rows which hold about
// the given number of entries together.
func forRows(rows, entries int, body func(lo, hi int)) {
	parallel.For(rows, max(1, rows/(1+(rows+entries)/taskEntries)), body)
}

// forBands is forRows with one range for each thread. It serves scatters, where
// each call reads all of the input and keeps what lands in its own rows: a row
// then has one writer, and gets its entries in the order of the input.
func forBands(rows, entries int, body func(lo, hi int)) {
	bands := min(runtime.GOMAXPROCS(0), 1+entries/taskEntries)
	parallel.For(bands, 1, func(lo, hi int) { body(lo*rows/bands, hi*rows/bands) })
}

// inBand reports whether lo <= i < hi, with one branch for the processor to guess.
func inBand[I Index](i I, lo, hi int) bool { return uint(int(i)-lo) < uint(hi-lo) }

// countBand adds to counts[i] how often each i of a band occurs in indices.
func countBand[I Index](counts []int32, indices []I, lo, hi int) {
	for _, i := range indices {
		if inBand(i, lo, hi) {
			counts[i]++
		}
	}
}

// sortAndSum gives a matrix under construction sorted columns and no duplicates.
func (m *Matrix[T]) sortAndSum() {
	lengths := make([]int32, m.rows)
	forRows(m.rows, m.Entries(), func(lo, hi int) {
		var sorter rowSorter[T]
		for i := lo; i < hi; i++ {
			lengths[i] = int32(sorter.sort(m, i))
		}
	})
	m.shortenRows(lengths)
}

// shortenRows keeps the first lengths[i] entries of row i, and closes the gaps.
func (m *Matrix[T]) shortenRows(lengths []int32) {
	var end int32
	for i, n := range lengths {
		if start := m.rowPtr[i]; start != end {
			m.rowPtr[i] = end
			copy(m.colIdx[end:], m.colIdx[start:start+n])
			if m.hasValues() {
				copy(m.values[end:], m.values[start:start+n])
			}
		}
		end += n
	}
	m.rowPtr[m.rows] = end
	m.colIdx = shorten(m.colIdx, int(end))
	if m.hasValues() {
		m.values = shorten(m.values, int(end))
	}
}

// shorten returns s[:n], in memory of its own if that frees most of s.
func shorten[E any](s []E, n int) []E {
	if n < len(s)/2 {
		return slices.Clone(s[:n])
	}
	return s[:n]
}
