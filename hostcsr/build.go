package hostcsr

import (
	"runtime"
	"slices"

	"github.com/edgewise-go/edgewise/internal/coo"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// taskEntries is about as many entries as are worth handing to another thread.
const taskEntries = 1 << 15

// batch is how many indices a band picks its own from at a time.
const batch = 1 << 10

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

// pickBand returns, in picked, the places in indices of those that are in a band.
// It has no branch that depends on them: in random order every other one would be
// guessed wrong, and the cache misses of what follows would come one at a time.
func pickBand[I Index](picked *[batch]int32, indices []I, lo, hi int) []int32 {
	n := 0
	for k, i := range indices {
		picked[n] = int32(k)
		n += int(uint64((int(i)-hi)&^(int(i)-lo)) >> 63)
	}
	return picked[:n]
}

// countBand adds to counts[i] how often each i of a band occurs in indices.
func countBand[I Index](counts []int32, indices []I, lo, hi int) {
	var picked [batch]int32
	for some := range slices.Chunk(indices, batch) {
		for _, k := range pickBand(&picked, some, lo, hi) {
			counts[some[k]]++
		}
	}
}

// scatterBand puts the triplets of a band of rows in m, each at next[i] of its row i.
func scatterBand[T Float, I Index](m *Matrix[T], next []int32, t coo.Triplets[T, I], lo, hi int) {
	var picked, places [batch]int32
	for first := 0; first < len(t.Row); first += batch {
		some := pickBand(&picked, t.Row[first:min(first+batch, len(t.Row))], lo, hi)
		for n, k := range some {
			i := t.Row[first+int(k)]
			places[n] = next[i]
			next[i]++
		}
		for n, k := range some {
			m.colIdx[places[n]] = int32(t.Col[first+int(k)])
		}
		if m.hasValues() {
			for n, k := range some {
				m.values[places[n]] = t.Values[first+int(k)]
			}
		}
	}
}

// compress makes a matrix of triplets whose size and indices are checked.
func compress[T Float, I Index](c coo.Matrix[T, I]) *Matrix[T] {
	entries := c.Entries()
	next := make([]int32, c.Rows)
	forBands(c.Rows, entries, func(lo, hi int) {
		for _, part := range c.Parts {
			countBand(next, part.Row, lo, hi)
		}
	})
	m := allocate[T](c.Cols, offsets(next), c.HasValues)
	copy(next, m.rowPtr)
	forBands(c.Rows, entries, func(lo, hi int) {
		for _, part := range c.Parts {
			scatterBand(m, next, part, lo, hi)
		}
	})
	m.sortAndSum()
	return m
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
