package hostcsr

import (
	"cmp"
	"math"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Add returns a + b, which has values, and an entry wherever a or b has one.
func Add[T Float](a, b *Matrix[T]) (*Matrix[T], error) {
	const call = "hostcsr.Add"
	if err := cmp.Or(a.check("a"), b.check("b")); err != nil {
		return nil, errs.In(call, err)
	}
	if a.rows != b.rows || a.cols != b.cols {
		return nil, errs.In(call, errs.Shape("a is %dx%d, b is %dx%d", a.rows, a.cols, b.rows, b.cols))
	}
	sum, err := union(a, b, true, func(x, y float64) float64 { return x + y })
	return sum, errs.In(call, err)
}

// Symmetrize returns the undirected form of the square matrix m: each entry
// also stands at its mirror position. Where m has both (i, j) and (j, i), both
// get the greater value, so a symmetric matrix stays as it is.
func (m *Matrix[T]) Symmetrize() (*Matrix[T], error) {
	const call = "hostcsr.Symmetrize"
	if err := m.checkSquare(); err != nil {
		return nil, errs.In(call, err)
	}
	s, err := m.symmetrize()
	return s, errs.In(call, err)
}

func (m *Matrix[T]) symmetrize() (*Matrix[T], error) {
	return union(m, m.transpose(), m.hasValues(), func(x, y float64) float64 { return max(x, y) })
}

// AddSelfLoops returns the square matrix m with a 1 at each place of the
// diagonal that has no entry. The entries that are there keep their values.
func (m *Matrix[T]) AddSelfLoops() (*Matrix[T], error) {
	const call = "hostcsr.AddSelfLoops"
	if err := m.checkSquare(); err != nil {
		return nil, errs.In(call, err)
	}
	steps := ids.Range(0, m.rows+1)
	identity := &Matrix[T]{rows: m.rows, cols: m.cols, rowPtr: steps, colIdx: steps[:m.rows]}
	looped, err := union(m, identity, m.hasValues(), func(x, _ float64) float64 { return x })
	return looped, errs.In(call, err)
}

// union returns the matrix with the entries of a and those of b. The value is
// both(x, y) where a has x and b has y.
func union[T Float](a, b *Matrix[T], hasValues bool, both func(x, y float64) float64) (*Matrix[T], error) {
	work := a.Entries() + b.Entries()
	lengths := make([]int32, a.rows)
	forRows(a.rows, work, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			mergeRow(a, b, i, func(int32, int, int) { lengths[i]++ })
		}
	})
	u, err := allocateRows[T](a.cols, lengths, hasValues)
	if err != nil {
		return nil, err
	}
	value := func(inA, inB int) float64 {
		switch {
		case inB == absent:
			return a.value(inA)
		case inA == absent:
			return b.value(inB)
		}
		return both(a.value(inA), b.value(inB))
	}
	forRows(a.rows, work, func(lo, hi int) {
		e := u.rowPtr[lo]
		for i := lo; i < hi; i++ {
			mergeRow(a, b, i, func(j int32, inA, inB int) {
				u.colIdx[e] = j
				if hasValues {
					u.values[e] = num.Round[T](value(inA, inB))
				}
				e++
			})
		}
	})
	return u, nil
}

// absent stands for an entry that a matrix does not have.
const absent = -1

// mergeRow visits in order each column that a or b has in row i, with its entry
// in each.
func mergeRow[T Float](a, b *Matrix[T], i int, visit func(j int32, inA, inB int)) {
	p, endA := a.span(i)
	q, endB := b.span(i)
	for p < endA || q < endB {
		ja, jb := int32(math.MaxInt32), int32(math.MaxInt32)
		if p < endA {
			ja = a.colIdx[p]
		}
		if q < endB {
			jb = b.colIdx[q]
		}
		inA, inB := absent, absent
		if ja <= jb {
			inA, p = p, p+1
		}
		if jb <= ja {
			inB, q = q, q+1
		}
		visit(min(ja, jb), inA, inB)
	}
}
