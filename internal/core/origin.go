package core

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// Origin is the queued work that fills some arrays, which then do not change but by a
// replay of that work. It lets any stream read them, though nothing has waited for it.
type Origin struct {
	// Work that was queued at once has these.
	pool      *pool
	call      int64
	followers []*pool // guarded by memory

	// Work that was recorded has these.
	recording *recording
	block     *block
}

// Origin returns that of the arrays which c is making, of which v is one that is not empty.
func (c *Call) Origin(v View) *Origin {
	if c.capture != nil {
		return &Origin{recording: c.capture, block: v.block}
	}
	return &Origin{pool: c.queue.pool, call: c.queue.calls}
}

// Recorded tells whether each replay of a recording makes the arrays again.
func (o *Origin) Recorded() bool { return o.recording != nil }

// version changes with each replay. It is 0 before the first.
func (o *Origin) version() int64 {
	if !o.Recorded() {
		return 0
	}
	memory.Lock()
	defer memory.Unlock()
	return o.block.writtenAt
}

// After has the work of c come after that of o, which made the named operand. Where that
// is a recording, the caller orders its replays, and c or its own replay is refused until the first.
func (c *Call) After(name string, o *Origin) {
	switch own := c.queue.pool; {
	case c.err != nil || c.capture != nil && c.capture == o.recording:
	case o.Recorded() && c.capture != nil:
		c.StandInFor(o, func() StandIn { return replayed{o, name} })
	case o.Recorded():
		c.Fail(replayed{o, name}.Check())
		c.Fence()
	case own != o.pool && own.gpu != nil && o.pool.drained.Load() <= o.call:
		memory.Lock()
		defer memory.Unlock()
		if !o.pool.closed && !slices.Contains(o.followers, own) {
			o.followers = own.joining(o.followers)
			c.Fail(own.follow(o.pool))
		}
	}
}

// replayed refuses to read what a recording has yet to make.
type replayed struct {
	origin *Origin
	name   string
}

func (r replayed) Check() error {
	if r.origin.version() == 0 {
		return errs.Argument("%s is made by a recording that has not been replayed", r.name)
	}
	return nil
}

func (replayed) Apply(*Call) {}
func (replayed) Close()      {}

// Fence has the next kernel of c's stream or capture start only when all before it have ended.
// Later ones may then take what those wrote for constant, and read it before awaitPriorGrid.
func (c *Call) Fence() { *c.fence() = true }

func (c *Call) fence() *bool {
	if c.capture != nil {
		return &c.capture.fenced
	}
	return &c.queue.fenced
}
