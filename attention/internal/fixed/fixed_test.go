package fixed

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// sum adds the terms of each element one by one, in a random order.
func sum(c *gputest.Case, mostTerms int, terms ...[]float32) []float64 {
	if c.H.Backend() != handle.CPU {
		c.Skip("the tests of attention's tables cover the kernels")
	}
	result := sparsetest.Zeros[float32](c, len(terms))
	c.Must(core.Do((*core.Stream)(c.H), "sum", func(call *core.Call) error {
		s := New(call, len(terms), mostTerms)
		call.Run(func() {
			for element, list := range terms {
				for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(list)) {
					Add(s, []int32{int32(element)}, list[i:i+1])
				}
			}
		})
		s.Round(call, core.In(call, "result", result))
		return nil
	}))
	return gputest.Values(c, result)
}

func TestSumsAreExact(t *testing.T) {
	inf, nan := float32(math.Inf(1)), float32(math.NaN())
	gputest.Run(t, func(c *gputest.Case) {
		got := sum(c, 4, []float32{3e38, 1e-30, -3e38}, []float32{1 << 24, 1, 1, -0.75, 0.75}, nil, []float32{3e38, 3e38},
			[]float32{1, -inf}, []float32{inf, -inf}, []float32{nan, 1})
		for i, want := range []float32{1e-30, 1<<24 + 2, 0, inf, -inf, nan, nan} {
			if got[i] != float64(want) && (!math.IsNaN(got[i]) || !math.IsNaN(float64(want))) {
				c.Errorf("sum %d is %v, want %v", i, got[i], want)
			}
		}
	})
}

// The unit of the bin that has 2 is 2⁻²², and 2³⁹ terms cost 8 bits.
func TestRoomForManyTermsCostsTheirLastBits(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const unit = 0x1p-14
		if got := sum(c, 1<<39, []float32{2 + 0.75*unit}, []float32{-2 - 0.25*unit}); got[0] != 2+unit || got[1] != -2 {
			c.Errorf("the sums are %v", got)
		}
	})
}
