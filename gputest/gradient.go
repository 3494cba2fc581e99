package gputest

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Gradient fails the test unless gradient, in row-major order, is that of loss
// with respect to x, by central differences at up to 32 elements. Loss must
// compute its value from what x holds at the time. Afterwards x is as it was.
//
// It tells errors down to about 1e-5 of the largest derivative in float64, and
// 1e-2 in float32, whose long step is also more likely to cross a kink.
func Gradient[T float32 | float64](c *Case, x *dense.Tensor[T], gradient []float64, loss func() float64) {
	const mostProbes = 32
	c.Helper()
	data, err := x.ToSlice(c.H)
	c.Must(err)
	if len(gradient) != len(data) {
		c.Fatalf("the gradient has %d values, and x has %d", len(gradient), len(data))
	}
	defer func() { c.Must(x.SetSlice(c.H, data)) }()
	lossAt := func(i int, v T) float64 {
		data[i], v = v, data[i]
		c.Must(x.SetSlice(c.H, data))
		data[i] = v
		return loss()
	}
	// The cube root balances the error of the formula against that of rounding.
	unit := roundoff[num.TypeOf[T]()]
	precision, largest := math.Cbrt(unit), floats.Norm(gradient, math.Inf(1))
	if math.IsInf(largest, 0) || floats.HasNaN(gradient) {
		c.Fatalf("the gradient is not finite")
	}
	for _, i := range c.random.Perm(len(data))[:min(len(data), mostProbes)] {
		step := T(precision * max(1, math.Abs(float64(data[i]))))
		lo, hi := data[i]-step, data[i]+step
		below, above := lossAt(i, lo), lossAt(i, hi)
		slope := (above - below) / float64(hi-lo)
		tolerance := 2*precision*largest + 8*unit*max(1, math.Abs(below))/float64(step)
		if miss := math.Abs(gradient[i] - slope); math.IsNaN(miss) || math.IsInf(miss, 0) || miss > tolerance {
			c.Errorf("the gradient at %v is %v, and finite differences give %v ± %.2g", index(x.Shape(), i), gradient[i], slope, tolerance)
			return
		}
	}
}
