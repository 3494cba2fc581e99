package main

import (
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/nn"
)

func Example() {
	main()
	// Output: the gradient of contrast.weight is right to 1e-7: true
}

func TestTheCheckFindsAWrongGradient(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		m := nn.NewModel[float64](c.H, 1)
		defer m.Close()
		p := m.NewParam("p", nn.Glorot, 2, 2)
		// One factor of the square is a constant, which loses half of the gradient.
		err := gradientError(c.H, p, func(t *autograd.Tape) variable {
			return autograd.Sum(t, autograd.Mul(t, p.Var(t), autograd.Const(t, p.Value)))
		})
		if err < 0.49 || err > 0.51 {
			c.Errorf("the error is %v, want 0.5", err)
		}
	})
}
