package hostcsr

import (
	"cmp"
	"fmt"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/gustavson"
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
	p, lengths := gustavson.New(a.structure(), b.structure(), b.cols), make([]int32, a.rows)
	check := func(entries int) error { return checkSize[T](a.rows, b.cols, entries, true) }
	if err := check(p.Count(lengths, func(entries int) bool { return check(entries) == nil })); err != nil {
		return nil, errs.In(call, fmt.Errorf("the product is too large even in part: %w", err))
	}
	m := allocate[T](b.cols, offsets(lengths), true)
	gustavson.Fill(p, m.structure(), m.values, a.widen(new([]float64), 0, a.Entries()), b.widen(new([]float64), 0, b.Entries()))
	return m, nil
}

func (m *Matrix[T]) structure() gustavson.Rows { return gustavson.Rows{Ptr: m.rowPtr, Col: m.colIdx} }
