package hostcsr

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
)

// NormalizeRows returns D⁻¹·m, where D holds the sums of the rows. The entries
// of a row whose sum is 0 become 0.
func (m *Matrix[T]) NormalizeRows() (*Matrix[T], error) {
	const call = "hostcsr.NormalizeRows"
	if err := m.check("m"); err != nil {
		return nil, errs.In(call, err)
	}
	degrees := m.rowSums()
	n, err := m.divide(func(i, _ int) float64 { return degrees[i] })
	return n, errs.In(call, err)
}

// NormalizeSymmetric returns D^(−½)·m·D^(−½), where D holds the sums of the rows
// of the square matrix m. After [Matrix.AddSelfLoops] that is the propagation
// matrix of a GCN. The entries in the row and the column of a node of degree 0
// become 0. A negative degree is an error that names the node.
func (m *Matrix[T]) NormalizeSymmetric() (*Matrix[T], error) {
	const call = "hostcsr.NormalizeSymmetric"
	if err := m.checkSquare(); err != nil {
		return nil, errs.In(call, err)
	}
	roots := m.rowSums()
	for node, degree := range roots {
		if degree < 0 {
			return nil, errs.In(call, errs.Argument("node %d has the negative degree %g", node, degree))
		}
		roots[node] = math.Sqrt(degree)
	}
	n, err := m.divide(func(i, j int) float64 { return roots[i] * roots[j] })
	return n, errs.In(call, err)
}

func (m *Matrix[T]) rowSums() []float64 {
	sums := make([]float64, m.rows)
	forRows(m.rows, m.Entries(), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			for e, end := m.span(i); e < end; e++ {
				sums[i] += m.value(e)
			}
		}
	})
	return sums
}

// divide returns m with the entry at (i, j) divided by divisor(i, j), or 0 where
// that is 0. The result shares the indices of m.
func (m *Matrix[T]) divide(divisor func(i, j int) float64) (*Matrix[T], error) {
	if err := checkSize[T](m.rows, m.cols, m.Entries(), true); err != nil {
		return nil, err
	}
	q := *m
	q.values = make([]T, m.Entries())
	forRows(m.rows, m.Entries(), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			for e, end := m.span(i); e < end; e++ {
				if d := divisor(i, int(m.colIdx[e])); d != 0 {
					q.values[e] = num.Round[T](m.value(e) / d)
				}
			}
		}
	})
	return &q, nil
}
