package main

import (
	"math"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
)

func Example() {
	main()
	// Output:
	// period 6, window 8: accuracy 1.0
	// [3 1 4 1 5 9] goes on [3 1 4 1 5 9 3 1 4 1 5 9 3 1 4 1 5 9]
	// period 12, window 8: accuracy 0.1
}

func TestGenerationAgreesWithTheFullPass(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		// Untrained, it spreads its attention, so every key in the window counts.
		m, err := newModel(c.H)
		c.Must(err)
		defer m.Close()
		text, got, err := generate(c.H, m, []int32{2, 7, 1})
		c.Must(err)
		want, err := m.predict(c.H, text[:length-1], length-1, nil)
		c.Must(err)
		if !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 }) {
			c.Errorf("the logits from the cache are %v, want %v", got, want)
		}
	})
}
