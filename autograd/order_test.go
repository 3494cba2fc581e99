package autograd_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
)

func TestTopKAlong(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for axis, result := range map[int]shape{0: {2, 5, 3}, -2: {4, 2, 3}, 2: {4, 5, 2}} {
			differentiate(c, fmt.Sprint("axis ", axis), func(t tape, x []variable) variable {
				values, _ := autograd.TopKAlong(t, x[0], axis, 2)
				return values
			}, result, shape{4, 5, 3})
		}

		t, inf := newTape(c, autograd.Options{}), math.Inf(1)
		x, dx := watch(c, t, []float64{5, 5, 5, -inf, 1, -inf}, 2, 3)
		values, chosen := autograd.TopKAlong(t, x, 1, 2)
		c.Must(autograd.BackwardFrom(t, values, input(c, []float64{1, 2, 3, 4}, 2, 2)))
		gputest.Equal(c, chosen, []float64{0, 1, 1, -1})
		gputest.Equal(c, dx, []float64{1, 2, 0, 0, 3, 0})

		for _, bad := range [][2]int{{1, 4}, {1, -1}, {2, 1}} {
			t := newTape(c, inference)
			values, chosen := autograd.TopKAlong(t, autograd.Const(t, dx), bad[0], bad[1])
			if values != nil || chosen.Err() == nil || !errors.Is(t.Err(), handle.ErrShape) && !errors.Is(t.Err(), handle.ErrArgument) {
				c.Errorf("axis and k %v give %v, %v", bad, values, t.Err())
			}
		}
	})
}

// The gradient runs backward through each kind of kernel.
func TestCumSum(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for axis, s := range map[int]shape{-1: {3, 5}, 1: {2, 9000}, 0: {18, 1 << 14}, -2: {2, 7, 3}} {
			c.Run(fmt.Sprint(s), func(c *gputest.Case) {
				t := newTape(c, autograd.Options{})
				x, dx := watch(c, t, nil, s...)
				dy, at := gputest.Values(c, input(c, nil, s...)), (axis+len(s))%len(s)
				for i := range dy {
					dy[i] = math.Round(8 * dy[i])
				}
				c.Must(autograd.BackwardFrom(t, autograd.CumSum(t, x, axis), input(c, dy, s...)))
				step := 1
				for _, n := range s[at+1:] {
					step *= n
				}
				for i := len(dy) - 1; i >= 0; i-- {
					if i/step%s[at] > 0 {
						dy[i-step] += dy[i]
					}
				}
				gputest.Equal(c, dx, dy)
			})
		}
	})
}
