package main

import (
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
)

func Example() {
	main()
	// Output:
	// sequence 0, head 0: [1 3 6]
	// sequence 0, head 1: [-4 -6 -7]
	// sequence 1, head 0: [10 20 30]
	// sequence 1, head 1: [8 4 2]
}

func TestMixAndRead(t *testing.T) {
	const batch, heads, tokens, width, outputs = 2, 3, 20, 8, 5
	gputest.Run(t, func(c *gputest.Case) {
		x := gputest.Output[float32](c, gputest.Contiguous, c.Random(batch*heads*tokens*width), batch, heads, tokens, width)
		mix := gputest.Input[float32](c, gputest.Contiguous, nil, heads, tokens, tokens)
		readout := gputest.Input[float32](c, gputest.Contiguous, nil, heads, outputs, width)
		y := gputest.Output[float32](c, gputest.Contiguous, nil, batch, heads, tokens, outputs)

		xs, mixes, readouts := gputest.Values(c, x), gputest.Values(c, mix), gputest.Values(c, readout)
		want := gputest.Want{Values: make([]float64, y.Len()), Magnitudes: make([]float64, y.Len()), Terms: tokens * width}
		for e := range want.Values {
			output, token, item := e%outputs, e/outputs%tokens, e/outputs/tokens
			for past := range token + 1 {
				for k := range width {
					term := readouts[(item%heads*outputs+output)*width+k] * mixes[(item%heads*tokens+token)*tokens+past] * xs[(item*tokens+past)*width+k]
					want.Values[e] += term
					want.Magnitudes[e] += max(term, -term)
				}
			}
		}
		c.Call(func(h *handle.Handle) error { return mixAndRead(h, y, x, mix, readout) })
		gputest.Expect(c, y, want)
	})
}
