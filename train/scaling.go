package train

import (
	"cmp"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/memlimit"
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

// fitScaling makes the scaling that [Settings.Scaling] names.
func fitScaling(kind string, x *dataset.Features) scaling {
	if x == nil || kind == "none" {
		return scaling{}
	}
	rows, cols := x.Dims()
	filled, negative, binary := 0, false, true
	eachNonzero(x, func(_, _ int, v float64) {
		filled, negative, binary = filled+1, negative || v < 0, binary && v == 1
	})
	sparse := 4*filled < rows*cols
	if kind == "rows" || kind == "auto" && (binary || sparse && !negative) {
		return scaling{Rows: true}
	}

	s := scaling{Deviation: make([]float64, cols)}
	mean, seen := make([]float64, cols), make([]int, cols)
	if !sparse { // Centring would fill the zeros in.
		eachNonzero(x, func(_, j int, v float64) { mean[j] += v })
		for j := range mean {
			mean[j] /= float64(rows)
		}
		s.Mean = mean
	}
	eachNonzero(x, func(_, j int, v float64) {
		s.Deviation[j], seen[j] = s.Deviation[j]+(v-mean[j])*(v-mean[j]), seen[j]+1
	})
	for j, squares := range s.Deviation {
		squares += float64(rows-seen[j]) * mean[j] * mean[j]
		s.Deviation[j] = cmp.Or(math.Sqrt(squares/float64(rows)), 1)
	}
	return s
}

// fits tells whether s, which may come from a file, is for so many features.
func (s scaling) fits(features int) bool {
	return (s.Mean == nil || len(s.Mean) == len(s.Deviation)) && (s.Deviation == nil || len(s.Deviation) == features)
}

// apply returns x scaled. That is sparse if x is, unless s has a Mean.
func (s scaling) apply(x *dataset.Features) (*dataset.Features, error) {
	if x == nil || !s.Rows && s.Deviation == nil {
		return x, nil
	}
	rows, cols := x.Dims()
	sums := make([]float64, rows)
	if s.Rows {
		eachNonzero(x, func(i, _ int, v float64) { sums[i] += math.Abs(v) })
	}
	scale := func(i, j int, v float64) float32 {
		if s.Mean != nil {
			v -= s.Mean[j]
		}
		if s.Deviation != nil {
			v /= s.Deviation[j]
		}
		return float32(v / cmp.Or(sums[i], 1))
	}
	if x.Sparse != nil && s.Mean == nil {
		rowPtr, colIdx, _ := x.Sparse.Raw()
		values := make([]float32, 0, len(colIdx))
		eachStored(x, func(i, j int, v float64) { values = append(values, scale(i, j, v)) })
		scaled, err := hostcsr.New(rows, cols, rowPtr, colIdx, values)
		return &dataset.Features{Sparse: scaled}, err
	}
	if err := memlimit.Check(4*int64(rows)*int64(cols), 0, "scaling %dx%d features", rows, cols); err != nil {
		return nil, err
	}
	zeros := make([]float32, cols)
	for j := range s.Mean {
		zeros[j] = float32(-s.Mean[j] / s.Deviation[j])
	}
	values := slices.Repeat(zeros, rows)
	eachNonzero(x, func(i, j int, v float64) { values[i*cols+j] = scale(i, j, v) })
	return &dataset.Features{Dense: &dataset.Dense{Rows: rows, Cols: cols, Values: values}}, nil
}

// eachStored visits the elements that x stores, row by row.
func eachStored(x *dataset.Features, visit func(i, j int, v float64)) {
	rows, cols := x.Dims()
	if x.Sparse == nil {
		for i := range rows {
			for j, v := range x.Dense.Values[i*cols : (i+1)*cols] {
				visit(i, j, float64(v))
			}
		}
		return
	}
	rowPtr, colIdx, values := x.Sparse.Raw()
	for i := range rows {
		for e := rowPtr[i]; e < rowPtr[i+1]; e++ {
			visit(i, int(colIdx[e]), float64(values[e]))
		}
	}
}

func eachNonzero(x *dataset.Features, visit func(i, j int, v float64)) {
	eachStored(x, func(i, j int, v float64) {
		if v != 0 {
			visit(i, j, v)
		}
	})
}
