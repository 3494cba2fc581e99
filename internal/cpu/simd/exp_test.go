package simd

import (
	"math"
	"slices"
	"testing"
)

func TestExp(t *testing.T) {
	x := []float32{0, float32(math.Inf(-1)), float32(math.NaN()), -math.MaxFloat32, -87.3365, -87.3366, 88}
	for v := float32(-110); v < 88; v += 0.00137 {
		x = append(x, v)
	}
	for _, n := range []int{0, 1, 7, 8, 9, len(x) - 1} {
		got := slices.Clone(x[:n+1])
		if Exp(got[:n]); math.Float32bits(got[n]) != math.Float32bits(x[n]) {
			t.Errorf("the element after %d was changed", n)
		}
		for i, v := range x[:n] {
			want, have := math.Exp(float64(v)), float64(got[i])
			near := math.Abs(have-want) <= 0x2p-24*max(want, 0x1p-126) || have == 0 && want < 0x1.001p-126
			if !near && (!math.IsNaN(want) || !math.IsNaN(have)) {
				t.Fatalf("Exp(%v) = %v, want %v", v, have, want)
			}
		}
	}
}
