package faults_test

import (
	"errors"
	"runtime"
	"runtime/debug"
	"sync"
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
)

// collectHard has the collector run many times as often, until the case ends.
func collectHard(c *gputest.Case) {
	percent := debug.SetGCPercent(10)
	c.Cleanup(func() { debug.SetGCPercent(percent) })
}

func TestGoroutinesOnOneHandle(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) { together(c, c.H) })
}

func TestGoroutinesOnSeveralHandles(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		handles := []*handle.Handle{c.H}
		for range 3 {
			handles = append(handles, open(c, c.H.Backend()))
		}
		together(c, handles...)
		for _, h := range handles[1:] {
			if left := h.Memory().InUse; left > 0 {
				c.Errorf("%d bytes leak", left)
			}
		}
	})
}

// together has 64 goroutines make each call at once, on inputs that they share and that no
// call has used yet. Every other pass is for inference, and shares its weights too.
func together(c *gputest.Case, handles ...*handle.Handle) {
	collectHard(c)
	forEachCall(c, func(c *gputest.Case, call call) {
		goroutines := 64
		if call.kind == program || testing.Short() && c.H.Backend() == handle.CUDA {
			goroutines = 4
		}
		want := map[bool]bits{false: expected(c, call, false), true: expected(c, call, true)}
		shared := newScene(c, call, c.H)
		defer shared.close()
		c.Must(c.H.Sync())
		var ready, running sync.WaitGroup
		ready.Add(goroutines)
		for i := range goroutines {
			running.Go(func() {
				h, inference := handles[i/2%len(handles)], i%2 == 1
				s := shared.fork(h, inference)
				defer s.close()
				ready.Done()
				ready.Wait()
				if err := s.run(h); err != nil || s.bits() != want[inference] {
					c.Errorf("goroutine %d gets other bits than one alone: %v", i, err)
				}
			})
		}
		running.Wait()
	})
}

// A goroutine closes the inputs, or the handle that has them, while others use them on it
// and on another handle.
func TestGoroutinesCloseWhatIsInUse(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		collectHard(c)
		forEachCall(c, func(c *gputest.Case, call call) {
			want := expected(c, call, true)
			for _, closeHandle := range []bool{false, true} {
				owner := c.H
				if closeHandle {
					owner = open(c, c.H.Backend())
				}
				shared := newScene(c, call, owner)
				c.Must(owner.Sync())
				users := []*scene{shared.fork(c.H, true), shared.fork(owner, true)}
				c.Must(owner.Sync())
				var started, running sync.WaitGroup
				started.Add(len(users))
				for _, s := range users {
					running.Go(func() {
						started.Done()
						err := s.run(s.home)
						if err != nil && !errors.Is(err, handle.ErrClosed) {
							c.Errorf("got %v, want nothing or %v", err, handle.ErrClosed)
						}
						if err == nil && s.home != owner && s.outputBits() != want.outputs {
							c.Error("the call succeeds, with other bits")
						}
					})
				}
				started.Wait()
				runtime.Gosched()
				if closeHandle {
					shared.closeTwice(owner)
				}
				shared.close()
				running.Wait()
				for _, s := range users {
					s.close()
				}
			}
		})
	})
}
