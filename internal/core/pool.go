package core

import (
	"cmp"
	"errors"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// memory guards every pool, block and lease. One lock serves all because blocks
// are shared between streams, and it is not held while a live stream is waited for.
var memory sync.Mutex

// block is one allocation from the device.
type block struct {
	pool *pool
	size int
	ptr  cuda.Ptr // on a GPU
	host []byte   // on the CPU
	// borrowed memory is the caller's, which the pool neither counts nor frees.
	borrowed bool

	holds   int     // by a lease, calls and recordings
	readers []*pool // those of the other streams that have used it
}

// MemoryStats is what handle.MemoryStats converts from.
type MemoryStats struct {
	InUse, Peak, Reserved, Allocations int64
}

// account is what the pools of a stream and of its sides share: one limit, and
// one set of figures.
type account struct {
	limit  int64
	stats  MemoryStats
	queues []*queue // that are open

	// See FailAllocation.
	untilFailure atomic.Int64
	counted      sync.Map // of the resources that have been asked for
}

// open lists the queues that share a.
func (a *account) open() []*queue {
	memory.Lock()
	defer memory.Unlock()
	return slices.Clone(a.queues)
}

// pool keeps freed blocks for reuse. All work on a freed block was queued on
// the pool's stream, or is waited for there, so the next user needs no wait.
type pool struct {
	*account
	gpu    *cuda.Device // nil on the CPU
	stream cuda.Stream

	closed bool
	free   map[int][]*block // by size
	leases map[*lease]struct{}

	ended    int64    // calls on the stream so far
	followed progress // of another stream, which this one has last waited for
}

// progress is the work of a stream's first so many calls.
type progress struct {
	pool  *pool
	calls int64
}

// follow holds back p's stream until the work of the calls that have ended on
// other's is done. Blocks that are released together thus share one wait.
func (p *pool) follow(other *pool) error {
	now := progress{other, other.ended}
	if p.followed == now && !other.stream.Borrowed() { // Its owner queues work without calls.
		return nil
	}
	p.followed = now
	return p.stream.Follow(other.stream)
}

// blockSize rounds up to one of eight sizes in each octave, so that similar
// requests share blocks and at most an eighth is wasted.
func blockSize(bytes int) int {
	const smallest = 512
	unit := max(smallest, 1<<bits.Len(uint(bytes))>>4)
	return (max(bytes, 1) + unit - 1) / unit * unit
}

// get returns a block, held once.
func (p *pool) get(bytes int) (*block, error) {
	size := blockSize(bytes)
	if p.failsNow() {
		return nil, p.refusal(bytes)
	}
	if b := p.reuse(size); b != nil {
		return b, nil
	}
	b, err := makingRoom(p.account, func() (*block, error) { return p.allocate(size) })
	if errors.Is(err, errs.ErrOutOfMemory) {
		err = p.refusal(bytes)
	}
	return b, err
}

// makingRoom calls allocate again, without the free blocks, if it runs out of memory.
func makingRoom[R any](a *account, allocate func() (R, error)) (R, error) {
	made, err := allocate()
	if errors.Is(err, errs.ErrOutOfMemory) {
		if err = a.trim(); err == nil {
			return allocate()
		}
	}
	return made, err
}

func (p *pool) refusal(bytes int) error {
	inUse := p.figures().InUse
	if inUse+int64(blockSize(bytes)) > p.limit {
		return errs.OutOfMemory("%d bytes are asked for, %d are in use, and the limit is %d", bytes, inUse, p.limit)
	}
	return errs.OutOfMemory("%d bytes are asked for, %d are in use, and other handles or programs hold the rest of the device", bytes, inUse)
}

func (p *pool) reuse(size int) *block {
	memory.Lock()
	defer memory.Unlock()
	list := p.free[size]
	if len(list) == 0 {
		return nil
	}
	b := list[len(list)-1]
	p.free[size] = slices.Delete(list, len(list)-1, len(list))
	p.lend(b)
	return b
}

func (p *pool) allocate(size int) (*block, error) {
	if !p.reserve(size) {
		return nil, errs.ErrOutOfMemory
	}
	b := &block{pool: p, size: size}
	var err error
	if p.gpu == nil {
		b.host = hostBytes(size)
	} else if b.ptr, err = p.gpu.Alloc(size); err != nil {
		p.reserve(-size)
		return nil, err
	}
	memory.Lock()
	defer memory.Unlock()
	p.stats.Allocations++
	p.lend(b)
	return b, nil
}

// hostBytes allocates memory that starts on a cache line.
func hostBytes(size int) []byte {
	const line = 64
	raw := make([]byte, size+line)
	skip := int(-uintptr(unsafe.Pointer(&raw[0])) % line)
	return raw[skip : skip+size]
}

func (p *pool) reserve(size int) bool {
	memory.Lock()
	defer memory.Unlock()
	if p.stats.Reserved+int64(size) > p.limit {
		return false
	}
	p.stats.Reserved += int64(size)
	return true
}

func (p *pool) lend(b *block) {
	b.holds = 1
	p.stats.InUse += int64(b.size)
	p.stats.Peak = max(p.stats.Peak, p.stats.InUse)
}

// hold holds b for work on the stream of user.
func (b *block) hold(user *pool) {
	b.holds++
	if user != b.pool && !slices.Contains(b.readers, user) {
		b.readers = append(slices.DeleteFunc(b.readers, func(p *pool) bool { return p.closed }), user)
	}
}

// release drops one hold. Errors of the driver are dropped here: they come from
// a failed device, which every later call reports.
func (b *block) release() {
	if b.holds--; b.holds > 0 || b.borrowed {
		return
	}
	p := b.pool
	for _, reader := range b.readers {
		switch {
		case p.gpu == nil || reader.closed:
		case p.closed:
			_ = reader.stream.Sync()
		default:
			_ = p.follow(reader)
		}
	}
	b.readers = nil
	p.stats.InUse -= int64(b.size)
	if p.closed {
		p.stats.Reserved -= int64(b.size)
		_ = b.destroy()
		return
	}
	p.free[b.size] = append(p.free[b.size], b)
}

func (b *block) destroy() error {
	if b.pool.gpu == nil {
		b.host = nil
		return nil
	}
	return b.pool.gpu.Free(b.ptr)
}

// trim gives the free blocks back to the device.
func (a *account) trim() (err error) {
	for _, q := range a.open() {
		err = cmp.Or(err, q.pool.drop(false))
	}
	return err
}

// close ends every lease and frees all that no other stream holds.
func (p *pool) close() error { return p.drop(true) }

// drop frees the free blocks once the stream is done with them. It waits without
// the lock, which every other stream needs.
func (p *pool) drop(closing bool) (err error) {
	var done cuda.Event
	memory.Lock()
	if closing {
		for l := range p.leases {
			l.endLocked()
		}
		p.queues = slices.DeleteFunc(p.queues, func(q *queue) bool { return q.pool == p })
	}
	waits := p.gpu != nil && !p.closed
	if waits {
		if done, err = p.gpu.NewEvent(); err == nil {
			err = p.stream.Record(done)
		}
	}
	free := p.free
	p.free, p.closed = map[int][]*block{}, p.closed || closing
	for size, list := range free {
		p.stats.Reserved -= int64(size * len(list))
	}
	memory.Unlock()

	if waits && err == nil {
		err = done.Sync()
	}
	for _, list := range free {
		for _, b := range list {
			err = cmp.Or(err, b.destroy())
		}
	}
	return cmp.Or(err, done.Close())
}

func (p *pool) figures() MemoryStats {
	memory.Lock()
	defer memory.Unlock()
	return p.stats
}
