package handle

import (
	"time"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Event is a point in the stream of a handle.
type Event core.Event

// Event marks the end of the work queued so far. The caller closes the event.
func (h *Handle) Event() (e *Event, err error) {
	err = core.Do(h.stream(), "handle.Event", func(c *core.Call) error {
		e = (*Event)(c.Event())
		return nil
	})
	return e, err
}

// WaitFor holds back h's later work until e, an event of any handle on the same
// device, has passed. It does not block the caller.
func (h *Handle) WaitFor(e *Event) error {
	return core.Do(h.stream(), "handle.WaitFor", func(c *core.Call) error { return c.WaitFor((*core.Event)(e)) })
}

// Since waits for both events, and returns the device's time from start to e.
func (e *Event) Since(start *Event) (time.Duration, error) {
	elapsed, err := (*core.Event)(e).Since((*core.Event)(start))
	return elapsed, errs.In("Event.Since", err)
}

// Close frees e. It is safe twice, and on nil.
func (e *Event) Close() error { return errs.In("Event.Close", (*core.Event)(e).Close()) }
