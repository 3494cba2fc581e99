package hostcsr_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/edgewise-go/edgewise/hostcsr"
)

// The sizes leave none, some and all of the wanted bits for a row beside its column.
func TestTripletsReachTheirRowsInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range [][2]int{{200, 9}, {1025, 3}, {70_001, 1<<28 - 1}, {5000, math.MaxInt32}} {
		var i, j []int
		var values []float64
		want := entries{}
		for range 70_000 {
			row, col, v := random.IntN(size[0]), size[1]-1-random.IntN(3), random.NormFloat64()
			i, j, values = append(i, row), append(j, col), append(values, v)
			want[[2]int{row, col}] += v
		}
		m := must(hostcsr.FromCOO(size[0], size[1], i, j, values))
		for at, v := range want {
			if got := m.At(at[0], at[1]); got != v || m.Entries() != len(want) {
				t.Fatalf("size %v: got %v at %v, want %v; %d entries, want %d", size, got, at, v, m.Entries(), len(want))
			}
		}
	}
}
