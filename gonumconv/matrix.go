package gonumconv

import (
	"github.com/james-bowman/sparse"
	"github.com/james-bowman/sparse/blas"
	"gonum.org/v1/gonum/mat"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/num"
)

// wide is the form that every matrix passes through.
type wide = *hostcsr.Matrix[float64]

// FromMatrix returns m as a CSR matrix. Of a sparse m (CSR, CSC, COO, DOK, DIA, a
// hostcsr.Matrix, or the transpose of one) it takes the stored entries, zeros
// included, and visits nothing else. Of any other it takes the elements that are not 0.
func FromMatrix[T hostcsr.Float](m mat.Matrix) (*hostcsr.Matrix[T], error) {
	return guarded("gonumconv.FromMatrix", "m", func() (*hostcsr.Matrix[T], error) {
		w, err := read(m)
		if err != nil {
			return nil, err
		}
		return retype[T](w)
	})
}

func read(m mat.Matrix) (wide, error) {
	switch m := m.(type) {
	case mat.Untransposer:
		return transposed(read(m.Untranspose()))
	case *sparse.CSR:
		return readCompressed(m.RawMatrix())
	case *sparse.CSC:
		w, err := transposed(readCompressed(m.RawMatrix()))
		return w, errs.In("the CSC matrix, read as its transpose", err)
	case *hostcsr.Matrix[float64]:
		return m, nil
	case *hostcsr.Matrix[float32]:
		return retype[float64](m)
	case *hostcsr.Matrix[half.Float16]:
		return retype[float64](m)
	case *hostcsr.Matrix[half.BFloat16]:
		return retype[float64](m)
	}
	var i, j []int
	values := []float64{}
	visit(m, func(row, col int, v float64) { i, j, values = append(i, row), append(j, col), append(values, v) })
	rows, cols := m.Dims()
	return hostcsr.FromCOO(rows, cols, i, j, values)
}

// visit yields the raw entries of m. COO's own conversions leave some duplicates.
func visit(m mat.Matrix, yield func(i, j int, v float64)) {
	if m, ok := m.(mat.NonZeroDoer); ok {
		m.DoNonZero(yield)
		return
	}
	rows, cols := m.Dims()
	_, diagonal := m.(mat.Diagonal)
	for i := range rows {
		lo, hi := 0, cols
		if diagonal {
			lo, hi = i, i+1
		}
		for j := lo; j < hi; j++ {
			if v := m.At(i, j); v != 0 {
				yield(i, j, v)
			}
		}
	}
}

func readCompressed(raw *blas.SparseMatrix) (wide, error) {
	values := raw.Data
	if values == nil { // To hostcsr, nil would mean ones.
		values = []float64{}
	}
	if len(raw.Indptr) == 0 && len(raw.Ind) == 0 {
		return hostcsr.FromCOO[float64, int](raw.I, raw.J, nil, nil, values)
	}
	return hostcsr.New(raw.I, raw.J, raw.Indptr, raw.Ind, values)
}

func transposed(w wide, err error) (wide, error) {
	if err != nil {
		return nil, err
	}
	return w.Transpose()
}

var errNoMatrix = errs.Argument("m is nil, or was not made by package hostcsr")

func retype[To, From hostcsr.Float](m *hostcsr.Matrix[From]) (*hostcsr.Matrix[To], error) {
	rowPtr, colIdx, values := m.Raw()
	if rowPtr == nil {
		return nil, errNoMatrix
	}
	rows, cols := m.Dims()
	return hostcsr.New(rows, cols, rowPtr, colIdx, convert[To](values))
}

// convert keeps nil as nil.
func convert[To, From num.Elem](values []From) []To {
	if values == nil {
		return nil
	}
	out := make([]To, len(values))
	for k, v := range values {
		out[k] = num.Round[To](num.Widen(v))
	}
	return out
}

// ToCSR returns m as a matrix of james-bowman/sparse, with the same entries.
func ToCSR[T hostcsr.Float](m *hostcsr.Matrix[T]) (*sparse.CSR, error) {
	rowPtr, colIdx, values := m.Raw()
	if rowPtr == nil {
		return nil, errs.In("gonumconv.ToCSR", errNoMatrix)
	}
	data := make([]float64, len(colIdx))
	for e := range data {
		data[e] = valueAt(values, e)
	}
	rows, cols := m.Dims()
	return sparse.NewCSR(rows, cols, ints(rowPtr), ints(colIdx), data), nil
}

func valueAt[T hostcsr.Float](values []T, entry int) float64 {
	if values == nil {
		return 1
	}
	return num.Widen(values[entry])
}

func ints(indices []int32) []int {
	out := make([]int, len(indices))
	for k, index := range indices {
		out[k] = int(index)
	}
	return out
}

// ToDense returns m with 0 where it has no entry.
func ToDense[T hostcsr.Float](m *hostcsr.Matrix[T]) (*mat.Dense, error) {
	data, err := expand[float64](m)
	if err != nil {
		return nil, errs.In("gonumconv.ToDense", err)
	}
	rows, cols := m.Dims()
	return newDense(rows, cols, data), nil
}

func newDense(rows, cols int, data []float64) *mat.Dense {
	if len(data) == 0 {
		return &mat.Dense{}
	}
	return mat.NewDense(rows, cols, data)
}

// expand returns all the elements of m, in row-major order.
func expand[To, From hostcsr.Float](m *hostcsr.Matrix[From]) ([]To, error) {
	rowPtr, colIdx, values := m.Raw()
	if rowPtr == nil {
		return nil, errNoMatrix
	}
	rows, cols := m.Dims()
	data, err := allocate[To](rows, cols)
	for i := 0; i < rows && err == nil; i++ {
		for e := int(rowPtr[i]); e < int(rowPtr[i+1]); e++ {
			data[i*cols+int(colIdx[e])] = num.Round[To](valueAt(values, e))
		}
	}
	return data, err
}

func allocate[T num.Elem](rows, cols int) ([]T, error) {
	if err := layout.CheckShape([]int{rows, cols}); err != nil {
		return nil, err
	}
	if err := memlimit.Check(int64(rows*cols*num.TypeOf[T]().Size()), 0, "a dense %dx%d matrix", rows, cols); err != nil {
		return nil, err
	}
	return make([]T, rows*cols), nil
}
