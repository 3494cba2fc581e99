package gputest

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Gemv returns b results alpha·a·x + beta·y, where a holds m×n matrices and x
// vectors of n. Each of these serves an equal run of consecutive results.
func Gemv(b, m, n int, alpha float64, a, x []float64, beta float64, y []float64) Want {
	return product(b*m, n, alpha, a, x, beta, y, func(out, a, x []float64) {
		for e := range out {
			out[e] = floats.Dot(row(serving(a, m*n, e/m, b), e%m, n), serving(x, n, e/m, b))
		}
	})
}

// Trmv returns a·x for each of the b vectors in x, where a is the lower or the
// upper triangle of an n×n matrix, and with unit has ones on its diagonal. The
// matrices serve the vectors as in [Gemv].
func Trmv(b, n int, a, x []float64, upper, unit bool) Want {
	return product(b*n, n, 1, a, x, 0, nil, func(out, a, x []float64) {
		for e := range out {
			i, lo, hi := e%n, 0, e%n
			if upper {
				lo, hi = i+1, n
			}
			line, vector := row(serving(a, n*n, e/n, b), i, n), row(x, e/n, n)
			diagonal := vector[i]
			if !unit {
				diagonal *= line[i]
			}
			out[e] = diagonal + floats.Dot(line[lo:hi], vector[lo:hi])
		}
	})
}

// Dot returns the dot products of b pairs of vectors of n.
func Dot(b, n int, x, y []float64) Want { return Gemv(b, 1, n, 1, x, y, 0, nil) }

// Norm returns the Euclidean lengths of b vectors of n.
func Norm(b, n int, x []float64) Want {
	want := Want{Values: make([]float64, b), Terms: n}
	for i := range b {
		if want.Values[i] = floats.Norm(row(x, i, n), 2); floats.HasNaN(row(x, i, n)) {
			want.Values[i] = math.NaN()
		}
	}
	return want
}

// serving returns the item, of the given size, that serves result i of b.
func serving(items []float64, size, i, b int) []float64 {
	if size == 0 {
		return nil
	}
	return row(items, i/(b/(len(items)/size)), size)
}
