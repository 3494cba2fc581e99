package hostcsr

import (
	"math/bits"
	"runtime"

	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// bucketBits gives about as many buckets as the cache and the TLB can follow at once.
const bucketBits = 8

// compress makes a matrix of triplets whose size and indices are checked.
//
// Putting each triplet straight in its row would miss the cache every time. So they
// first go to buckets of 2^shift rows, in the matrix's own arrays, with the rest of the
// row in the spare bits of the column; then each bucket is put in order. Both steps
// keep the order of the input, so no sum depends on the number of threads.
func compress[T Float, I Index](c coo.Matrix[T, I]) *Matrix[T] {
	shift := uint(min(max(bits.Len(uint(c.Rows))-bucketBits, 0), 32-bits.Len(uint(c.Cols))))
	buckets, entries := (c.Rows+1<<shift-1)>>shift, c.Entries()

	// Each thread takes one share of the triplets, and has its own stretch of each bucket.
	shares := min(runtime.GOMAXPROCS(0), 1+entries/max(taskEntries, 8*buckets))
	next := make([][]int32, shares)
	forShares(c, shares, func(share int, t coo.Triplets[T, I]) {
		if next[share] == nil {
			next[share] = make([]int32, buckets)
		}
		counts := next[share]
		for _, i := range t.Row {
			counts[i>>shift]++
		}
	})
	starts := make([]int32, buckets+1)
	for b := range buckets {
		end := starts[b]
		for _, counts := range next {
			if counts != nil {
				counts[b], end = end, end+counts[b]
			}
		}
		starts[b+1] = end
	}
	rowPtr := make([]int32, c.Rows+1)
	rowPtr[c.Rows] = int32(entries)
	m := allocate[T](c.Cols, rowPtr, c.HasValues)
	forShares(c, shares, func(share int, t coo.Triplets[T, I]) {
		next, colIdx, values := next[share], m.colIdx, m.values
		for k, i := range t.Row {
			e := next[i>>shift]
			next[i>>shift]++
			colIdx[e] = int32(t.Col[k])<<shift | int32(i)&(1<<shift-1)
			if values != nil {
				values[e] = t.Values[k]
			}
		}
	})
	parallel.For(buckets, max(1, buckets/(4*shares-3)), func(lo, hi int) { m.unpackBuckets(starts, lo, hi, shift) })
	m.sortAndSum()
	return m
}

// forShares calls body, in parallel for each share, on the runs of triplets in it.
func forShares[T Float, I Index](c coo.Matrix[T, I], shares int, body func(share int, t coo.Triplets[T, I])) {
	entries := c.Entries()
	parallel.For(shares, 1, func(share, _ int) {
		first, end := share*entries/shares, (share+1)*entries/shares
		for _, part := range c.Parts {
			if lo, hi := max(first, 0), min(end, len(part.Row)); lo < hi {
				t := coo.Triplets[T, I]{Row: part.Row[lo:hi], Col: part.Col[lo:hi]}
				if c.HasValues {
					t.Values = part.Values[lo:hi]
				}
				body(share, t)
			}
			first, end = first-len(part.Row), end-len(part.Row)
		}
	})
}

// unpackBuckets moves the entries of some buckets to their rows, and sets the row pointers.
func (m *Matrix[T]) unpackBuckets(starts []int32, lo, hi int, shift uint) {
	var keys []int32
	var values []T
	mask := int32(1)<<shift - 1
	for b := lo; b < hi; b++ {
		// The pointers start as the rows' ends, and fall as the rows fill from there.
		rowPtr, end := m.rowPtr[b<<shift:min((b+1)<<shift, m.rows)], starts[b]
		if shift == 0 {
			rowPtr[0] = end
			continue
		}
		keys = append(keys[:0], m.colIdx[starts[b]:starts[b+1]]...)
		if m.hasValues() {
			values = append(values[:0], m.values[starts[b]:starts[b+1]]...)
		}
		for _, key := range keys {
			rowPtr[key&mask]++
		}
		for i, n := range rowPtr {
			end += n
			rowPtr[i] = end
		}
		for k := len(keys) - 1; k >= 0; k-- {
			rowPtr[keys[k]&mask]--
			e := rowPtr[keys[k]&mask]
			m.colIdx[e] = int32(uint32(keys[k]) >> shift)
			if m.hasValues() {
				m.values[e] = values[k]
			}
		}
	}
}
