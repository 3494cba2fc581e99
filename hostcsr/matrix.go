package hostcsr

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Float is a type that a matrix can hold.
type Float interface {
	float32 | float64 | half.Float16 | half.BFloat16
}

// Index is a type that indices can be given in. A matrix stores them as int32.
type Index interface{ int | int32 | int64 }

// Matrix is an immutable sparse matrix in compressed sparse row form. Make one
// with [New], [FromCOO] or [ReadFile]; the zero value is not a matrix.
type Matrix[T Float] struct {
	rows, cols int
	rowPtr     []int32
	colIdx     []int32
	values     []T // nil if every entry is 1
}

// Dims returns the number of rows and of columns.
func (m *Matrix[T]) Dims() (rows, cols int) {
	if m == nil {
		return 0, 0
	}
	return m.rows, m.cols
}

// Entries returns the number of stored entries.
func (m *Matrix[T]) Entries() int {
	if m == nil {
		return 0
	}
	return len(m.colIdx)
}

// At returns the value at row i and column j: 0 where there is no entry, and
// NaN outside the matrix.
func (m *Matrix[T]) At(i, j int) float64 {
	if rows, cols := m.Dims(); i < 0 || i >= rows || j < 0 || j >= cols {
		return math.NaN()
	}
	if e, ok := m.find(i, int32(j)); ok {
		return m.value(e)
	}
	return 0
}

// T returns a transposed view of m, which makes m a [mat.Matrix]. For a
// transposed Matrix use [Matrix.Transpose].
func (m *Matrix[T]) T() mat.Matrix { return mat.Transpose{Matrix: m} }

// Raw returns the arrays of m, which are shared and must not be changed. Row i
// has the entries from rowPtr[i] up to rowPtr[i+1]. A matrix without values
// gives nil values; a nil or zero Matrix gives a nil rowPtr too.
func (m *Matrix[T]) Raw() (rowPtr, colIdx []int32, values []T) {
	if m == nil {
		return nil, nil, nil
	}
	return slices.Clip(m.rowPtr), slices.Clip(m.colIdx), slices.Clip(m.values)
}

func (m *Matrix[T]) hasValues() bool { return m.values != nil }

// span returns the range of the entries of row i.
func (m *Matrix[T]) span(i int) (lo, hi int) { return int(m.rowPtr[i]), int(m.rowPtr[i+1]) }

// columns returns the columns of the entries of row i.
func (m *Matrix[T]) columns(i int) []int32 { return m.colIdx[m.rowPtr[i]:m.rowPtr[i+1]] }

// find returns the entry at row i and column j, if there is one.
func (m *Matrix[T]) find(i int, j int32) (entry int, ok bool) {
	k, ok := slices.BinarySearch(m.columns(i), j)
	return int(m.rowPtr[i]) + k, ok
}

func (m *Matrix[T]) value(entry int) float64 {
	if !m.hasValues() {
		return 1
	}
	return num.Widen(m.values[entry])
}

// widen returns the values of a range of entries for reading, in room unless they are float64.
func (m *Matrix[T]) widen(room *[]float64, lo, hi int) []float64 {
	if wide, ok := any(m.values).([]float64); ok && m.hasValues() {
		return wide[lo:hi]
	}
	*room = slices.Grow((*room)[:0], hi-lo)[:hi-lo]
	if m.hasValues() {
		num.Load(*room, m.values[lo:], 1)
	} else {
		num.Load(*room, []float64{1}, 0)
	}
	return *room
}
