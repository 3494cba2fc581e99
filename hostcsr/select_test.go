package hostcsr_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
)

// band has the value j at (i, j), for the ten columns from i on, in a circle.
func band(t testing.TB, n int) *hostcsr.Matrix[float32] {
	var i, j []int
	var values []float32
	for e := range 10 * n {
		i, j = append(i, e/10), append(j, (e/10+e%10)%n)
		values = append(values, float32(j[e]))
	}
	m, err := hostcsr.FromCOO(n, n, i, j, values)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestASmallSubmatrixCostsNothingOfTheWhole(t *testing.T) {
	const n = 100_000
	m := band(t, n)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	s, err := m.Submatrix([]int32{n - 1, 7, 7}, []int32{9, 0, 500, n - 1, 8})
	runtime.ReadMemStats(&after)
	if bytes := after.TotalAlloc - before.TotalAlloc; err != nil || bytes > n/4 {
		t.Fatalf("it allocates %d bytes, and gives %v", bytes, err)
	}
	rowPtr, colIdx, values := s.Raw()
	if !slices.Equal(rowPtr, []int32{0, 3, 5, 7}) || !slices.Equal(colIdx, []int32{1, 3, 4, 0, 4, 0, 4}) || !slices.Equal(values, []float32{0, n - 1, 8, 9, 8, 9, 8}) {
		t.Errorf("got %v, %v and %v", rowPtr, colIdx, values)
	}
	if _, err := m.Submatrix(nil, []int32{5, 6, 5}); err == nil || !strings.Contains(err.Error(), "cols[0] and cols[2] are both 5") {
		t.Errorf("a repeated column gives %v", err)
	}
}

func BenchmarkSubmatrixOfEachPart(b *testing.B) {
	const part = 100
	for _, n := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			m := band(b, n)
			for b.Loop() {
				for nodes := range slices.Chunk(ids.Range(0, n), part) {
					if _, err := m.Submatrix(nodes, nodes); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
