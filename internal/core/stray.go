package core

import (
	"cmp"
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// A call on the handle itself runs at once, also while a capture is open. That is right
// for other goroutines, and a slip where the capture's handle was meant: the call would
// then miss the recorded work, and every replay would miss the call. These checks fail
// such a call and the capture. They take memory locked.

// capturing lists the captures that have not ended. It is guarded by memory.
var capturing []*recording

// refuseStrayUse fails a call that takes a tensor which only replays will fill.
func (c *Call) refuseStrayUse(u *use) {
	if c.capture != nil || c.internal {
		return
	}
	for _, r := range capturing {
		switch {
		case u.block.recording == r:
			c.stray(r, u.Name)
		case c.awaited == nil && slices.ContainsFunc(r.written[u.block], func(w *region) bool { return w.meets(&u.region) }):
			c.awaited, c.awaitedName = r, u.Name
			for _, earlier := range c.uses {
				c.refuseStrayWrite(earlier)
			}
		}
	}
}

// refuseStrayWrite fails a call that takes what a capture has yet to write, and writes a
// tensor that is older than the capture or that it uses. Inference beside the capture of
// a training step writes only new tensors.
func (c *Call) refuseStrayWrite(u *use) {
	r := c.awaited
	if r == nil || !u.written {
		return
	}
	if _, used := r.held[u.block]; used || u.block.lentAt < r.began {
		c.stray(r, c.awaitedName)
	}
}

func (c *Call) stray(r *recording, operand string) {
	err := errs.Argument("%s is written by a capture that has not ended, so this call must take the handle that Capture passes to its function", operand)
	c.Fail(err)
	r.err = cmp.Or(r.err, errs.In(c.name, err))
}

// refuseStrayGradients fails a recorded call whose gradients were computed beside the capture.
func (c *Call) refuseStrayGradients(grads []View) {
	for _, v := range grads {
		if r := c.capture; v.block.writtenAt > r.began && r.written[v.block] == nil && !v.isSpent() {
			c.Fail(errs.Argument("%s was written during the capture but not recorded: its tape must take the handle that Capture passes to its function", v.Name))
		}
	}
}

// checkNotAllStray refuses a capture that has recorded nothing while its handle did work.
func (r *recording) checkNotAllStray() error {
	if len(r.held) == 0 && len(r.steps) == 0 && r.queue.writtenAt > r.began {
		return errs.Argument("nothing was recorded, and the work has run once: its calls must take the handle that Capture passes to its function")
	}
	return nil
}
