package autograd_test

import (
	"fmt"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/gputest"
)

func TestLinear(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const m, k, n = 5, 3, 4
		for _, a := range activations[:5] { // Their gradients read nothing, the result, and the input.
			for _, rate := range []float64{0, 0.25} {
				c.Run(fmt.Sprint(a.name, rate), func(c *gputest.Case) {
					r, rewind, keep := nextDropout(c, rate, shape{m, n})
					matchFormula(c, gputest.Contiguous, shape{m, n}, []shape{{m, k}, {k, n}, {n}}, rewind, func(t tape, x []variable) variable {
						return autograd.Linear(t, x[0], x[1], a.f, autograd.ActivateOptions[float64]{Bias: x[2], Dropout: rate, Random: r})
					}, func(x [][]float64) []float64 {
						product := gputest.Gemm(m, n, k, 1, x[0], x[1], 0, nil).Values
						return tabulate(m*n, func(i int) float64 { return keep[i] * a.at(product[i]+x[2][i%n]) })
					})
				})
			}
		}
	})
}
