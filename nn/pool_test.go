package nn_test

import (
	"errors"
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
)

func TestPooling(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		members := upload(c, must(nn.Membership[float64]([]int{2, 0, 1})))
		x := gputest.Input[float64](c, gputest.Contiguous, []float64{1, -4, 3, -8, -5, 6}, 3, 2)
		for _, test := range []struct {
			pool        func(*autograd.Tape, *autograd.Sparse[float64], *autograd.Var[float64]) *autograd.Var[float64]
			want, wantX []float64
		}{
			{nn.SumPool[float64], []float64{4, -12, 0, 0, -5, 6}, []float64{1, 1, 1, 1, 1, 1}},
			{nn.MeanPool[float64], []float64{2, -6, 0, 0, -5, 6}, []float64{0.5, 0.5, 0.5, 0.5, 1, 1}},
			{nn.MaxPool[float64], []float64{3, -4, 0, 0, -5, 6}, []float64{0, 1, 1, 0, 1, 1}},
		} {
			t, dx := newTape(c, autograd.Options{}), gputest.Output[float64](c, gputest.Contiguous, nil, 3, 2)
			y := test.pool(t, autograd.ConstSparse(t, members), autograd.Watch(t, x, dx))
			gputest.Equal(c, y.Value(), test.want)
			c.Must(t.Backward(autograd.Sum(t, y)))
			gputest.Equal(c, dx, test.wantX)
		}
	})
}

func TestMembershipRefusesBadSizes(t *testing.T) {
	for _, sizes := range [][]int{{2, -1}, {math.MaxInt32, 1}, {math.MaxInt}} {
		if _, err := nn.Membership[float32](sizes); !errors.Is(err, handle.ErrShape) {
			t.Errorf("%v gives %v", sizes, err)
		}
	}
}
