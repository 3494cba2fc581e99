package core_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
)

func do(h *handle.Handle, body func(c *core.Call)) error {
	return core.Do((*core.Stream)(h), "pkg.Op", func(c *core.Call) error {
		body(c)
		return nil
	})
}

func TestAFailedCallKeepsItsFirstErrorAndNoMemory(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		first, y := errors.New("first"), gputest.Input[float32](c, gputest.Contiguous, nil, 4)
		c.Call(func(h *handle.Handle) error {
			err := do(h, func(call *core.Call) {
				v := core.In(call, "y", y)
				call.Alloc(num.Float32, 100)
				call.Scratch(num.Float32, 100)
				call.Fail(first)
				call.Scratch(num.Float32, -1)
				call.Clear(v)
			})
			if !errors.Is(err, first) || err.Error() != "pkg.Op: first" {
				c.Errorf("got %v", err)
			}
			return nil
		})
	})
}

func TestBuildRunsAtOnceUnderCapture(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		y := gputest.Output[float32](c, gputest.Contiguous, nil, 2)
		recording, err := c.H.Capture(func(h *handle.Handle) error {
			return do(h, func(call *core.Call) {
				call.Build(core.Unwrap(y), func(call *core.Call) error {
					core.Upload(call, core.In(call, "y", y), []float32{1, 2})
					return nil
				})
			})
		})
		c.Must(err)
		gputest.Equal(c, y, []float64{1, 2})
		c.Must(y.SetSlice(c.H, []float32{3, 4}))
		c.Must(errors.Join(recording.Replay(), recording.Close()))
		gputest.Equal(c, y, []float64{3, 4})
	})
}

func TestAReadOfTheResultOrASyncReportsABadIndex(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		y := gputest.Output[float32](c, gputest.Contiguous, nil, 4)
		download := func() error {
			_, err := y.ToSlice(c.H)
			return err
		}
		for index, wait := range map[int32]func() error{-1: c.H.Sync, 5: download} {
			c.Must(do(c.H, func(call *core.Call) {
				call.Out("y", core.Unwrap(y))
				if check := call.CheckHostIndex("labels", 5); !check.Allows(0) || !check.Allows(4) || check.Allows(index) {
					c.Errorf("the range is wrong about 0, 4 or %d", index)
				}
			}))
			want := fmt.Sprintf("an earlier pkg.Op: labels holds %d, which is not in [0, 5)", index)
			if err := wait(); !errors.Is(err, handle.ErrArgument) || !strings.Contains(err.Error(), want) {
				c.Errorf("got %v, want %q", err, want)
			}
			c.Must(wait())
		}
	})
}

func TestACallThatPanicsKeepsNoMemory(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) { // The harness checks that.
		defer func() {
			if recover() == nil {
				c.Error("the panic was swallowed")
			}
		}()
		c.Must(do(c.H, func(call *core.Call) {
			kept, _ = call.Alloc(num.Float32, 100)
			panic("in the body")
		}))
	})
}

// kept is out of the collector's reach.
var kept core.Array
