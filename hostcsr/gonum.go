package hostcsr

import "gonum.org/v1/gonum/mat"

// These methods are gonum's. They have no error to return, so like its own matrices they
// panic with a [mat.Error].
var _ interface {
	mat.Matrix
	mat.NonZeroDoer
	mat.RowNonZeroDoer
	mat.ColNonZeroDoer
} = (*Matrix[float64])(nil)

// DoNonZero calls f for each entry that is not 0, row by row.
func (m *Matrix[T]) DoNonZero(f func(i, j int, v float64)) {
	rows, _ := m.Dims()
	for i := range rows {
		m.DoRowNonZero(i, f)
	}
}

// DoRowNonZero calls f for each entry of row i that is not 0. With it gonum's spatial
// statistics visit only the entries. It panics with [mat.ErrRowAccess] if there is no such row.
func (m *Matrix[T]) DoRowNonZero(i int, f func(i, j int, v float64)) {
	if rows, _ := m.Dims(); i < 0 || i >= rows {
		panic(mat.ErrRowAccess)
	}
	for e, end := m.span(i); e < end; e++ {
		if v := m.value(e); v != 0 {
			f(i, int(m.colIdx[e]), v)
		}
	}
}

// DoColNonZero is like [Matrix.DoRowNonZero] for column j, and panics with [mat.ErrColAccess].
// It searches every row, so for many columns take the rows of [Matrix.Transpose].
func (m *Matrix[T]) DoColNonZero(j int, f func(i, j int, v float64)) {
	rows, cols := m.Dims()
	if j < 0 || j >= cols {
		panic(mat.ErrColAccess)
	}
	for i := range rows {
		if v := m.At(i, j); v != 0 {
			f(i, j, v)
		}
	}
}

// MulVecTo sets dst = m·x, or with transposed mᵀ·x, as the iterative solvers of
// gonum.org/v1/exp/linsolve ask. An empty dst is given the right length, and dst may be x.
// It panics with [mat.ErrShape] if a length does not fit.
func (m *Matrix[T]) MulVecTo(dst *mat.VecDense, transposed bool, x mat.Vector) {
	outs, ins := m.Dims()
	if transposed {
		outs, ins = ins, outs
	}
	if x.Len() != ins || !dst.IsEmpty() && dst.Len() != outs {
		panic(mat.ErrShape)
	}
	if outs == 0 { // Gonum has no other vector without elements.
		return
	}
	in, out := mat.NewVecDense(max(ins, 1), nil), make([]float64, outs)
	if ins > 0 {
		in.CopyVec(x)
	}
	m.mulVec(out, transposed, in.RawVector().Data)
	if dst.IsEmpty() {
		dst.ReuseAsVec(outs)
	}
	dst.CopyVec(mat.NewVecDense(outs, out))
}

// mulVec sets y, which holds zeros, to the product.
func (m *Matrix[T]) mulVec(y []float64, transposed bool, x []float64) {
	each := func(lo, hi int) {
		var room []float64
		for ; lo < hi; lo += rowsAtOnce {
			end := min(lo+rowsAtOnce, hi)
			first := int(m.rowPtr[lo])
			values := m.widen(&room, first, int(m.rowPtr[end]))
			for i := lo; i < end; i++ {
				row := values[int(m.rowPtr[i])-first:]
				if transposed {
					for e, j := range m.columns(i) {
						y[j] += row[e] * x[i]
					}
					continue
				}
				sum := 0.0
				for e, j := range m.columns(i) {
					sum += row[e] * x[j]
				}
				y[i] = sum
			}
		}
	}
	if transposed {
		each(0, m.rows)
	} else {
		forRows(m.rows, m.Entries(), each)
	}
}

// rowsAtOnce are widened together, which costs less than each alone and still stays in the cache.
const rowsAtOnce = 64
