package core

import (
	"bytes"
	"fmt"
	"runtime/debug"
	"sync/atomic"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// twin is a function of the user's that is running on the CPU in place of a kernel.
type twin struct {
	goroutine uint64
	refused   atomic.Bool // a call of its own on the stream
}

var errTwinCalls = errs.Argument("a CPU twin has made a call on the handle that runs it")

// RunTwin is [Call.Run] for a function of the user's. If that, or a goroutine that it starts,
// makes a call on the same stream, which is locked, both calls fail in place of a deadlock.
func (c *Call) RunTwin(work func()) {
	q := c.queue
	c.partlyDone = c.err == nil && c.capture == nil
	c.Queue(func(cuda.Stream) error {
		t, done := new(twin), make(chan *parallel.Escape)
		// On a new goroutine, whose children can then only be the twin's.
		go parallel.Guard(func() {
			t.goroutine, _ = lineage()
			q.twin.Store(t)
			defer q.twin.Store(nil)
			work()
		}, func(e *parallel.Escape) { done <- e })
		if (<-done).Resume(); t.refused.Load() {
			return errTwinCalls
		}
		return nil
	})
}

// refuse returns an error on the goroutine of t and on its children. t may be nil.
func (t *twin) refuse() error {
	if t == nil {
		return nil
	}
	if self, parent := lineage(); self != t.goroutine && parent != t.goroutine {
		return nil
	}
	t.refused.Store(true)
	return errTwinCalls
}

// lineage returns the numbers of this goroutine and of the one that started it, if any.
// Only a stack trace tells them.
func lineage() (self, parent uint64) {
	trace := debug.Stack()
	_, _ = fmt.Sscanf(string(trace), "goroutine %d", &self)
	_, creator, _ := bytes.Cut(trace, []byte("\ncreated by "))
	_, _ = fmt.Sscanf(string(creator), "%s in goroutine %d", new(string), &parent)
	return self, parent
}
