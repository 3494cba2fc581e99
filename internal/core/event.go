package core

import (
	"cmp"
	"runtime"
	"sync"
	"time"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Event is what handle.Event is defined over.
type Event struct {
	gpu     *cuda.Device
	mark    cuda.Event // on a GPU
	time    time.Time  // on the CPU
	open    bool       // guarded by events, as is users
	users   int
	cleanup runtime.Cleanup
}

// events is never held while an event is waited for.
var events sync.Mutex

// Event marks the present end of the stream.
func (c *Call) Event() *Event {
	if c.Immediate("an event"); c.err != nil {
		return nil
	}
	e := &Event{gpu: c.GPU(), time: time.Now(), open: true}
	if e.gpu != nil {
		if e.mark, c.err = e.gpu.NewEvent(); c.err != nil {
			return nil
		}
		e.cleanup = runtime.AddCleanup(e, func(mark cuda.Event) { _ = mark.Close() }, e.mark)
		if c.err = c.queue.pool.stream.Record(e.mark); c.err != nil {
			return nil
		}
	}
	return e
}

// withEvents runs f while the events of list, which must be on gpu, stay alive.
func withEvents(gpu *cuda.Device, f func() error, list ...*Event) error {
	events.Lock()
	defer events.Unlock()
	for _, e := range list {
		switch {
		case e == nil:
			return errs.Argument("the event is nil")
		case !e.open:
			return errs.Closed("the event is closed")
		case e.gpu != gpu:
			return errs.Argument("the event is on another device")
		}
	}
	for _, e := range list {
		e.users++
	}
	events.Unlock()
	err := f()
	events.Lock()
	for _, e := range list {
		e.users--
		err = cmp.Or(err, e.destroyIfDone())
	}
	return err
}

func (e *Event) destroyIfDone() error {
	if e.open || e.users > 0 {
		return nil
	}
	return e.mark.Close()
}

// WaitFor holds back later work until e has passed.
func (c *Call) WaitFor(e *Event) error {
	if c.Immediate("waiting for an event"); c.err != nil {
		return c.err
	}
	return withEvents(c.GPU(), func() error {
		if e.gpu == nil {
			return nil
		}
		return c.queue.pool.stream.Wait(e.mark)
	}, e)
}

// Since waits for both events, and returns the time from start to e.
func (e *Event) Since(start *Event) (elapsed time.Duration, err error) {
	var gpu *cuda.Device
	if e != nil {
		gpu = e.gpu
	}
	err = withEvents(gpu, func() (err error) {
		if elapsed = e.time.Sub(start.time); gpu != nil {
			elapsed, err = e.mark.Since(start.mark)
		}
		return err
	}, e, start)
	return elapsed, err
}

// Close frees e.
func (e *Event) Close() error {
	events.Lock()
	defer events.Unlock()
	if e == nil || !e.open {
		return nil
	}
	e.open = false
	e.cleanup.Stop()
	return e.destroyIfDone()
}
