package measure_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
)

func upload[T dense.Float](c *gputest.Case, data []float64) *dense.Tensor[T] {
	wide, err := dense.FromSlice(c.H, data, len(data))
	c.Must(err)
	t, err := dense.Zeros[T](c.H, len(data))
	c.Must(err)
	c.Cleanup(func() { c.Must(errors.Join(wide.Close(), t.Close())) })
	c.Must(dense.Convert(c.H, t, wide))
	return t
}

func testCompare[T dense.Float](c *gputest.Case) {
	for _, n := range []int{1, 512, 1000} {
		want := c.Random(n)
		c.Must(measure.Compare(c.H, upload[T](c, want), upload[T](c, want)))
		for _, at := range []int{0, n - 1} {
			for _, wrong := range []float64{5, math.NaN(), math.Inf(1)} {
				got := slices.Clone(want)
				got[at] = wrong
				for _, pair := range [][2][]float64{{got, want}, {want, got}} {
					if err := measure.Compare(c.H, upload[T](c, pair[0]), upload[T](c, pair[1])); !errors.Is(err, measure.ErrMismatch) {
						c.Errorf("with %g at %d of %d, the error is %v", wrong, at, n, err)
					}
				}
			}
		}
	}
}

func TestCompare(t *testing.T) {
	gputest.RunFloats(t, testCompare[float32], testCompare[float64], testCompare[half.Float16], testCompare[half.BFloat16])
}
