// Package gustavson multiplies sparse matrices in Go memory by Gustavson's method: a row of a·b
// is a sum of rows of b. It sums in float64, in the order of a's columns.
package gustavson

import (
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// taskTerms is about as many terms as are worth handing to another thread.
const taskTerms = 1 << 15

// Rows is a CSR structure, with sorted columns. Col may go on past the entries.
type Rows struct{ Ptr, Col []int32 }

func (r Rows) count() int            { return len(r.Ptr) - 1 }
func (r Rows) entries() int          { return int(r.Ptr[r.count()]) }
func (r Rows) columns(i int) []int32 { return r.Col[r.Ptr[i]:r.Ptr[i+1]] }

// Product is a·b, for any values on the two structures.
type Product struct {
	a, b  Rows
	cols  int
	terms int
	// names, if not nil, tells that b has lost its empty columns, and has the number of each that is left.
	names []int32
}

// New returns the product of a and b, which has so many columns.
func New(a, b Rows, cols int) *Product {
	p := &Product{a: a, b: b, cols: cols}
	for _, k := range a.Col[:a.entries()] {
		p.terms += int(b.Ptr[k+1] - b.Ptr[k])
	}
	if cols > 4*(a.count()+a.entries()+b.entries()) { // Each thread has a place for every column.
		p.names = append([]int32{}, b.Col[:b.entries()]...)
		slices.Sort(p.names)
		p.names = slices.Compact(p.names)
		p.cols, p.b.Col = len(p.names), make([]int32, b.entries())
		for e := range p.b.Col {
			place, _ := slices.BinarySearch(p.names, b.Col[e])
			p.b.Col[e] = int32(place)
		}
	}
	return p
}

// eachRange has a few threads call start, and then what that returns on ranges of rows. What
// a thread keeps for each column takes, for all together, no more than a few times the entries.
func (p *Product) eachRange(entries int, start func() func(lo, hi int)) {
	rows := p.a.count()
	grain := max(1, rows/(1+(rows+p.terms)/taskTerms))
	threads := min(runtime.GOMAXPROCS(0), num.CeilDiv(rows, grain), 1+4*(entries+p.b.entries())/max(p.cols, 1))
	var taken atomic.Int64
	parallel.For(threads, 1, func(int, int) {
		body := start()
		for {
			lo := int(taken.Add(int64(grain))) - grain
			if lo >= rows {
				return
			}
			body(lo, min(lo+grain, rows))
		}
	})
}

// Count sets the number of entries in each row, and returns their total. One hub can make the
// product dense, so it gives up at a total that does not fit. All its numbers are then lower bounds.
func (p *Product) Count(lengths []int32, fits func(entries int) bool) int {
	a, b, least := p.a, p.b, 0
	for i := range a.count() {
		var longest int32
		for _, k := range a.columns(i) {
			longest = max(longest, b.Ptr[k+1]-b.Ptr[k])
		}
		lengths[i], least = longest, least+int(longest)
	}
	var more atomic.Int64
	p.eachRange(least, func() func(lo, hi int) {
		seen := make([]int32, p.cols) // the last row that had each column, from 1
		return func(lo, hi int) {
			if !fits(least + int(more.Load())) {
				return
			}
			added := 0
			for i := lo; i < hi; i++ {
				n := countNew(seen, int32(i+1), a.columns(i), b.Ptr, b.Col)
				lengths[i], added = int32(n), added+n-int(lengths[i])
			}
			more.Add(int64(added))
		}
	})
	return least + int(more.Load())
}

// countNew marks the columns of some rows of a matrix, and returns how many had another mark.
func countNew(seen []int32, mark int32, rows, rowPtr, colIdx []int32) (n int) {
	for _, k := range rows {
		for _, j := range colIdx[rowPtr[k]:rowPtr[k+1]] {
			if seen[j] != mark {
				n++
			}
			seen[j] = mark
		}
	}
	return n
}

// Fill sets the columns of c, whose rows have the lengths of [Product.Count]. Unless z is nil
// it sets that to the values, where a has the values x, and b has y.
func Fill[T num.Float](p *Product, c Rows, z []T, x, y []float64) {
	a, b := p.a, p.b
	p.eachRange(c.entries(), func() func(lo, hi int) {
		row := newAccumulator(p.cols)
		var room []float64
		return func(lo, hi int) {
			first, end := int(c.Ptr[lo]), int(c.Ptr[hi])
			sums, direct := any(z).([]float64)
			if direct = direct && z != nil; direct {
				sums = sums[first:end]
			} else {
				room = slices.Grow(room[:0], end-first)
				sums = room[:end-first]
			}
			for i := lo; i < hi; i++ {
				if z == nil {
					row.mark(a.columns(i), b.Ptr, b.Col)
				} else {
					row.add(a.columns(i), x[a.Ptr[i]:], b.Ptr, b.Col, y)
				}
				row.drain(c.columns(i), sums[int(c.Ptr[i])-first:])
			}
			if z != nil && !direct {
				num.Store(z[first:end], 1, sums)
			}
			for e := first; p.names != nil && e < end; e++ {
				c.Col[e] = p.names[c.Col[e]]
			}
		}
	})
}

// Masked sets z to the product at the entries of any c, where a has the values x, and b has y.
// An entry of a costs by the shorter of its rows in b and in c.
func (p *Product) Masked(c Rows, z, x, y []float64) {
	const muchLonger = 16
	a, b := p.a, p.b
	p.eachRange(c.entries(), func() func(lo, hi int) {
		// Only the sums of the row's own columns mean anything. The last is for those that b lacks.
		sums := make([]float64, p.cols+1)
		var renamed []int32
		return func(lo, hi int) {
			for i := lo; i < hi; i++ {
				wanted := c.columns(i)
				if p.names != nil {
					renamed = p.rename(renamed[:0], wanted)
					wanted = renamed
				}
				for _, j := range wanted {
					sums[j] = 0
				}
				for e, k := range a.columns(i) {
					factor, cols, values := x[int(a.Ptr[i])+e], b.columns(int(k)), y[b.Ptr[k]:]
					if len(cols) <= muchLonger*len(wanted) {
						for t, j := range cols {
							sums[j] += float64(factor * values[t])
						}
						continue
					}
					for _, j := range wanted {
						if t, found := slices.BinarySearch(cols, j); found {
							sums[j] += float64(factor * values[t])
						}
					}
				}
				for e, j := range wanted {
					z[int(c.Ptr[i])+e] = sums[j]
				}
			}
		}
	})
}

// rename appends the place of each column among p's names, or p.cols if it has none.
func (p *Product) rename(places, cols []int32) []int32 {
	for _, j := range cols {
		place, found := slices.BinarySearch(p.names, j)
		if !found {
			place = p.cols
		}
		places = append(places, int32(place))
	}
	return places
}
