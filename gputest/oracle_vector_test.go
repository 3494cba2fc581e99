package gputest_test

import (
	"math"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
)

func TestVectorOracles(t *testing.T) {
	nan := math.NaN()
	for name, c := range map[string]struct {
		got  gputest.Want
		want []float64
	}{
		"groups":     {gputest.Gemv(6, 1, 1, 1, []float64{1, 10}, []float64{1, 2, 3}, 0, nil), []float64{1, 1, 2, 20, 30, 30}},
		"scalars":    {gputest.Gemv(1, 2, 2, 2, []float64{1, 2, 3, 4}, []float64{1, 10}, 0.5, []float64{2, 4}), []float64{43, 88}},
		"lower":      {gputest.Trmv(1, 2, []float64{2, nan, 3, 4}, []float64{1, 10}, false, false), []float64{2, 43}},
		"unit upper": {gputest.Trmv(1, 2, []float64{nan, 3, nan, nan}, []float64{1, 10}, true, true), []float64{31, 10}},
		"dot":        {gputest.Dot(2, 2, []float64{1, 2, 3, 4}, []float64{1, 10, 1, 0}), []float64{21, 3}},
		"norm":       {gputest.Norm(2, 2, []float64{3, -4, 0x3p600, 0x4p600}), []float64{5, 0x5p600}},
	} {
		if !slices.Equal(c.got.Values, c.want) {
			t.Errorf("%s: got %v, want %v", name, c.got.Values, c.want)
		}
	}
}
