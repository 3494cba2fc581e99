package train

import (
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// scaling is the part of a preparation that scales the features.
type scaling struct {
	// Rows divides each row by the sum of its absolute values.
	Rows bool `json:"rows,omitempty"`
	// Mean is taken from each column, which is then divided by its Deviation.
	Mean      []float64 `json:"mean,omitempty"`
	Deviation []float64 `json:"deviation,omitempty"`
}

// fits tells whether s, which may come from a file, is for so many features.
func (s scaling) fits(features int) bool {
	return (s.Mean == nil || len(s.Mean) == len(s.Deviation)) && (s.Deviation == nil || len(s.Deviation) == features)
}

func (s scaling) changesNothing() bool { return !s.Rows && s.Deviation == nil }

// centred lists the columns whose zeros do not stay zeros.
func (s scaling) centred() (columns []int32) {
	for j, mean := range s.Mean {
		if mean != 0 {
			columns = append(columns, int32(j))
		}
	}
	return columns
}

func (s scaling) keepsSparse(x *dataset.Features) bool {
	return x.Sparse != nil && 2*len(s.centred()) <= len(s.Mean)
}

// apply returns x scaled, and in float32.
func (s scaling) apply(x *dataset.Features) (_ *dataset.Features, err error) {
	if x == nil || s.changesNothing() && x.Half == nil {
		return x, nil
	}
	scaled := &dataset.Features{Columns: x.Columns, Names: x.Names}
	if s.keepsSparse(x) {
		scaled.Sparse, err = s.scaleSparse(x)
		return scaled, err
	}
	scaled.Dense = new(dataset.Dense)
	scaled.Dense.Rows, scaled.Dense.Cols = x.Dims()
	scaled.Dense.Values, err = scaleAll[float32](s, x)
	return scaled, err
}

// scaleSparse returns the entries of x scaled, and one more for each zero that is centred.
func (s scaling) scaleSparse(x *dataset.Features) (*hostcsr.Matrix[float32], error) {
	rows, cols := x.Dims()
	centred := s.centred()
	most := int64(x.Sparse.Entries()) + int64(rows)*int64(len(centred))
	if err := memlimit.Check(24*most, 0, "scaling %dx%d features", rows, cols); err != nil {
		return nil, err
	}
	rowPtr, colIdx, values := make([]int, rows+1), make([]int, 0, most), make([]float32, 0, most)
	for i := range rows {
		stored, columns := storedRow(x, i)
		divisor := s.divisor(stored)
		add := func(j int32, v float32) {
			colIdx, values = append(colIdx, int(j)), append(values, s.scale(v, int(j), divisor))
		}
		for e, j := range columns {
			add(j, stored[e])
		}
		for _, j := range centred {
			if _, found := slices.BinarySearch(columns, j); !found {
				add(j, 0)
			}
		}
		rowPtr[i+1] = len(values)
	}
	return hostcsr.New(rows, cols, rowPtr, colIdx, values)
}

// scaleAll returns x scaled and dense.
func scaleAll[T dense.Float](s scaling, x *dataset.Features) ([]T, error) {
	rows, cols := x.Dims()
	if err := memlimit.Check(int64(num.TypeOf[T]().Size())*int64(rows)*int64(cols), 0, "scaling %dx%d features", rows, cols); err != nil {
		return nil, err
	}
	values, read := make([]T, rows*cols), rowReader[T](s, x)
	parallel.For(rows, 1<<16/cols, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			read(values[i*cols:][:cols], i)
		}
	})
	return values, nil
}

// rowReader returns a function that gives a row of x, scaled and dense.
func rowReader[T dense.Float](s scaling, x *dataset.Features) func(row []T, node int) {
	_, cols := x.Dims()
	switch {
	case x.Half != nil:
		return func(row []T, node int) { num.ScaleRow((*num.Scaling)(&s), row, x.Half.Values[node*cols:][:cols]) }
	case x.Dense != nil:
		return func(row []T, node int) { num.ScaleRow((*num.Scaling)(&s), row, x.Dense.Values[node*cols:][:cols]) }
	}
	zeros := make([]T, cols)
	for j := range s.Mean {
		zeros[j] = num.Round[T](float64(s.scale(0, j, 1)))
	}
	return func(row []T, node int) {
		values, columns := storedRow(x, node)
		divisor := s.divisor(values)
		copy(row, zeros)
		for e, j := range columns {
			row[j] = num.Round[T](float64(s.scale(values[e], int(j), divisor)))
		}
	}
}

// divisor returns what a row with these values is divided by.
func (s scaling) divisor(row []float32) float64 { return num.Divisor((*num.Scaling)(&s), row) }

// scale returns an element of column j, scaled.
func (s scaling) scale(element float32, j int, divisor float64) float32 {
	return float32((*num.Scaling)(&s).Apply(float64(element), j, divisor))
}
