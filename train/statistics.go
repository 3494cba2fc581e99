package train

import (
	"cmp"
	"math"
	"sync"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// fitScaling makes the scaling that [Settings.Scaling] names.
func fitScaling(kind string, x *dataset.Features) scaling {
	switch {
	case x == nil || kind == "none":
		return scaling{}
	case kind == "rows":
		return scaling{Rows: true}
	}
	rows, cols := x.Dims()
	filled, negative, binary := survey(storedValues(x))
	sparse := 4*filled < rows*cols
	if kind == "auto" && (binary || sparse && !negative) {
		return scaling{Rows: true}
	}

	var s scaling
	mean := make([]float64, cols)
	if !sparse { // Centring would fill the zeros in.
		mean = sumColumns(x, cols, func(lo, hi int, sums []float64) {
			eachNonzero(x, lo, hi, func(j int, v float64) { sums[j] += v })
		})
		for j := range mean {
			mean[j] /= float64(rows)
		}
		s.Mean = mean
	}
	sums := sumColumns(x, 2*cols, func(lo, hi int, sums []float64) {
		squares, seen := sums[:cols], sums[cols:]
		eachNonzero(x, lo, hi, func(j int, v float64) { squares[j], seen[j] = squares[j]+(v-mean[j])*(v-mean[j]), seen[j]+1 })
	})
	for j, seen := range sums[cols:] {
		squares := sums[j] + (float64(rows)-seen)*mean[j]*mean[j]
		s.Deviation = append(s.Deviation, cmp.Or(math.Sqrt(squares/float64(rows)), 1))
	}
	return s
}

// survey counts the values that are not 0, and tells whether any is negative, and
// whether all of those are 1.
func survey(values []float32) (filled int, negative, binary bool) {
	var mu sync.Mutex
	binary = true
	parallel.For(len(values), 1<<18, func(lo, hi int) {
		nonzero, ones, least := 0, 0, float32(0)
		for _, v := range values[lo:hi] {
			if v != 0 {
				nonzero++
			}
			if v == 1 {
				ones++
			}
			if v < least {
				least = v
			}
		}
		mu.Lock()
		defer mu.Unlock()
		filled, negative, binary = filled+nonzero, negative || least < 0, binary && ones == nonzero
	})
	return filled, negative, binary
}

// sumColumns has add give n sums over some rows of x, and returns the totals.
// The pieces do not depend on the number of threads.
func sumColumns(x *dataset.Features, n int, add func(lo, hi int, sums []float64)) []float64 {
	rows, _ := x.Dims()
	pieces := min(len(storedValues(x))/max(1<<18, 64*n)+1, 256)
	grain, parts := rows/pieces+1, make([][]float64, pieces)
	parallel.For(rows, grain, func(lo, hi int) {
		parts[lo/grain] = make([]float64, n)
		add(lo, hi, parts[lo/grain])
	})
	totals := make([]float64, n)
	for _, part := range parts {
		for j, v := range part {
			totals[j] += v
		}
	}
	return totals
}

// storedRow returns what x stores of a row. The columns of a dense one are nil.
func storedRow(x *dataset.Features, i int) (values []float32, columns []int32) {
	if x.Sparse == nil {
		return x.Dense.Values[i*x.Dense.Cols:][:x.Dense.Cols], nil
	}
	rowPtr, colIdx, values := x.Sparse.Raw()
	return values[rowPtr[i]:rowPtr[i+1]], colIdx[rowPtr[i]:rowPtr[i+1]]
}

// eachNonzero visits the rows from lo up to hi in order.
func eachNonzero(x *dataset.Features, lo, hi int, visit func(j int, v float64)) {
	for i := lo; i < hi; i++ {
		values, columns := storedRow(x, i)
		for j, v := range values {
			if columns != nil {
				j = int(columns[j])
			}
			if v != 0 {
				visit(j, float64(v))
			}
		}
	}
}
