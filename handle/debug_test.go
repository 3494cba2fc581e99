package handle_test

import (
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
)

func TestDebugReportsABadIndexAtOnce(t *testing.T) {
	gputest.RunWith(t, handle.Options{Debug: true}, func(c *gputest.Case) {
		x, y := gputest.Input[float32](c, gputest.Contiguous, []float64{5, 6}, 2), gputest.Output[float32](c, gputest.Contiguous, nil, 1)
		gather := func(index float64) func(*handle.Handle) error {
			at := gputest.Input[int32](c, gputest.Contiguous, []float64{index}, 1)
			return func(h *handle.Handle) error { return dense.Gather(h, y, x, 0, at) }
		}
		wantError(c, gather(2)(c.H), handle.ErrArgument, "dense.Gather")
		recording, err := c.H.Capture(gather(2))
		c.Must(err)
		defer recording.Close()
		wantError(c, recording.Replay(), handle.ErrArgument, "Recording.Replay: dense.Gather")

		c.CallAndReplay(gather(1))
		gputest.Equal(c, y, []float64{6})
	})
}
