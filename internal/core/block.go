package core

import (
	"slices"
	"sync"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
)

// memory guards every pool, block and lease. One lock serves all because blocks
// are shared between streams, so nothing may wait for a device while it is held.
var memory memoryLock

type memoryLock struct {
	sync.Mutex
	after []func() // work that waits, for Unlock to do
}

func (m *memoryLock) Unlock() {
	after := m.after
	m.after = nil
	m.Mutex.Unlock()
	for _, work := range after {
		work()
	}
}

// block is memory from the time that it is lent until its last hold is released.
type block struct {
	pool *pool
	ptr  cuda.Ptr // on a GPU
	host []byte   // on the CPU
	// span is nil for the caller's memory, which the pool neither counts nor frees.
	span *span
	// recording is set for a block that was allocated under capture, from that arena.
	recording *recording

	holds   int     // by a lease, calls and recordings
	readers []*pool // those of the other streams that have used it

	contents
}

// newBlock returns a block of s, held once.
func newBlock(p *pool, s *span) *block {
	b := &block{pool: p, span: s, holds: 1}
	if b.lentAt = tick(); p.gpu == nil {
		b.host = s.slab.host[s.offset:][:s.size]
	} else {
		b.ptr = s.slab.ptr + cuda.Ptr(s.offset)
	}
	return b
}

// hold holds b for work on the stream of user.
func (b *block) hold(user *pool) {
	b.holds++
	if b.recording != nil {
		b = b.span.slab.backing
	}
	if user != b.pool {
		b.readers = user.joining(b.readers)
	}
}

// joining returns a set of pools with p in it. Closed ones may go.
func (p *pool) joining(set []*pool) []*pool {
	if slices.Contains(set, p) {
		return set
	}
	return append(slices.DeleteFunc(set, func(other *pool) bool { return other.closed }), p)
}

// release drops one hold.
func (b *block) release() {
	if b.holds--; b.holds > 0 || b.span == nil {
		return
	}
	if b.recording != nil {
		b.recording.put(b)
	} else {
		b.pool.put(b)
	}
}
