package hostcsr

import "github.com/edgewise-go/edgewise/internal/errs"

// Transpose returns mᵀ, which for a graph reverses every edge.
func (m *Matrix[T]) Transpose() (*Matrix[T], error) {
	err := m.check("m")
	if err == nil {
		err = checkSize[T](m.cols, m.rows, m.Entries(), m.hasValues())
	}
	if err != nil {
		return nil, errs.In("hostcsr.Transpose", err)
	}
	return m.transpose(), nil
}

func (m *Matrix[T]) transpose() *Matrix[T] {
	next := make([]int32, m.cols)
	forBands(m.cols, m.Entries(), func(lo, hi int) { countBand(next, m.colIdx, lo, hi) })
	t := allocate[T](m.rows, offsets(next), m.hasValues())
	copy(next, t.rowPtr)
	forBands(m.cols, m.Entries(), func(lo, hi int) {
		for i := range m.rows {
			for e, end := m.span(i); e < end; e++ {
				j := m.colIdx[e]
				if !inBand(j, lo, hi) {
					continue
				}
				t.colIdx[next[j]] = int32(i)
				if m.hasValues() {
					t.values[next[j]] = m.values[e]
				}
				next[j]++
			}
		}
	})
	return t
}
