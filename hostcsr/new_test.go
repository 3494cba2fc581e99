package hostcsr_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/testing/property"
)

func TestFromCOOSortsAndSums(t *testing.T) {
	m := must(hostcsr.FromCOO(2, 3, []int{1, 0, 0}, []int{0, 2, 0}, []float64{5, 1, 2}))
	if got := times(m, 1, 10, 100); !slices.Equal(got, []float64{102, 5}) {
		t.Errorf("unsorted entries give %v", got)
	}
	m = must(hostcsr.FromCOO(1, 2, []int64{0, 0, 0}, []int64{0, 0, 1}, []float64{1, 2, 4}))
	if sum := times(m, 10, 100)[0]; sum != 430 || sum/float64(m.Entries()) != 215 {
		t.Errorf("a duplicate gives %v over %d entries", sum, m.Entries())
	}
}

func TestConstructorsAgreeWithTheOracle(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		rows, cols := drawSize(t), drawSize(t)
		i, j, values := drawTriplets(t, rows, cols)
		m := must(hostcsr.FromCOO(rows, cols, i, j, values))
		expect(t, m, rows, cols, sumTriplets(i, j, values))
		expectValues(t, m, values != nil)

		rowPtr, colIdx, _ := m.Raw()
		for k, e := range must(hostcsr.EntryIndices(m, i, j)) {
			if colIdx[e] != j[k] || e < rowPtr[i[k]] || e >= rowPtr[i[k]+1] {
				t.Fatalf("triplet %d is not at entry %d", k, e)
			}
		}

		slices.Sort(i)
		starts := make([]int32, rows+1)
		for row := range starts {
			start, _ := slices.BinarySearch(i, int32(row))
			starts[row] = int32(start)
		}
		m = must(hostcsr.New(rows, cols, starts, j, values))
		expect(t, m, rows, cols, sumTriplets(i, j, values))
		expectValues(t, m, values != nil)
	})
}

func TestNewCopiesItsInput(t *testing.T) {
	rowPtr, colIdx, values := []int32{0, 2}, []int32{1, 0}, []float64{0, 7}
	m := must(hostcsr.New(1, 2, rowPtr, colIdx, values))
	if colIdx[0] != 1 || values[0] != 0 {
		t.Errorf("the input became %v, %v", colIdx, values)
	}
	clear(rowPtr)
	clear(colIdx)
	clear(values)
	expect(t, m, 1, 2, entries{{0, 0}: 7, {0, 1}: 0})
}

func TestDuplicatesInHalfPrecisionRoundOnce(t *testing.T) {
	zeros, ones := make([]int, 3000), slices.Repeat([]half.Float16{half.NewFloat16(1)}, 3000)
	expect(t, must(hostcsr.FromCOO(1, 1, zeros, zeros, ones)), 1, 1, entries{{0, 0}: 3000})
}

func TestMatrixServesGonum(t *testing.T) {
	m := must(hostcsr.New(2, 3, []int{0, 1, 3}, []int{2, 0, 1}, []float32{1, 2, 3}))
	want := mat.NewDense(2, 3, []float64{0, 0, 1, 2, 3, 0})
	if !mat.Equal(m, want) || !mat.Equal(m.T(), want.T()) {
		t.Errorf("got\n%v", mat.Formatted(m))
	}
	for _, at := range [][2]int{{-1, 0}, {2, 0}, {0, -1}, {0, 3}, {0, 1<<32 + 2}} {
		if got := m.At(at[0], at[1]); !math.IsNaN(got) {
			t.Errorf("At%v = %v outside the matrix", at, got)
		}
	}
}
