// Package host is the engine of the CPU back end: threaded products on Go
// slices.
//
// It trusts its arguments. Work is cut at places that depend on the operands
// alone, and partial sums are added in order, so the number of threads never
// changes a result. With beta == 0 a destination is not read, and with
// alpha == 0 the operands are not.
package host

import (
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// Dense is a row-major matrix: element (i,j) is Data[i*Stride+j]. The Stride of
// an input may be anything from 0 up.
type Dense[F num.Native] struct {
	Data   []F
	Stride int
}

// Strided is a matrix whose element (i,j) is Data[i*RowStride+j*ColStride].
type Strided[F num.Native] struct {
	Data                 []F
	RowStride, ColStride int
}

// Sparse is a CSR matrix. With nil Values every entry is 1.
type Sparse[F num.Native] struct {
	RowPtr, ColIdx []int32
	Values         []F
}

// ForRows runs body over ranges of rows of about equal work, on several threads.
func ForRows(rowPtr []int32, width int, body func(lo, hi int)) {
	parallel.For(len(rowPtr)-1, max(1, 4096/(width+1)), body)
}

func blend[F num.Native](dst *F, alpha, sum, beta F) {
	var v F
	if alpha != 0 {
		v = alpha * sum
	}
	if beta != 0 {
		v += beta * *dst
	}
	*dst = v
}

// SpMM computes y = alpha·a·x + beta·y.
func SpMM[F num.Native](y Dense[F], alpha F, a Sparse[F], x Dense[F], beta F, width int) {
	ForRows(a.RowPtr, width, func(lo, hi int) {
		sum := make([]F, width)
		for i := lo; i < hi; i++ {
			clear(sum)
			for e := a.RowPtr[i]; e < a.RowPtr[i+1]; e++ {
				v := F(1)
				if a.Values != nil {
					v = a.Values[e]
				}
				for j, u := range x.Data[int(a.ColIdx[e])*x.Stride:][:width] {
					sum[j] += v * u
				}
			}
			for j, s := range sum {
				blend(&y.Data[i*y.Stride+j], alpha, s, beta)
			}
		}
	})
}

// SDDMM computes s.Values[e] = alpha·dot(a[row(e)], b[col(e)]) + beta·s.Values[e].
func SDDMM[F num.Native](s Sparse[F], alpha F, a, b Dense[F], beta F, width int) {
	ForRows(s.RowPtr, width, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			for e := s.RowPtr[i]; e < s.RowPtr[i+1]; e++ {
				var sum F
				for j := range width {
					sum += a.Data[i*a.Stride+j] * b.Data[int(s.ColIdx[e])*b.Stride+j]
				}
				blend(&s.Values[e], alpha, sum, beta)
			}
		}
	})
}

// Gemm computes c = alpha·a·b + beta·c, where a is m×k and b is k×n.
func Gemm[F num.Native](c Strided[F], alpha F, a, b Strided[F], beta F, m, n, k int) {
	parallel.For(m, 16, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			for j := range n {
				var sum F
				for p := range k {
					sum += a.Data[i*a.RowStride+p*a.ColStride] * b.Data[p*b.RowStride+j*b.ColStride]
				}
				blend(&c.Data[i*c.RowStride+j*c.ColStride], alpha, sum, beta)
			}
		}
	})
}
