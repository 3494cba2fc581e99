package pointwise_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// The tests of package dense cover what it exports of this one.

func TestWorkTooLargeForOneLaunchIsCut(t *testing.T) {
	pointwise.LimitUnits(t, 100)
	gputest.Run(t, func(c *gputest.Case) {
		for _, layout := range []gputest.Layout{gputest.Contiguous, gputest.Padded, gputest.OddPitch} {
			c.Run(fmt.Sprint(layout), func(c *gputest.Case) {
				values := c.Random(3 * 2 * 260)
				x := gputest.Input[float32](c, gputest.Permuted, values, 3, 2, 260)
				y := gputest.Output[float32](c, layout, nil, 3, 2, 260)
				c.Call(func(h *handle.Handle) error { return dense.Copy(h, y, x) })
				gputest.Equal(c, y, values)
			})
		}
	})
}

func TestReLUGrad(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		g := gputest.Input[float32](c, gputest.Contiguous, []float64{1, math.NaN(), 3, 4, 5}, 5)
		y := gputest.Input[float32](c, gputest.Stepped, []float64{2, 0, -1, math.NaN(), 1e-30}, 5)
		dx := gputest.Output[float32](c, gputest.Contiguous, nil, 5)
		c.Call(func(h *handle.Handle) error {
			return core.Do((*core.Stream)(h), "test", func(c *core.Call) error {
				pointwise.Map(c, pointwise.ReLUGrad, core.In(c, "dx", dx), core.In(c, "g", g), core.In(c, "y", y))
				return nil
			})
		})
		gputest.Equal(c, dx, []float64{1, 0, 0, 4, 5})
	})
}
