package hostcsr

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// Mul returns a·b, where a is m×k and b is k×n. It has values, and an entry
// wherever an entry of a meets one of b, even if the terms there cancel.
func Mul[T Float](a, b *Matrix[T]) (*Matrix[T], error) {
	const call = "hostcsr.Mul"
	if err := cmp.Or(a.check("a"), b.check("b")); err != nil {
		return nil, errs.In(call, err)
	}
	if a.cols != b.rows {
		return nil, errs.In(call, errs.Shape("a is %dx%d, b is %dx%d", a.rows, a.cols, b.rows, b.cols))
	}
	p := product[T]{a: a, b: b}
	var names []int32
	if b.cols > 4*(a.rows+a.Entries()+b.Entries()) { // Each thread has a place for every column.
		p.b, names = b.withoutEmptyColumns()
	}
	lengths, err := p.lengths(b.cols)
	if err != nil {
		return nil, errs.In(call, fmt.Errorf("the product is too large even in part: %w", err))
	}
	m := allocate[T](b.cols, offsets(lengths), true)
	if p.fill(m); names != nil {
		for e, j := range m.colIdx {
			m.colIdx[e] = names[j]
		}
	}
	return m, nil
}

// withoutEmptyColumns also returns the number in m of each column that is left.
func (m *Matrix[T]) withoutEmptyColumns() (*Matrix[T], []int32) {
	names := slices.Compact(slices.Sorted(slices.Values(m.colIdx)))
	narrow := *m
	narrow.cols, narrow.colIdx = len(names), make([]int32, m.Entries())
	for e, j := range m.colIdx {
		place, _ := slices.BinarySearch(names, j)
		narrow.colIdx[e] = int32(place)
	}
	return &narrow, names
}

// product is a·b by Gustavson's method: a row of it is a sum of rows of b.
type product[T Float] struct {
	a, b  *Matrix[T]
	terms int
}

// eachRange has a few threads call start, and then what that returns on ranges of rows. What
// a thread keeps for each column takes, for all together, no more than a few times the entries.
func (p *product[T]) eachRange(entries int, start func() func(lo, hi int)) {
	rows := p.a.rows
	grain := max(1, rows/(1+(rows+p.terms)/taskEntries))
	threads := min(runtime.GOMAXPROCS(0), num.CeilDiv(rows, grain), 1+4*(entries+p.b.Entries())/max(p.b.cols, 1))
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

// lengths counts the entries in each row. One hub can make the product dense,
// so it gives up as soon as the total must pass a limit.
func (p *product[T]) lengths(cols int) ([]int32, error) {
	a, b := p.a, p.b
	lengths, least := make([]int32, a.rows), 0
	for i := range lengths {
		for _, k := range a.columns(i) {
			n := b.rowPtr[k+1] - b.rowPtr[k]
			lengths[i], p.terms = max(lengths[i], n), p.terms+int(n)
		}
		least += int(lengths[i])
	}
	var more atomic.Int64
	check := func() error { return checkSize[T](a.rows, cols, least+int(more.Load()), true) }
	p.eachRange(least, func() func(lo, hi int) {
		seen := make([]int32, b.cols) // the last row that had each column, from 1
		return func(lo, hi int) {
			if check() != nil {
				return
			}
			added := 0
			for i := lo; i < hi; i++ {
				n := countNew(seen, int32(i+1), a.columns(i), b.rowPtr, b.colIdx)
				lengths[i], added = int32(n), added+n-int(lengths[i])
			}
			more.Add(int64(added))
		}
	})
	return lengths, check()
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

// fill sets the entries of m, which has room for them.
func (p *product[T]) fill(m *Matrix[T]) {
	a, b, factors, values := p.a, p.b, p.a.widen(new([]float64), 0, p.a.Entries()), p.b.widen(new([]float64), 0, p.b.Entries())
	p.eachRange(m.Entries(), func() func(lo, hi int) {
		row := newAccumulator(b.cols)
		var room []float64
		return func(lo, hi int) {
			first, end := int(m.rowPtr[lo]), int(m.rowPtr[hi])
			sums, direct := any(m.values[first:end]).([]float64)
			if !direct {
				room = slices.Grow(room[:0], end-first)
				sums = room[:end-first]
			}
			for i := lo; i < hi; i++ {
				from, to := a.span(i)
				row.add(a.colIdx[from:to], factors[from:to], b.rowPtr, b.colIdx, values)
				from, to = m.span(i)
				row.drain(m.colIdx[from:to], sums[from-first:])
			}
			if !direct {
				num.Store(m.values[first:end], 1, sums)
			}
		}
	})
}
