package kernel_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/kernel"
)

func runTwin(h *handle.Handle, twin any, args ...any) error {
	return module.Kernel("any", twin).Launch(h, oneBlock(1), args...)
}

// directlyAndReplayed runs check on a function that makes a call, and on one that replays it.
func directlyAndReplayed(c *gputest.Case, call func(h *handle.Handle) error, check func(run func() error)) {
	check(func() error { return call(c.H) })
	recording := must(c.H.Capture(call))
	defer recording.Close()
	check(recording.Replay)
}

func panicOf(run func() error) (cause any) {
	defer func() { cause = recover() }()
	return run()
}

func TestTheCPUNeedsATwin(t *testing.T) {
	gputest.RunWith(t, onCPU, func(c *gputest.Case) {
		wantError(c, runTwin(c.H, nil), handle.ErrArgument, "kernel any: the handle is on the CPU, and the kernel has no twin")
	})
}

func TestATwinsPanicReachesTheCallerAndItsWriteCounts(t *testing.T) {
	gputest.RunWith(t, onCPU, func(c *gputest.Case) {
		cause := errors.New("cause")
		spoil := func(h *handle.Handle, y tensor) error {
			return runTwin(h, func(y []float32) {
				y[0]++
				panic(cause)
			}, kernel.InOut(y))
		}
		y := out(c, 0)
		directlyAndReplayed(c, func(h *handle.Handle) error { return spoil(h, y) }, func(run func() error) {
			if got := panicOf(run); got != any(cause) {
				c.Errorf("the panic is %v", got)
			}
		})
		gputest.Equal(c, y, []float64{2})
		err := backwardAfter(c, func(x tensor) { panicOf(func() error { return spoil(c.H, x) }) })
		wantError(c, err, handle.ErrArgument, "has been written since")
	})
}

func TestATwinCannotGrowItsSliceOverOtherElements(t *testing.T) {
	gputest.RunWith(t, onCPU, func(c *gputest.Case) {
		y := out(c, 0)
		c.Call(func(h *handle.Handle) error {
			return runTwin(h, func(y []float32) { _ = append(y, 1) }, kernel.InOut(y))
		})
	})
}

func TestATwinsCallOnItsHandleFails(t *testing.T) {
	gputest.RunWith(t, onCPU, func(c *gputest.Case) {
		const text = "the handle is in use by the call that runs this function"
		y := out(c, 1)
		meddle := func() {
			for _, err := range []error{dense.Fill(c.H, y, 0), c.H.Sync(), c.H.Close(), runTwin(c.H, func() {})} {
				wantError(c, err, handle.ErrArgument, text)
			}
		}
		directlyAndReplayed(c, func(h *handle.Handle) error { return runTwin(h, meddle) }, func(run func() error) { c.Must(run()) })
		gputest.Equal(c, y, []float64{1})
	})
}

func TestATwinMayUseAnotherHandle(t *testing.T) {
	gputest.RunWith(t, onCPU, func(c *gputest.Case) {
		other, y := open(c), out(c, 1)
		c.Must(runTwin(c.H, func() { must(0, increment.Launch(other, oneBlock(1), kernel.InOut(y), int64(1))) }))
		gputest.Equal(c, y, []float64{2})
	})
}

func TestOtherGoroutinesWaitForATwin(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const goroutines, each = 8, 100
		y := out(c, 0)
		work := func() {
			for range each {
				if err := increment.Launch(c.H, oneBlock(1), kernel.InOut(y), int64(1)); err != nil {
					c.Error(err)
				}
			}
		}
		var others sync.WaitGroup
		for range goroutines - 1 {
			others.Go(work)
		}
		work()
		others.Wait()
		gputest.Equal(c, y, []float64{goroutines * each})
	})
}
