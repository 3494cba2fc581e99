package blas_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

func checkDotAndNorm[T dense.Float](c *gputest.Case, l gputest.Layout, n int, batch ...int) {
	c.Run(fmt.Sprint(l, batch, n), func(c *gputest.Case) {
		shape := append(slices.Clone(batch), n)
		x, y := gputest.Input[T](c, l, nil, shape...), gputest.Input[T](c, gputest.Padded, nil, shape...)
		dot, norm := gputest.Output[T](c, l, nil, batch...), gputest.Output[T](c, l, nil, batch...)
		c.CallAndReplay(func(h *handle.Handle) error { return blas.Dot(h, dot, x, y) })
		c.CallAndReplay(func(h *handle.Handle) error { return blas.Norm(h, norm, x) })
		gputest.Expect(c, dot, gputest.Dot(dot.Len(), n, gputest.Values(c, x), gputest.Values(c, y)))
		gputest.Expect(c, norm, gputest.Norm(norm.Len(), n, gputest.Values(c, x)))
	})
}

func dotsAndNorms[T dense.Float](c *gputest.Case) {
	for _, l := range gputest.Layouts() {
		checkDotAndNorm[T](c, l, 43, 2, 3)
	}
	for _, n := range []int{0, 1, 8, 70001} {
		checkDotAndNorm[T](c, gputest.Contiguous, n)
	}
	checkDotAndNorm[T](c, gputest.Contiguous, 5, 0)
	checkDotAndNorm[T](c, gputest.Padded, 4500, 3)
	checkDotAndNorm[T](c, gputest.Stepped, 3, 2, 1, 2, 1, 2, 1, 2)
}

func TestDotAndNorm(t *testing.T) {
	gputest.RunFloats(t, dotsAndNorms[float32], dotsAndNorms[float64], dotsAndNorms[half.Float16], dotsAndNorms[half.BFloat16])
	gputest.Run(t, func(c *gputest.Case) { checkDotAndNorm[float32](c, gputest.Contiguous, 2, 70000) })
}

func TestDotBroadcastsAndSumsInFloat32(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x := gputest.Input[half.Float16](c, gputest.Contiguous, []float64{1, 2}, 2, 1, 1).Broadcast(2, 1, 3000)
		y := gputest.Input[half.Float16](c, gputest.Contiguous, []float64{1, 2, 4}, 3, 1).Broadcast(3, 3000)
		dst := gputest.Output[half.Float16](c, gputest.Transposed, nil, 2, 3)
		c.Call(func(h *handle.Handle) error { return blas.Dot(h, dst, x, y) })
		gputest.Equal(c, dst, []float64{3000, 6000, 12000, 6000, 12000, 24000})
	})
}

// normRange scales a right triangle from T's least positive number to its largest.
func normRange[T dense.Float](least, most int) func(c *gputest.Case) {
	return func(c *gputest.Case) {
		inf, nan := math.Inf(1), math.NaN()
		values := []float64{0, 0, -inf, 1, inf, inf, inf, nan, nan, 0}
		want := []float64{0, inf, inf, nan, nan}
		for e := least; e <= most-3; e++ {
			values, want = append(values, math.Ldexp(3, e), math.Ldexp(-4, e)), append(want, math.Ldexp(5, e))
		}
		x := gputest.Input[T](c, gputest.Contiguous, values, len(want), 2)
		dst := gputest.Output[T](c, gputest.Contiguous, nil, len(want))
		c.Call(func(h *handle.Handle) error { return blas.Norm(h, dst, x) })
		gputest.Equal(c, dst, want)
	}
}

func TestNormRange(t *testing.T) {
	gputest.RunFloats(t, normRange[float32](-149, 128), normRange[float64](-1074, 1024),
		normRange[half.Float16](-24, 16), normRange[half.BFloat16](-133, 128))
}

// Equal terms all round the same way, so a plain sum of them would drift.
func TestTheNormOfALongVectorIsAccurate(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const n, element = 1 << 24, float32(0.1)
		x := gputest.Input[float32](c, gputest.Contiguous, []float64{float64(element)}, 1).Broadcast(n)
		dst := gputest.Output[float32](c, gputest.Contiguous, nil)
		c.Must(blas.Norm(c.H, dst, x))
		gputest.Expect(c, dst, gputest.Want{Values: []float64{math.Sqrt(n) * float64(element)}, Terms: 1})
	})
}
