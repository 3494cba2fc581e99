package simd

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/internal/num"
)

func TestAddSquareRoundsOnce(t *testing.T) {
	const tie = 1 + 0x1p-12 // Its square lies halfway between two float32.
	for _, sum := range []float32{0, 0x1p-80, 0x1p-24, 1, 0x1p-149, math.MaxFloat32} {
		for _, x := range []float32{0, tie, -tie, 1 + 3*0x1p-12, 0x1p-75, 0x1.8p-75, 0x1p-12, 0x1.fffffep-13, 0x1p64} {
			exact := new(big.Float).SetPrec(1000).SetFloat64(float64(x) * float64(x))
			want, _ := exact.Add(exact, big.NewFloat(float64(sum))).Float32()
			if got := AddSquare(sum, x); got != want {
				t.Errorf("%x + %x² is %x, want %x", sum, x, got, want)
			}
		}
	}
}

func TestDistancesAreTheTwins(t *testing.T) {
	compareDistances[float32](t)
	compareDistances[float64](t)
}

func compareDistances[F num.Native](t *testing.T) {
	const n, stride = 3 * DistanceGroup, 101
	source := rand.New(rand.NewPCG(1, 2))
	for _, width := range []int{1, 3, 70} {
		x := Dense[F]{make([]F, width*stride), stride}
		for i := range x.Data {
			x.Data[i] = F(source.NormFloat64())
		}
		got, want := make([]F, n), make([]F, n)
		Distances(got, x.From(0, 100), x.From(0, 1), width)
		if distancesGo(want, x.From(0, 100), x.From(0, 1), width); !slices.Equal(got, want) {
			t.Errorf("width %d: got %v, want %v", width, got, want)
		}
	}
}
