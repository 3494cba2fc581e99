package core

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// MemoryStats is what handle.MemoryStats converts from.
type MemoryStats struct {
	InUse, Peak, Reserved, Allocations int64
}

// account is what the pools of a stream and of its sides share: one limit, and
// one set of figures.
type account struct {
	limit  int64
	stats  MemoryStats
	spare  int64    // the bytes of its spares, which stats leaves out
	queues []*queue // that are open

	// See overgrown.
	trimmedAtPeak int64
	repeatedTrims int64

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

// pool keeps freed memory for reuse. All work on a freed block was queued on
// the pool's stream, or is waited for there, so the next user needs no wait.
type pool struct {
	*account
	gpu    *cuda.Device // nil on the CPU
	stream cuda.Stream

	closed bool
	free   arena
	leases []*lease

	drained  atomic.Int64 // the work of the calls before this one, as the queue counts them, is done
	ended    int64        // calls on the stream so far
	followed progress     // of another stream, which this one has last waited for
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

// get returns a block, held once.
func (p *pool) get(bytes int) (*block, error) {
	size := blockSize(bytes)
	if p.failsNow() {
		return nil, p.refusal(bytes)
	}
	if b := p.reuse(size, p.largestSlabFor(size)); b != nil {
		return b, nil
	}
	if p.overgrown(size) {
		if err := p.trim(); err != nil {
			return nil, err
		}
	}
	b, err := makingRoom(p, size, func() (*block, error) { return p.allocate(size) })
	if !errors.Is(err, errs.ErrOutOfMemory) {
		return b, err
	}
	if b := p.reuse(size, math.MaxInt); b != nil {
		return b, nil
	}
	return nil, p.refusal(bytes)
}

// largestSlabFor bounds the slab that a request splits, since none of a slab can go
// back to the device while a part of it is lent. That costs most near the limit.
func (a *account) largestSlabFor(size int) int {
	return max(size+size/2, 16*min(size, int(a.limit/128)))
}

// overgrown tells whether the idle slabs should go before one of size bytes is added:
// when sizes grow, each slab is too small for the next request. If that happens again
// at the same peak the work needs those slabs, so the pool may then keep more.
func (a *account) overgrown(size int) bool {
	memory.Lock()
	defer memory.Unlock()
	const slack = 1 << 20 // Less is not worth a wait for the device.
	peak := max(a.stats.Peak, a.stats.InUse+int64(size))
	if peak != a.trimmedAtPeak {
		a.repeatedTrims = 0
	}
	if a.stats.Reserved+int64(size)-peak <= slack+peak/4*(2+a.repeatedTrims) {
		return false
	}
	a.trimmedAtPeak = peak
	a.repeatedTrims++
	return true
}

// makingRoom calls allocate again, without the idle slabs, if it runs out of memory, and then with ever less
// of the spares. Those lose a piece in any case, or the slabs would come and go at every step.
func makingRoom[R any](p *pool, bytes int, allocate func() (R, error)) (R, error) {
	made, err := allocate()
	if !errors.Is(err, errs.ErrOutOfMemory) {
		return made, err
	}
	giveWay(p.owns)
	if err := p.trim(); err != nil {
		return made, err
	}
	for {
		if made, err = allocate(); !errors.Is(err, errs.ErrOutOfMemory) || !p.takeSpare(bytes) {
			return made, err
		}
	}
}

func (p *pool) refusal(bytes int) error {
	stats, size := p.figures(), int64(blockSize(bytes))
	cause := "other handles or programs hold the rest of the device"
	switch {
	case stats.InUse+size > p.limit:
		return errs.OutOfMemory("%d bytes are asked for, %d are in use, and the limit is %d", bytes, stats.InUse, p.limit)
	case stats.Reserved+size > p.limit:
		cause = "what is free below the limit is in smaller pieces"
	}
	return errs.OutOfMemory("%d bytes are asked for, %d are in use, and %s", bytes, stats.InUse, cause)
}

func (p *pool) reuse(size, largestSlab int) *block {
	memory.Lock()
	defer memory.Unlock()
	if s := p.free.take(size, largestSlab); s != nil {
		return p.lend(s)
	}
	return nil
}

func (p *pool) allocate(size int) (*block, error) {
	if !p.reserve(size) {
		return nil, errs.ErrOutOfMemory
	}
	s := &slab{size: size}
	var err error
	if p.gpu == nil {
		s.host = hostBytes(size)
	} else if s.ptr, err = p.gpu.Alloc(size); err != nil {
		p.reserve(-size)
		return nil, err
	}
	memory.Lock()
	defer memory.Unlock()
	p.stats.Allocations++
	return p.lend(&span{slab: s, size: size}), nil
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
	if p.stats.Reserved+p.spare+int64(size) > p.limit {
		return false
	}
	p.stats.Reserved += int64(size)
	return true
}

func (p *pool) lend(s *span) *block {
	p.stats.InUse += int64(s.size)
	p.stats.Peak = max(p.stats.Peak, p.stats.InUse)
	return newBlock(p, s)
}

// put takes back a block that nothing holds. Errors of the driver are dropped here:
// they come from a failed device, which every later call reports.
func (p *pool) put(b *block) {
	slab := b.span.slab
	for _, reader := range b.readers {
		switch {
		case p.gpu == nil || reader.closed:
		case p.closed:
			end, _ := reader.mark()
			slab.busy = append(slab.busy, end)
		default:
			_ = p.follow(reader)
		}
	}
	p.stats.InUse -= int64(b.span.size)
	b.host = nil
	if s := p.free.put(b.span); p.closed && s.whole() {
		p.free.remove(s)
		p.stats.Reserved -= int64(slab.size)
		memory.after = append(memory.after, func() { _ = p.destroy(slab) })
	}
}

// mark returns an event at the present end of p's stream.
func (p *pool) mark() (cuda.Event, error) {
	end, err := p.gpu.NewEvent()
	if err != nil {
		return end, err
	}
	return end, p.stream.Record(end)
}

// destroy waits for the device, so memory must not be locked.
func (p *pool) destroy(s *slab) (err error) {
	if p.gpu == nil {
		s.host = nil
		return nil
	}
	for _, end := range s.busy {
		err = cmp.Or(err, end.Sync(), end.Close())
	}
	return cmp.Or(err, p.gpu.Free(s.ptr))
}

// trim gives the idle slabs back to the device.
func (a *account) trim() (err error) {
	for _, q := range a.open() {
		err = cmp.Or(err, q.pool.drop(false))
	}
	return err
}

// close ends every lease and frees all that no other stream holds.
func (p *pool) close() error { return p.drop(true) }

// drop frees the idle slabs once the stream is done with them.
func (p *pool) drop(closing bool) (err error) {
	var done cuda.Event
	memory.Lock()
	if closing {
		for len(p.leases) > 0 {
			p.leases[len(p.leases)-1].endLocked()
		}
		p.queues = slices.DeleteFunc(p.queues, func(q *queue) bool { return q.pool == p })
	}
	idle := p.free.evict()
	waits := p.gpu != nil && !p.closed && (closing || len(idle) > 0)
	if waits {
		done, err = p.mark()
	}
	p.closed = p.closed || closing
	for _, s := range idle {
		p.stats.Reserved -= int64(s.size)
	}
	memory.Unlock()

	if waits && err == nil {
		err = done.Sync()
	}
	for _, s := range idle {
		err = cmp.Or(err, p.destroy(s))
	}
	return cmp.Or(err, done.Close())
}

func (p *pool) figures() MemoryStats {
	memory.Lock()
	defer memory.Unlock()
	stats := p.stats
	stats.Reserved += p.spare
	return stats
}
