package measure

import (
	"cmp"
	"errors"

	"github.com/edgewise-go/edgewise/handle"
)

// With runs body on another handle, whose options must lead to r's device.
// Its lines, notes and failures are r's.
func (r *Run) With(options handle.Options, body func(r *Run)) {
	r.Do("on a handle of its own", func(c *Case) {
		options.Device = r.H.Backend()
		h, err := handle.New(options)
		if !c.Check(err) {
			return
		}
		c.Defer(h.Close)
		inner := &Run{H: h, emit: r.emit, log: r.log, noted: r.noted, random: r.random}
		if inner.Clock, err = NewClock(h); c.Check(cmp.Or(err, r.H.Sync())) {
			body(inner)
			c.Check(errors.Join(append(inner.failures, inner.Clock.Close())...))
		}
	})
}
