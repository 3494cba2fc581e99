package dense_test

import (
	"errors"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

func TestARowStartsAtElementTwoBillion(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x := sparsetest.Far[half.Float16](c, sparsetest.Past32Bits+2).Strided(0, []int{2, 2}, []int{sparsetest.Past32Bits, 1})
		last, y := gputest.Input[int32](c, gputest.Contiguous, []float64{1}, 1), gputest.Output[half.Float16](c, gputest.Contiguous, nil, 2, 2)
		c.Must(errors.Join(
			x.SetSlice(c.H, gputest.Round[half.Float16]([]float64{1, 2, 3, 4})),
			dense.Scale(c.H, x, 2, x),
			dense.Gather(c.H, y.Slice(0, 0, 1), x, 0, last),
			dense.ScatterAdd(c.H, x, 0, last, y.Slice(0, 0, 1)),
			dense.Sum(c.H, y.Index(0, 1), x, 0)))
		gputest.Equal(c, x, []float64{2, 4, 12, 16})
		gputest.Equal(c, y, []float64{6, 8, 14, 20})
	})
}
