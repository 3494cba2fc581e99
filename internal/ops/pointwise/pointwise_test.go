package pointwise_test

import (
	"fmt"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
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
