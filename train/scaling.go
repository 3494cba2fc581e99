package train

import (
	"cmp"
	"math"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// scaling is what is done to features before a model sees them. It is fitted to the
// training graph and saved, so that any other graph is treated alike.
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

func (s scaling) keepsSparse(x *dataset.Features) bool { return x.Sparse != nil && s.Mean == nil }

// apply returns x scaled.
func (s scaling) apply(x *dataset.Features) (*dataset.Features, error) {
	if x == nil || s.changesNothing() {
		return x, nil
	}
	rows, cols := x.Dims()
	if s.keepsSparse(x) {
		rowPtr, colIdx, _ := x.Sparse.Raw()
		values := make([]float32, 0, len(colIdx))
		for i := range rows {
			stored, columns := storedRow(x, i)
			divisor := s.divisor(stored)
			for e, v := range stored {
				values = append(values, s.scale(v, int(columns[e]), divisor))
			}
		}
		scaled, err := hostcsr.New(rows, cols, rowPtr, colIdx, values)
		return &dataset.Features{Sparse: scaled}, err
	}
	values, err := scaleAll[float32](s, x)
	return &dataset.Features{Dense: &dataset.Dense{Rows: rows, Cols: cols, Values: values}}, err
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
	zeros := make([]T, cols)
	for j := range s.Mean {
		zeros[j] = num.Round[T](float64(s.scale(0, j, 1)))
	}
	return func(row []T, node int) {
		values, columns := storedRow(x, node)
		divisor := s.divisor(values)
		if x.Sparse != nil {
			copy(row, zeros)
			for e, j := range columns {
				row[j] = num.Round[T](float64(s.scale(values[e], int(j), divisor)))
			}
			return
		}
		var buffer [128]float32
		for lo := 0; lo < cols; lo += len(buffer) {
			part := buffer[:min(len(buffer), cols-lo)]
			for k := range part {
				part[k] = s.scale(values[lo+k], lo+k, divisor)
			}
			num.Store(row[lo:], 1, part)
		}
	}
}

// divisor returns what a row with these values is divided by.
func (s scaling) divisor(row []float32) float64 {
	var sum float64
	if s.Rows {
		for _, v := range row {
			sum += math.Abs(float64(v))
		}
	}
	return cmp.Or(sum, 1)
}

// scale returns an element of column j, scaled.
func (s scaling) scale(element float32, j int, divisor float64) float32 {
	v := float64(element)
	if s.Mean != nil {
		v -= s.Mean[j]
	}
	if s.Deviation != nil {
		v /= s.Deviation[j]
	}
	if s.Rows {
		v /= divisor
	}
	return float32(v)
}
