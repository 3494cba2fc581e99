package philox_test

import (
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
)

// The vectors are those of Random123, the authors' library.
func TestKnownAnswers(t *testing.T) {
	const ones = 0xffffffff
	for _, v := range []struct {
		counter [4]uint32
		key     [2]uint32
		want    [4]uint32
	}{
		{want: [4]uint32{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
		{[4]uint32{ones, ones, ones, ones}, [2]uint32{ones, ones}, [4]uint32{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
		{
			[4]uint32{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, [2]uint32{0xa4093822, 0x299f31d0},
			[4]uint32{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1},
		},
	} {
		if got := philox.Block(v.counter, v.key); got != v.want {
			t.Errorf("Block(%x, %x) = %x, want %x", v.counter, v.key, got, v.want)
		}
	}
}

func TestDropoutAgainDropsTheSameElements(t *testing.T) {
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
				philox.Dropout(c, core.In(c, "y", y), x, core.In(c, "state", state), used, 0.5)
				philox.DropoutAgain(c, core.In(c, "again", again), x, used, 0.5)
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
