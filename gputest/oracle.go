package gputest

import (
	"math"
	"slices"

	"github.com/james-bowman/sparse/blas"
	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/hostcsr"
)

// The oracles take each result as one dot product. The libraries' whole-matrix
// products refuse empty shapes, and skip zeros, which loses a NaN.

// Gemm returns alpha·a·b + beta·c, where a is m×k, b is k×n and c is m×n. As in
// every oracle, alpha 0 ignores the operands and beta 0 ignores c, which may
// then be nil; a slice too short for its sizes panics.
func Gemm(m, n, k int, alpha float64, a, b []float64, beta float64, c []float64) Want {
	return product(m*n, k, alpha, a, b, beta, c, func(out, a, b []float64) {
		columns := transpose(b, k, n)
		for e := range out {
			out[e] = floats.Dot(row(a, e/n, k), row(columns, e%n, k))
		}
	})
}

// SpMM returns alpha·a·x + beta·y, where x and y have n columns.
func SpMM[T hostcsr.Float](n int, alpha float64, a *hostcsr.Matrix[T], x []float64, beta float64, y []float64) Want {
	s := unpack(a)
	return product(s.rows*n, s.longest, alpha, s.values, x, beta, y, func(out, values, x []float64) {
		columns := transpose(x, s.cols, n)
		for e := range out {
			if lo, hi := s.rowPtr[e/n], s.rowPtr[e/n+1]; lo < hi {
				out[e] = blas.Dusdot(values[lo:hi], s.colIdx[lo:hi], row(columns, e%n, s.cols), 1)
			}
		}
	})
}

// SDDMM returns alpha·a·b + beta·s at the entries of s, where a has k columns
// and b has k rows.
func SDDMM[T hostcsr.Float](k int, alpha float64, a, b []float64, beta float64, s *hostcsr.Matrix[T]) Want {
	p := unpack(s)
	return product(len(p.values), k, alpha, a, b, beta, p.values, func(out, a, b []float64) {
		columns := transpose(b, k, p.cols)
		for i := range p.rows {
			for e := p.rowPtr[i]; e < p.rowPtr[i+1]; e++ {
				out[e] = floats.Dot(row(a, i, k), row(columns, p.colIdx[e], k))
			}
		}
	})
}

// Softmax returns the softmax over the entries of each row of s. A row in which
// all are −Inf gives zeros.
func Softmax[T hostcsr.Float](s *hostcsr.Matrix[T]) Want {
	p := unpack(s)
	want := Want{Values: make([]float64, len(p.values)), Magnitudes: make([]float64, len(p.values)), Terms: p.longest}
	for i := range p.rows {
		lo, hi := p.rowPtr[i], p.rowPtr[i+1]
		scores, out := p.values[lo:hi], want.Values[lo:hi]
		if lo == hi || math.IsInf(slices.Max(scores), -1) {
			continue
		}
		top := slices.Max(scores)
		for e, score := range scores {
			out[e] = math.Exp(score - top)
		}
		floats.Scale(1/floats.Sum(out), out)
		for e, score := range scores {
			if out[e] > 0 { // The exponential magnifies the rounding of its argument.
				want.Magnitudes[lo+e] = out[e] * (1 + top - score)
			}
		}
	}
	return want
}

// product returns alpha·multiply(a, b) + beta·c, and the same of their absolute values.
func product(size, terms int, alpha float64, a, b []float64, beta float64, c []float64, multiply func(out, a, b []float64)) Want {
	combine := func(alpha float64, a, b []float64, beta float64, c []float64) []float64 {
		out := make([]float64, size)
		if alpha != 0 {
			multiply(out, a, b)
			floats.Scale(alpha, out)
		}
		if beta != 0 {
			floats.AddScaled(out, beta, c)
		}
		return out
	}
	return Want{
		Values:     combine(alpha, a, b, beta, c),
		Magnitudes: combine(math.Abs(alpha), absolute(a), absolute(b), math.Abs(beta), absolute(c)),
		Terms:      terms,
	}
}

func row(matrix []float64, i, width int) []float64 { return matrix[i*width:][:width] }

func transpose(matrix []float64, rows, cols int) []float64 {
	out := make([]float64, rows*cols)
	for e := range out {
		out[e] = matrix[e%rows*cols+e/rows]
	}
	return out
}

func absolute(values []float64) []float64 {
	out := make([]float64, len(values))
	for i, v := range values {
		out[i] = math.Abs(v)
	}
	return out
}

// sparse is a matrix in the types that the oracles work in.
type sparse struct {
	rows, cols, longest int
	rowPtr, colIdx      []int
	values              []float64
}

func unpack[T hostcsr.Float](m *hostcsr.Matrix[T]) sparse {
	rowPtr, colIdx, values := m.Raw()
	s := sparse{rowPtr: ints(rowPtr), colIdx: ints(colIdx), values: widen(values)}
	s.rows, s.cols = m.Dims()
	if values == nil {
		s.values = slices.Repeat([]float64{1}, len(colIdx))
	}
	for i := range s.rows {
		s.longest = max(s.longest, s.rowPtr[i+1]-s.rowPtr[i])
	}
	return s
}

func ints(indices []int32) []int {
	out := make([]int, len(indices))
	for i, v := range indices {
		out[i] = int(v)
	}
	return out
}
