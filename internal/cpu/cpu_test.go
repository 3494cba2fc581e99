package cpu

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/internal/num"
)

var nan = math.NaN()

// scalars are the pairs of alpha and beta that the tests try.
var scalars = [][2]float64{{1, 0}, {-2, 0.5}, {0, 2}, {0, 0}}

// integers gives values whose sums are exact in any order, so that results can
// be compared without a tolerance.
func integers() float64 { return float64(rand.IntN(9) - 4) }

// unless gives NaN in place of integers for data that must not be read.
func unless(unread bool) func() float64 {
	if unread {
		return func() float64 { return nan }
	}
	return integers
}

// matrix returns an m×n matrix of values from next, with filler between and after them.
func matrix[F num.Native](m, n, rowStride, colStride int, next func() float64, filler float64) Strided[F] {
	data := slices.Repeat([]F{F(filler)}, m*rowStride+n*colStride+16)
	for i := range m {
		for j := range n {
			data[i*rowStride+j*colStride] = F(next())
		}
	}
	return Strided[F]{Data: data, RowStride: rowStride, ColStride: colStride}
}

func dense[F num.Native](m, n, stride int, next func() float64, filler float64) Dense[F] {
	return Dense[F]{Data: matrix[F](m, n, stride, 1, next, filler).Data, Stride: stride}
}

// sparse returns a matrix with rows of the given lengths, and random columns.
func sparse[F num.Native](lengths []int, cols int, next func() float64) Sparse[F] {
	a := Sparse[F]{RowPtr: []int32{0}}
	for _, n := range lengths {
		for range n {
			a.ColIdx = append(a.ColIdx, rand.Int32N(int32(cols)))
			a.Values = append(a.Values, F(next()))
		}
		a.RowPtr = append(a.RowPtr, int32(len(a.ColIdx)))
	}
	return a
}

// graphs holds lengths of rows.
var graphs = map[string][]int{
	"no rows":      {},
	"no entries":   {0, 0, 0},
	"one entry":    {1},
	"short rows":   slices.Repeat([]int{3, 0, 1, 17, 0, 0, 6}, 400),
	"mostly empty": slices.Concat(make([]int, 9000), []int{5}, make([]int, 9000)),
	"long rows":    {longRow + 1, 2, longRow, 0, 2*longRow + 5, longRow + rowPart},
}

// expect sets *dst as the contract says, given the exact sum.
func expect[F num.Native](dst *F, alpha, sum, beta F) {
	if alpha == 0 {
		sum = 0
	}
	if beta == 0 {
		*dst = 0
	}
	*dst = alpha*sum + beta**dst
}

// difference returns the first index where a and b differ, or -1. NaN equals NaN.
func difference[F num.Native](a, b []F) int {
	for i := range a {
		if a[i] != b[i] && (!math.IsNaN(float64(a[i])) || !math.IsNaN(float64(b[i]))) {
			return i
		}
	}
	return -1
}

func TestThreadsDoNotChangeTheBits(t *testing.T) {
	const cols, width = 3000, 41
	a := sparse[float32](slices.Concat(graphs["short rows"], graphs["long rows"]), cols, rand.NormFloat64)
	rows := len(a.RowPtr) - 1
	x := dense[float32](cols, width, width, rand.NormFloat64, nan)
	wide := matrix[float32](300, 5000, 5000, 1, rand.NormFloat64, nan)
	gemm := func(m, n, k int) func([]float32) {
		return func(out []float32) {
			Gemm(Strided[float32]{Data: out, RowStride: n, ColStride: 1}, 0.3, wide, wide.T(), 0.7, m, n, k)
		}
	}
	products := map[string]func(out []float32){
		"SpMM": func(out []float32) { SpMM(Dense[float32]{Data: out, Stride: width}, 0.3, a, x, 0.7, width) },
		"SpMV": func(out []float32) { SpMM(Dense[float32]{Data: out, Stride: 1}, 0.3, a, x, 0.7, 1) },
		"SDDMM": func(out []float32) {
			SDDMM(Sparse[float32]{RowPtr: a.RowPtr, ColIdx: a.ColIdx, Values: out}, 0.3, x, x, 0.7, width)
		},
		"Gemm":      gemm(299, 270, 300),
		"deep Gemm": gemm(110, 21, 5000),
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	start := dense[float32](rows, width, width, rand.NormFloat64, 0).Data
	for name, product := range products {
		var want []float32
		for _, threads := range []int{1, 2, 3, 16} {
			runtime.GOMAXPROCS(threads)
			got := slices.Clone(start)
			product(got)
			if want == nil {
				want = got
			} else if !slices.Equal(got, want) {
				t.Errorf("%s on %d threads differs from one thread", name, threads)
			}
		}
	}
}
