//go:build gpu

package dense_test

import (
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

func TestMoreThanTwoBillionElements(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs 4 GiB")
	}
	gputest.RunWith(t, handle.Options{Device: handle.CUDA}, func(c *gputest.Case) {
		const rows, cols = 1<<25 + 2, 64
		if c.H.Info().MemoryLimit < 10<<30 {
			c.Skip("the GPU has less than 10 GiB")
		}
		x, err := dense.Zeros[half.BFloat16](c.H, rows, cols)
		c.Must(err)
		defer func() { c.Must(x.Close()) }()
		c.Must(dense.Fill(c.H, x.Index(0, rows-1), 1))
		c.Must(dense.Scale(c.H, x, 2, x))
		inner := x.Slice(1, 1, cols)
		c.Must(dense.Scale(c.H, inner, 2, inner))
		gputest.Equal(c, x.Index(0, rows-1).Slice(0, 0, 3), []float64{2, 4, 4})

		sum := gputest.Output[half.BFloat16](c, gputest.Contiguous, nil)
		c.Must(dense.Sum(c.H, sum, x))
		gputest.Equal(c, sum, []float64{2 + 63*4})
		row := gputest.Output[int32](c, gputest.Contiguous, nil)
		c.Must(dense.ArgMax(c.H, row, x.Index(1, 5), 0))
		gputest.Equal(c, row, []float64{rows - 1})

		last := gputest.Input[int32](c, gputest.Contiguous, []float64{rows - 1, rows - 1}, 2)
		picked := gputest.Output[half.BFloat16](c, gputest.Contiguous, nil, 2, cols)
		c.Must(dense.Gather(c.H, picked, x, 0, last))
		c.Must(dense.ScatterAdd(c.H, x, 0, last, picked))
		c.Must(dense.MulColumns(c.H, x.Slice(1, 0, 2), []float64{0, 1, 1, 0}))
		gputest.Equal(c, x.Index(0, rows-1).Slice(0, 0, 3), []float64{12, 6, 12})

		r := newRandom(c, 1)
		c.Must(dense.Dropout(c.H, x, x, r, 1))
		gputest.Equal(c, x.Index(0, rows-1), make([]float64, cols))
	})
}
