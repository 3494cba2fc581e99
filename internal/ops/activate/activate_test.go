package activate_test

import (
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/ops/activate"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
)

func TestTheGradientDropsTheSameElements(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const rows, cols = 130, 41
		start := []float64{7, 8, -1, 3} // The low word of the count is about to wrap.
		x := gputest.Input[float32](c, gputest.Contiguous, nil, rows, cols)
		y := gputest.Output[float32](c, gputest.Contiguous, nil, rows, cols)
		again := gputest.Output[float32](c, gputest.Transposed, nil, rows, cols)
		state := gputest.Output[int32](c, gputest.Contiguous, start, philox.StateLen)
		used := gputest.Output[int32](c, gputest.Contiguous, nil, philox.StateLen)
		c.CallAndReplay(func(h *handle.Handle) error {
			return core.Do((*core.Stream)(h), "test", func(c *core.Call) error {
				x, used := core.In(c, "x", x), core.In(c, "used", used)
				var none core.View
				activate.Pass{Rate: 0.5}.Forward(c, core.In(c, "y", y), x, none, core.In(c, "state", state), used, none)
				activate.Pass{Rate: 0.5}.Backward(c, core.In(c, "again", again), none, x, none, none, used, none)
				return nil
			})
		})
		if got := gputest.Values(c, y); !slices.Contains(got, 0) || slices.Max(got) < 1 {
			c.Error("nothing was dropped, or nothing kept")
		}
		gputest.Equal(c, again, gputest.Values(c, y))
		gputest.Equal(c, used, start)
		gputest.Equal(c, state, []float64{7, 8, 0, 4})
	})
}
