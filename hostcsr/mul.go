package hostcsr

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/tally"
	"github.com/edgewise-go/edgewise/internal/num"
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
	lengths, err := productLengths(a, b)
	if err != nil {
		return nil, errs.In(call, fmt.Errorf("the product is too large even in part: %w", err))
	}
	p := allocate[T](b.cols, offsets(lengths), true)
	forRows(p.rows, p.Entries(), func(lo, hi int) {
		var row tally.Table
		for i := lo; i < hi; i++ {
			multiplyRow(&row, a, b, i, int(lengths[i]))
			cols := p.columns(i)
			copy(cols, row.Keys)
			slices.Sort(cols)
			for e, end := p.span(i); e < end; e++ {
				p.values[e] = num.Round[T](row.Sum(p.colIdx[e]))
			}
		}
	})
	return p, nil
}

// productLengths counts the entries in each row of a·b. One hub can make the
// product dense, so it gives up as soon as the total must pass a limit.
func productLengths[T Float](a, b *Matrix[T]) ([]int32, error) {
	var total atomic.Int64 // never more than the entries of the product
	check := func() error { return checkSize[T](a.rows, b.cols, int(total.Load()), true) }

	for i := range a.rows {
		least, _ := productBounds(a, b, i)
		total.Add(int64(least))
	}
	lengths := make([]int32, a.rows)
	forRows(a.rows, a.Entries()+int(total.Load()), func(lo, hi int) {
		if check() != nil {
			return
		}
		var row tally.Table
		for i := lo; i < hi; i++ {
			least, most := productBounds(a, b, i)
			multiplyRow(&row, a, b, i, most)
			lengths[i] = int32(len(row.Keys))
			total.Add(int64(len(row.Keys) - least))
		}
	})
	return lengths, check()
}

// productBounds bounds the number of entries in row i of a·b.
func productBounds[T Float](a, b *Matrix[T], i int) (least, most int) {
	for _, k := range a.columns(i) {
		n := len(b.columns(int(k)))
		least, most = max(least, n), most+n
	}
	return least, min(most, b.cols)
}

// multiplyRow sets row to row i of a·b, which has at most n entries.
func multiplyRow[T Float](row *tally.Table, a, b *Matrix[T], i, n int) {
	row.Reset(n)
	for e, end := a.span(i); e < end; e++ {
		x := a.value(e)
		for f, end := b.span(int(a.colIdx[e])); f < end; f++ {
			row.Add(b.colIdx[f], x*b.value(f))
		}
	}
}
