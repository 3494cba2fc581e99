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

// together has many goroutines make each call at once, on inputs that they share and that no
// call has used yet. Every other pass is for inference, and shares its weights too. Some
// goroutines capture the call and replay it.
func together(c *gputest.Case, handles ...*handle.Handle) {
	collectHard(c)
	forEachCall(c, func(c *gputest.Case, call call) {
		want := map[bool]bits{false: expected(c, call, false)}
		shared := newScene(c, call, c.H)
		defer shared.close()
		if call.kind == pass {
			want[true] = expected(c, call, true)
		}
		goroutines, captures := shared.crowd(), call.kind != program && capturable(c, call)
		c.Must(c.H.Sync())
		var ready, running sync.WaitGroup
		ready.Add(goroutines)
		for i := range goroutines {
			running.Go(func() {
				h, inference := handles[i/2%len(handles)], call.kind == pass && i%2 == 1
				s := shared.fork(h, inference)
				defer s.close()
				run := s.run
				if captures && i%16 == 2 {
					run = s.replay
				}
				ready.Done()
				ready.Wait()
				if err := run(h); err != nil || s.outputBits() != want[inference].outputs {
					c.Errorf("goroutine %d gets other bits than one alone: %v", i, err)
				}
			})
		}
		if running.Wait(); shared.inputBits() != want[false].inputs {
			c.Error("an input has changed")
		}
	})
}

// crowd returns the number of goroutines for a call: 64 if they share more than tensors, unless
// that is slow.
func (s *scene) crowd() int {
	const few = 4
	if s.call.kind == program || testing.Short() && (s.call.kind == pass || s.home.Backend() == handle.CUDA) {
		return few
	}
	goroutines := few
	for _, o := range s.operands {
		if t, isTensor := o.value.(tensor); isTensor && t.Len() >= many {
			return few
		} else if !isTensor && (o.role == input || o.role == weights) {
			goroutines = 64
		}
	}
	return goroutines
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
						got := newReader(s.home) // A result may need what is closed.
						if err == nil {
							got.read(s.outputs()...)
							err = got.err
						}
						if !errors.Is(err, handle.ErrClosed) && (err != nil || got.hash.Sum64() != want.outputs) {
							c.Errorf("got %v, want the right bits or %v", err, handle.ErrClosed)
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
