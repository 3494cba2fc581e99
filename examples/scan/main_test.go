package main

import (
	"fmt"
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
)

func Example() {
	main()
	// Output:
	// y:  [8 4 2 2]
	// dx: [1.875 1.75 1.5 1]
}

// Near 1, so that a sum reaches across the kernel's chunks.
const decay = 1 - 1.0/256

// oracle sums each result on its own.
func oracle(x []float64, cols int, reverse bool) gputest.Want {
	want := gputest.Want{Values: make([]float64, len(x)), Magnitudes: make([]float64, len(x)), Terms: 4 * cols}
	for i := range x {
		step, terms, weight := -1, i%cols+1, 1.0
		if reverse {
			step, terms = 1, cols-i%cols
		}
		for k := range terms {
			want.Values[i] += weight * x[i+k*step]
			want.Magnitudes[i] += weight * math.Abs(x[i+k*step])
			weight *= decay
		}
	}
	return want
}

func TestScan(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, layout := range gputest.Layouts() {
			for _, shape := range [][]int{{0, 5}, {2, 0}, {1, 1}, {5, 256}, {3, 700}} {
				c.Run(fmt.Sprint(layout, shape), func(c *gputest.Case) {
					x, y := gputest.Input[float32](c, layout, nil, shape...), gputest.Output[float32](c, layout, nil, shape...)
					for _, reverse := range []bool{false, true} {
						c.CallAndReplay(func(h *handle.Handle) error { return scan(h, y, x, decay, reverse) })
						gputest.Expect(c, y, oracle(gputest.Values(c, x), shape[1], reverse))
					}
				})
			}
		}
	})
}

func TestGradient(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x, dx := gputest.Input[float32](c, gputest.Transposed, nil, 2, 300), gputest.Output[float32](c, gputest.Padded, nil, 2, 300)
		weights := gputest.Input[float32](c, gputest.Contiguous, nil, 2, 300)
		c.CallAndReplay(func(h *handle.Handle) error {
			t := autograd.NewTape(h, autograd.Options{})
			defer t.Close()
			y := decayingSum(t, autograd.Watch(t, x, dx), decay)
			return t.Backward(autograd.Sum(t, autograd.Mul(t, y, autograd.Const(t, weights))))
		})
		gputest.Gradient(c, x, gputest.Values(c, dx), func() (loss float64) {
			y := oracle(gputest.Values(c, x), 300, false).Values
			for i, weight := range gputest.Values(c, weights) {
				loss += weight * y[i]
			}
			return loss
		})
	})
}
