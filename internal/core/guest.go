package core

import (
	"runtime"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// QueueGuest is [Call.Queue] for a function of the user's. If that makes a call on the
// same stream, which is locked, it gets an error in place of a deadlock.
func (c *Call) QueueGuest(work func(cuda.Stream) error) {
	q := c.queue
	if c.capture == nil {
		c.Queue(func(s cuda.Stream) error { return q.runGuest(nil, s, work) })
		return
	}
	memory.Lock()
	recorded := &guest{c.capture, tick()}
	if c.capture.late == nil {
		c.capture.late = map[*lease]lateLease{}
	}
	memory.Unlock()
	c.Queue(func(s cuda.Stream) error { return q.runGuest(recorded, s, work) })
}

// RunTwin is [Call.QueueGuest] for the CPU twin of a kernel, whose operands the call holds.
func (c *Call) RunTwin(work func()) {
	q := c.queue
	c.partlyDone = c.err == nil && c.capture == nil
	c.Queue(func(s cuda.Stream) error {
		return q.runGuest(nil, s, func(cuda.Stream) error {
			work()
			return nil
		})
	})
}

// guest is a function of the user's in a recording.
type guest struct {
	capture  *recording
	queuedAt int64 // by the clock
}

func (q *queue) runGuest(recorded *guest, s cuda.Stream, work func(cuda.Stream) error) error {
	set := func(id int64, recorded *guest) {
		q.guest.Store(id)
		memory.Lock()
		defer memory.Unlock()
		q.recordedGuest = recorded
	}
	runtime.LockOSThread() // The thread then stands for the goroutine.
	defer runtime.UnlockOSThread()
	set(parallel.Thread(), recorded)
	defer set(0, nil)
	return work(s)
}

// lateLease is a lease that ended after a capture had recorded a guest.
type lateLease struct {
	block   *block
	endedAt int64
}

// keepForGuests keeps the block of a lease that ends. A recorded guest runs only when
// its capture has ended, and may then ask for any tensor that was open when it was
// queued. The caller has locked memory.
func keepForGuests(l *lease, b *block) {
	for _, r := range capturing {
		if r.late == nil || b.pool.gpu != r.queue.config.GPU {
			continue
		}
		if r.late[l] = (lateLease{b, tick()}); b.recording != r { // It has the memory of its own.
			b.hold(r.queue.pool)
		}
	}
}

func (r *recording) dropLate() {
	for _, l := range r.late {
		if l.block.recording != r {
			l.block.release()
		}
	}
	r.late = nil
}

// closedSinceQueued returns a if it was open when the running guest was recorded, and is
// closed now. Otherwise the view is absent.
func (q *queue) closedSinceQueued(a Array) View {
	memory.Lock()
	defer memory.Unlock()
	if g := q.recordedGuest; g != nil && a.Err == nil && a.storage != nil {
		if l := g.capture.late[a.storage.lease]; l.endedAt > g.queuedAt {
			return View{Layout: a.Layout, Type: a.Type, block: l.block}
		}
	}
	return View{}
}

// lock locks q, unless this goroutine is its guest.
func (q *queue) lock() error {
	if guest := q.guest.Load(); guest != 0 && guest == parallel.Thread() {
		return errs.Argument("the handle is in use by the call that runs this function")
	}
	q.mu.Lock()
	return nil
}
