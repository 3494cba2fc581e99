package cpu

import (
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/internal/num"
)

// A layout gives the strides of an m×n matrix.
type layout func(m, n int) (rowStride, colStride int)

func rowMajor(_, n int) (int, int)    { return n + 1, 1 }
func columnMajor(m, _ int) (int, int) { return 1, m + 2 }
func spread(_, n int) (int, int)      { return 3*n + 1, 3 }
func oneRow(_, _ int) (int, int)      { return 0, 1 }
func oneColumn(_, _ int) (int, int)   { return 1, 0 }

func TestGemm(t *testing.T) {
	layouts := map[string][3]layout{
		"plain":           {rowMajor, rowMajor, rowMajor},
		"weight gradient": {rowMajor, columnMajor, rowMajor},
		"input gradient":  {rowMajor, rowMajor, columnMajor},
		"column-major":    {columnMajor, columnMajor, rowMajor},
		"spread":          {spread, spread, spread},
		"broadcast":       {rowMajor, oneRow, oneColumn},
	}
	shapes := [][3]int{
		{0, 3, 2}, {3, 0, 2}, {3, 2, 0}, {1, 1, 1}, {70, 1, 9}, {1, 70, 9}, {2708, 7, 16},
		{55, 270, 20}, {13, 41, 602}, {50, 7, 3*minSlabDepth + 1}, {2, 3, (maxSlabs + 1) * minSlabDepth},
	}
	for name, l := range layouts {
		t.Run(name, func(t *testing.T) {
			for _, shape := range shapes {
				for _, s := range scalars {
					checkGemm(t, l, shape, float32(s[0]), float32(s[1]))
					checkGemm(t, l, shape, s[0], s[1])
				}
			}
		})
	}
}

func checkGemm[F num.Native](t *testing.T, l [3]layout, shape [3]int, alpha, beta F) {
	operand := func(l layout, m, n int, unread bool, filler float64) Strided[F] {
		rowStride, colStride := l(m, n)
		return matrix[F](m, n, rowStride, colStride, unless(unread), filler)
	}
	m, n, k := shape[0], shape[1], shape[2]
	c, a, b := operand(l[0], m, n, beta == 0, 99), operand(l[1], m, k, alpha == 0, nan), operand(l[2], k, n, alpha == 0, nan)
	want := slices.Clone(c.Data)
	for i := range m {
		for j := range n {
			var sum F
			for p := range k {
				sum += a.Data[i*a.RowStride+p*a.ColStride] * b.Data[p*b.RowStride+j*b.ColStride]
			}
			expect(&want[i*c.RowStride+j*c.ColStride], alpha, sum, beta)
		}
	}
	Gemm(c, alpha, a, b, beta, m, n, k)
	if i := difference(c.Data, want); i >= 0 {
		t.Fatalf("%T, shape %v, alpha %v, beta %v: c[%d] = %v, want %v", alpha, shape, alpha, beta, i, c.Data[i], want[i])
	}
}
