package main

import (
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/edgewise-go/edgewise/gputest"
)

func Example() {
	main()
	// Output: under an even load, the centre of a unit membrane sinks by 0.0737
}

func TestSolve(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, side := range []int{1, 7} {
			a, err := laplacian(side)
			c.Must(err)
			want := c.Random(side * side)
			var b mat.VecDense
			b.MulVec(a, mat.NewVecDense(len(want), want))
			got, err := solve(c.H, a, b.RawVector().Data)
			if c.Must(err); !floats.EqualApprox(got, want, 1e-8) {
				c.Errorf("got %v, want %v", got, want)
			}
		}
	})
}
