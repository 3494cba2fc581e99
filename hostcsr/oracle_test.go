package hostcsr_test

import (
	"maps"
	"math"
	"math/rand/v2"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/num"
)

type matrix = hostcsr.Matrix[float64]

// entries is the oracle's form of a matrix: the value at each {row, column}.
type entries map[[2]int]float64

// must unwraps a result. It panics so that calls can nest.
func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

// entriesOf lists the entries of m, and fails if its arrays are malformed.
func entriesOf[T hostcsr.Float](t rapid.TB, m *hostcsr.Matrix[T]) entries {
	t.Helper()
	rows, cols := m.Dims()
	rowPtr, colIdx, values := m.Raw()
	if len(rowPtr) != rows+1 || rowPtr[0] != 0 || int(rowPtr[rows]) != len(colIdx) ||
		m.Entries() != len(colIdx) || values != nil && len(values) != len(colIdx) {
		t.Fatalf("malformed arrays for %d rows: %v %v %v", rows, rowPtr, colIdx, values)
	}
	list := entries{}
	for i := range rows {
		last := -1
		for e := rowPtr[i]; e < rowPtr[i+1]; e++ {
			j := int(colIdx[e])
			if j <= last || j >= cols {
				t.Fatalf("row %d of %d columns has %v", i, cols, colIdx[rowPtr[i]:rowPtr[i+1]])
			}
			last, list[[2]int{i, j}] = j, 1
			if values != nil {
				list[[2]int{i, j}] = num.Widen(values[e])
			}
		}
	}
	return list
}

func hasValues[T hostcsr.Float](m *hostcsr.Matrix[T]) bool {
	_, _, values := m.Raw()
	return values != nil
}

func near(x, y float64) bool {
	return x == y || math.IsNaN(x) && math.IsNaN(y) || math.Abs(x/y-1) <= 1e-12
}

func expect[T hostcsr.Float](t rapid.TB, m *hostcsr.Matrix[T], rows, cols int, want entries) {
	t.Helper()
	if r, c := m.Dims(); r != rows || c != cols {
		t.Fatalf("got %dx%d, want %dx%d", r, c, rows, cols)
	}
	if got := entriesOf(t, m); !maps.EqualFunc(got, want, near) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func expectValues(t rapid.TB, m *matrix, want bool) {
	t.Helper()
	if hasValues(m) != want {
		t.Fatalf("has values: %t, want %t", !want, want)
	}
}

func drawSize(t *rapid.T) int { return rapid.IntRange(0, 7).Draw(t, "size") }

// drawIndices draws a list of numbers under n, which may repeat.
func drawIndices(t *rapid.T, n int) []int32 {
	if n == 0 {
		return nil
	}
	return rapid.SliceOfN(rapid.Int32Range(0, int32(n-1)), 0, 24).Draw(t, "indices")
}

// drawTriplets draws entries that may repeat, with small whole values or none.
func drawTriplets(t *rapid.T, rows, cols int) (i, j []int32, values []float64) {
	i, j = drawIndices(t, rows), drawIndices(t, cols)
	n := min(len(i), len(j))
	if rapid.Bool().Draw(t, "has values") {
		values = make([]float64, n)
		for k := range values {
			values[k] = float64(rapid.IntRange(-3, 3).Draw(t, "value"))
		}
	}
	return i[:n], j[:n], values
}

func drawMatrix(t *rapid.T, rows, cols int) *matrix {
	i, j, values := drawTriplets(t, rows, cols)
	return must(hostcsr.FromCOO(rows, cols, i, j, values))
}

func sumTriplets(i, j []int32, values []float64) entries {
	want := entries{}
	for k := range i {
		if at := [2]int{int(i[k]), int(j[k])}; values == nil {
			want[at] = 1
		} else {
			want[at] += values[k]
		}
	}
	return want
}

// largeTriplets returns enough entries to keep several threads busy.
func largeTriplets() (n int, i, j []int32, values []float64) {
	n = 20_000
	r := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		skewed := r.IntN(1 + r.IntN(n))
		i, j, values = append(i, int32(skewed)), append(j, int32((skewed+r.IntN(30))%n)), append(values, r.Float64())
	}
	return n, i, j, values
}

func times(m *matrix, x ...float64) []float64 {
	rows, _ := m.Dims()
	y := make([]float64, rows)
	for i := range y {
		for j := range x {
			y[i] += m.At(i, j) * x[j]
		}
	}
	return y
}
