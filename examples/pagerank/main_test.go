package main

import (
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/gputest"
)

func Example() {
	main()
	// Output: [0.3502 0.1884 0.3654 0.0396 0.0564]
}

// Page 0 links to 1 and 2, page 1 to 2, and page 2 to none.
func TestPageRank(t *testing.T) {
	// Each page has the same share of the jumps, and the rest follows the links.
	want := []float64{1, 1 + damping/2, 1 + damping/2 + damping*(1+damping/2)}
	floats.Scale(1/floats.Sum(want), want)
	gputest.Run(t, func(c *gputest.Case) {
		got, err := pageRank(c.H, 3, []int{0, 0, 1}, []int{1, 2, 2})
		if c.Must(err); !floats.EqualApprox(got, want, 1e-10) {
			c.Errorf("got %v, want %v", got, want)
		}
	})
}
