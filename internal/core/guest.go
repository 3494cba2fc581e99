package core

import (
	"bytes"
	"runtime"
	"strconv"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// AsGuest runs a user's function within the call. If that makes a call on the same
// stream, which is locked, it gets an error in place of a deadlock.
func (c *Call) AsGuest(f func() error) error {
	c.queue.guest.Store(goroutine())
	defer c.queue.guest.Store(0)
	return f()
}

// lock locks q, unless this goroutine is its guest.
func (q *queue) lock() error {
	if guest := q.guest.Load(); guest != 0 && guest == goroutine() {
		return errs.Argument("the handle is in use by the Queue call that runs this function")
	}
	q.mu.Lock()
	return nil
}

// goroutine returns the number of the calling goroutine, which Go tells only in
// the first line of a trace: "goroutine 7 [running]:".
func goroutine() int64 {
	var trace [40]byte
	id, _ := strconv.ParseInt(string(bytes.Fields(trace[:runtime.Stack(trace[:], false)])[1]), 10, 64)
	return id
}
