package core

import (
	"cmp"
	"slices"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
)

// Code is a user's module on one GPU. Like a block, it lasts while its owner, a call or a
// recording holds it, and then until the queued work is done.
type Code struct {
	*cuda.UserModule

	// These are guarded by memory.
	holds int
	users []*pool // of the streams that have launched it
}

// NewCode returns m, held once.
func NewCode(m *cuda.UserModule) *Code { return &Code{UserModule: m, holds: 1} }

// HoldCode holds code until the caller releases it, and under capture also until the
// recording is closed.
func (c *Call) HoldCode(code *Code) {
	memory.Lock()
	defer memory.Unlock()
	code.holds++
	if r := c.capture; r != nil && !slices.Contains(r.code, code) {
		code.holds, r.code = code.holds+1, append(r.code, code)
	}
	code.users = c.queue.pool.joining(code.users)
}

// Release drops one hold. After the last it waits for the work that is queued, and
// unloads the module.
func (code *Code) Release() (err error) {
	memory.Lock()
	if code.holds--; code.holds > 0 {
		memory.Unlock()
		return nil
	}
	var ends []cuda.Event
	for _, p := range code.users {
		if !p.closed {
			end, failure := p.mark()
			ends, err = append(ends, end), cmp.Or(err, failure)
		}
	}
	memory.Unlock()
	for _, end := range ends {
		err = cmp.Or(err, end.Sync(), end.Close())
	}
	return cmp.Or(err, code.Close())
}
