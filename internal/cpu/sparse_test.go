package cpu

import (
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/edgewise-go/edgewise/internal/num"
)

const testCols = 50

func TestSpMM(t *testing.T) {
	for name, lengths := range graphs {
		t.Run(name, func(t *testing.T) {
			for _, width := range []int{0, 1, 7, 16, 41, 130} {
				for _, s := range scalars {
					checkSpMM(t, lengths, testCols, width, float32(s[0]), float32(s[1]))
					checkSpMM(t, lengths, testCols, width, s[0], s[1])
				}
			}
		})
	}
}

func checkSpMM[F num.Native](t *testing.T, lengths []int, cols, width int, alpha, beta F) {
	a := sparse[F](lengths, cols, unless(alpha == 0))
	x := dense[F](cols, width, width+3, unless(alpha == 0), nan)
	y := dense[F](len(lengths), width, width+1, unless(beta == 0), 99)
	want := slices.Clone(y.Data)
	for i := range lengths {
		for j := range width {
			var sum F
			for e := a.RowPtr[i]; e < a.RowPtr[i+1]; e++ {
				sum += a.Values[e] * x.Data[int(a.ColIdx[e])*x.Stride+j]
			}
			expect(&want[i*y.Stride+j], alpha, sum, beta)
		}
	}
	SpMM(y, alpha, a, x, beta, width)
	if i := difference(y.Data, want); i >= 0 {
		t.Fatalf("%T, width %d, alpha %v, beta %v: y[%d] = %v, want %v", alpha, width, alpha, beta, i, y.Data[i], want[i])
	}
}

func TestSpMMInTilesOfColumns(t *testing.T) {
	const cols, width = 7000, 133
	lengths := slices.Repeat([]int{2500, 0}, 100)
	if tile := tileWidth[float32](250_000, cols); tile != 32 {
		t.Fatalf("the tile has %d columns", tile)
	}
	checkSpMM[float32](t, lengths, cols, width, 2, 0)
	checkSpMM[float64](t, lengths, cols, width, 1, 0.5)
}

func TestSpMMCountsEntriesWithoutValues(t *testing.T) {
	lengths := graphs["long rows"]
	a := sparse[float32](lengths, testCols, integers)
	a.Values = nil
	for _, width := range []int{1, 9} {
		y := dense[float32](len(lengths), width, width, unless(true), nan)
		SpMM(y, 1, a, Dense[float32]{Data: slices.Repeat([]float32{1}, width)}, 0, width)
		for i, got := range y.Data[:len(lengths)*width] {
			if want := float32(lengths[i/width]); got != want {
				t.Fatalf("width %d: y[%d] = %v, want %v", width, i, got, want)
			}
		}
	}
}

func TestSpMMPassesInfinityAndNaN(t *testing.T) {
	inf := math.Inf(1)
	a := Sparse[float64]{RowPtr: []int32{0, 1, 2, 2}, ColIdx: []int32{0, 0}, Values: []float64{-2, 0}}
	y := make([]float64, 6)
	SpMM(Dense[float64]{Data: y, Stride: 2}, 1, a, Dense[float64]{Data: []float64{inf, 3}}, 0, 2)
	if want := []float64{-inf, -6, nan, 0, 0, 0}; difference(y, want) >= 0 {
		t.Errorf("got %v, want %v", y, want)
	}
}

func TestSDDMM(t *testing.T) {
	for name, lengths := range graphs {
		t.Run(name, func(t *testing.T) {
			for _, width := range []int{0, 1, 7, 41, 130} {
				for _, s := range scalars {
					checkSDDMM(t, lengths, width, float32(s[0]), float32(s[1]))
					checkSDDMM(t, lengths, width, s[0], s[1])
				}
			}
		})
	}
	t.Run("wide", func(t *testing.T) { checkSDDMM[float32](t, []int{2, 0, 19}, 2*dotWidth+3, -2, 0.5) })
}

func checkSDDMM[F num.Native](t *testing.T, lengths []int, width int, alpha, beta F) {
	s := sparse[F](lengths, testCols, unless(beta == 0))
	a := dense[F](len(lengths), width, width+1, unless(alpha == 0), nan)
	b := dense[F](testCols, width, width+3, unless(alpha == 0), nan)
	want := slices.Clone(s.Values)
	for i := range lengths {
		for e := s.RowPtr[i]; e < s.RowPtr[i+1]; e++ {
			var sum F
			for j := range width {
				sum += a.Data[i*a.Stride+j] * b.Data[int(s.ColIdx[e])*b.Stride+j]
			}
			expect(&want[e], alpha, sum, beta)
		}
	}
	SDDMM(s, alpha, a, b, beta, width)
	if e := difference(s.Values, want); e >= 0 {
		t.Fatalf("%T, width %d, alpha %v, beta %v: s[%d] = %v, want %v", alpha, width, alpha, beta, e, s.Values[e], want[e])
	}
}

func TestForRowsCoversEachRowOnceInBalancedRanges(t *testing.T) {
	for name, lengths := range graphs {
		rowPtr := sparse[float32](lengths, 1, integers).RowPtr
		for _, width := range []int{0, 64, 1 << 20} {
			var mu sync.Mutex
			visits := make([]int, len(lengths))
			ForRows(rowPtr, width, func(lo, hi int) {
				mu.Lock()
				defer mu.Unlock()
				if lo >= hi || int(rowPtr[hi-1]-rowPtr[lo])+hi-lo > blockSize(width) {
					t.Errorf("%s, width %d: got the range [%d, %d)", name, width, lo, hi)
				}
				for i := lo; i < hi; i++ {
					visits[i]++
				}
			})
			if i := slices.IndexFunc(visits, func(n int) bool { return n != 1 }); i >= 0 {
				t.Errorf("%s, width %d: row %d was visited %d times", name, width, i, visits[i])
			}
		}
	}
}
