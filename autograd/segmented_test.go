package autograd_test

import (
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/gputest"
)

func TestSegmented(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		differentiate(c, "MatMul", func(t tape, x []variable) variable {
			sizes := []int{2, 0, 1}
			defer clear(sizes)
			return autograd.SegmentedMatMul(t, x[0], x[1], sizes)
		}, shape{3, 2}, shape{3, 4}, shape{3, 4, 2})
		differentiate(c, "Outer", func(t tape, x []variable) variable {
			sizes := []int{0, 3, 1}
			defer clear(sizes)
			return autograd.SegmentedOuter(t, x[0], x[1], sizes)
		}, shape{3, 3, 2}, shape{4, 3}, shape{4, 2})
	})
}
