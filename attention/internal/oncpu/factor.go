package oncpu

import (
	"github.com/edgewise-go/edgewise/attention/internal/chunk"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// factor is some rows of an operand, which the pairs of a step weight.
//
// A pair that does not count has the weight 0, which a NaN or an infinity would survive. So those
// are packed as zeros and then added one by one, which changes no bit of the sums that they are not in.
type factor[F num.Native] struct {
	packed   [stepElements]F
	rows     cpu.Dense[F]
	n, width int
	finite   bool
	_        [15]byte // fills the cache line
}

// set makes f the first n of rows.
func (f *factor[F]) set(rows cpu.Dense[F], n, width int) {
	f.rows, f.n, f.width = rows, n, width
	packed := f.packed[:n*num.CeilDiv(width, simd.PanelCols[F]())*simd.PanelCols[F]()]
	simd.Pack(packed, strided(rows), n, width)
	if f.finite = chunk.Finite(packed); !f.finite {
		for i, v := range packed {
			packed[i] = num.Choose(v*0 == 0, v, 0)
		}
	}
}

// product computes y = alpha·weights·f + beta·y, for m rows of y that have no gaps. counts takes
// a place in the weights.
func (f *factor[F]) product(y []F, m int, alpha F, weights cpu.Strided[F], beta F, counts func(pair int) bool) {
	simd.Gemm(cpu.Dense[F]{Data: y, Stride: f.width}, alpha, weights, f.packed[:], beta, m, f.width, f.n)
	for p := 0; p < f.n && !f.finite; p++ {
		for j, v := range sparse.Row(f.rows, p, f.width) {
			for i := 0; i < m && v*0 != 0; i++ {
				if pair := i*weights.RowStride + p*weights.ColStride; counts(pair) {
					y[i*f.width+j] += alpha * weights.Data[pair] * v
				}
			}
		}
	}
}

func strided[F num.Native](d cpu.Dense[F]) cpu.Strided[F] {
	return cpu.Strided[F]{Data: d.Data, RowStride: d.Stride, ColStride: 1}
}
