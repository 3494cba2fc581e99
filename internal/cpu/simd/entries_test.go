package simd

import (
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/internal/num"
)

func TestLeaks(t *testing.T) {
	eachTrial(t, 200, checkLeaks[float32])
	eachTrial(t, 200, checkLeaks[float64])
}

func checkLeaks[F num.Native](t trial[F]) {
	z := t.input(1, t.width).Data
	z[0] = F(math.NaN())
	got, want := t.output(1, t.width)
	Leaks(got.Data, z, 0.25)
	for i, v := range z {
		want.Data[i] = Leak(v, 0.25)
	}
	t.compare(got.Data, want.Data)
}
