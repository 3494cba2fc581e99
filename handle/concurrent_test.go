package handle_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
)

// stall queues slow work on a GPU, so that what follows is still waiting when
// the caller goes on.
func stall(c *gputest.Case, h *handle.Handle) {
	if h.Backend() == handle.CUDA && !testing.Short() {
		terms := (*core.Stream)(h).Config().GPU.SMs << 25 // about a millisecond
		c.Must(dense.Sum(h, filled(c, h, 1, 0), filled(c, h, 1, 1).Broadcast(terms)))
	}
}

// square uploads v, squares it, checks the result and closes all, yielding in between.
func square(h *handle.Handle, v float32) error {
	x, err := dense.FromSlice(h, slices.Repeat([]float32{v}, 100), 10, 10)
	if err != nil {
		return err
	}
	runtime.Gosched()
	err = dense.Mul(h, x, x, x)
	runtime.Gosched()
	got, failed := x.T().ToSlice(h)
	runtime.Gosched()
	if err = errors.Join(err, failed, x.Close()); err == nil && (slices.Min(got) != v*v || slices.Max(got) != v*v) {
		err = fmt.Errorf("the square of %v is %v", v, got)
	}
	return err
}

func TestAnyGoroutineMayMakeAnyCall(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		var running sync.WaitGroup
		for i := range 64 {
			running.Go(func() {
				if err := errors.Join(square(c.H, float32(i)), square(c.H, float32(i+64))); err != nil {
					c.Error(err)
				}
			})
		}
		running.Wait()
	})
}

func TestClosingAHandleThatIsInUse(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		h := open(c, 0)
		var started, running sync.WaitGroup
		for i := range 8 {
			started.Add(1)
			running.Go(func() {
				err := square(h, float32(i))
				for started.Done(); err == nil; {
					err = square(h, float32(i))
				}
				wantError(c, err, handle.ErrClosed, "the handle is closed")
			})
		}
		started.Wait()
		err := h.Close()
		running.Wait()
		c.Must(err)
	})
}

func TestQueuedWorkKeepsItsMemory(t *testing.T) {
	const n = 1000
	gputest.Run(t, func(c *gputest.Case) {
		for _, way := range []string{"the same handle", "another handle", "a handle that is closed"} {
			c.Run(way, func(c *gputest.Case) {
				user := open(c, 0)
				owner := user
				if way != "the same handle" {
					owner = open(c, 0)
				}
				x, y := filled(c, owner, n, 3), filled(c, user, n, 0)
				c.Must(user.WaitFor(mark(c, owner)))
				stall(c, user)
				c.Must(dense.Mul(user, y, x, x))
				c.Must(x.Close())
				if way == "a handle that is closed" {
					c.Must(owner.Close())
					owner = open(c, 0)
				}
				filled(c, owner, n, math.NaN())
				runtime.GC()
				c.Must(owner.Sync())
				wantAll(c, user, y, 9)
			})
		}
	})
}

func TestWaitForOrdersTwoHandles(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		writer, reader := open(c, 0), open(c, 0)
		x, y := filled(c, writer, 1000, 0), filled(c, reader, 1000, 0)
		for round := 1.0; round <= 2; round++ { // The first also loads the kernels, which waits.
			stall(c, writer)
			c.Must(dense.Fill(writer, x, round))
			c.Must(reader.WaitFor(mark(c, writer)))
			c.Must(dense.Add(reader, y, x, x))
			wantAll(c, reader, y, float32(2*round))
		}
	})
}
