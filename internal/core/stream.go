// Package core is what the public packages are defined over: streams, their
// memory, tensors, and the Call through which every operation reaches them.
//
// An operation reads
//
//	return core.Do((*core.Stream)(h), "pkg.Op", func(c *core.Call) error {
//		y, x := core.In(c, "y", y), core.In(c, "x", x)
//		if c.Distinct(y, x); c.Err() != nil {
//			return c.Err()
//		}
//		// Check the shapes, then:
//		if c.GPU() != nil {
//			core.Launch(c, &opKernels, "op_"+x.Type.String(), grid, args)
//		} else {
//			c.Run(func() { … core.Slice[float32](y) … })
//		}
//		return nil
//	})
//
// The body only describes the work. Under capture the work is done later, and
// many times, so the body must not touch the contents of an array itself. It declares
// each operand that it writes, as by Distinct, and by Updates those that it also reads.
package core

import (
	"cmp"
	"io"
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// Config is the settings of a stream.
type Config struct {
	GPU         *cuda.Device // nil for the CPU
	Stream      uintptr      // the caller's CUstream, or 0 for a new one
	Reason      string       // why this device was taken
	MemoryLimit int64        // 0 for the device's own
	NoCuBLAS    bool
	TF32        bool
	Debug       bool
}

// Stream is what handle.Handle is defined over.
type Stream struct {
	queue *queue
	// capture is set on the stream that Capture passes on, and parent is then
	// the stream that made it.
	capture *recording
	parent  *Stream
}

// queue is the state behind a Stream, apart from it so that a cleanup can close
// the one when the other is unreachable.
type queue struct {
	config Config
	pool   *pool
	side   bool // not the first of its account

	mu         sync.Mutex   // held through a call
	guest      atomic.Int64 // the thread that runs a guest, or 0
	call       Call         // the one in progress, unless that is recorded
	calls      int64        // so far
	fenced     bool         // see Call.Fence
	closed     bool
	recordings map[*recording]struct{}
	resources  map[any]io.Closer
	operands   map[reflect.Type]any // room for those of RunOn
	log        *indexLog            // one of the resources, or nil

	// These are guarded by memory.
	recordedGuest *guest // that is running, or nil
	spareUses     []*use
	writtenAt     int64 // when a call last wrote, by the clock
}

// NewStream makes a stream.
func NewStream(config Config) (*Stream, error) {
	var stream cuda.Stream
	var err error
	switch gpu := config.GPU; {
	case gpu == nil: // Go cannot recover from an allocation that fails.
		config.MemoryLimit = min(cmp.Or(config.MemoryLimit, memlimit.Default()), memlimit.Machine())
	case config.Stream != 0:
		stream, err = gpu.BorrowStream(config.Stream)
	default:
		stream, err = gpu.NewStream()
	}
	if err != nil {
		return nil, err
	}
	if config.MemoryLimit == 0 {
		config.MemoryLimit = config.GPU.Memory
	}
	return newStream(config, &account{limit: config.MemoryLimit}, stream), nil
}

// Side makes a stream that prepares work for the call's own, and whose kernels
// therefore go first. It shares that stream's memory limit, and is closed with it.
func (c *Call) Side() *Stream {
	config := c.queue.config
	config.Stream = 0
	var stream cuda.Stream
	if c.Immediate("making a stream"); c.err == nil && config.GPU != nil {
		stream, c.err = config.GPU.NewUrgentStream()
	}
	if c.err != nil {
		return nil
	}
	return newStream(config, c.queue.pool.account, stream)
}

func newStream(config Config, a *account, stream cuda.Stream) *Stream {
	p := &pool{account: a, gpu: config.GPU, stream: stream}
	s := &Stream{queue: &queue{config: config, pool: p, recordings: map[*recording]struct{}{}, resources: map[any]io.Closer{}, operands: map[reflect.Type]any{}}}
	memory.Lock()
	defer memory.Unlock()
	s.queue.side = len(a.queues) > 0
	a.queues = append(a.queues, s.queue)
	// Closing waits for the device, which a cleanup itself must not do.
	runtime.AddCleanup(s, func(q *queue) { go func() { _ = q.close() }() }, s.queue)
	return s
}

func (s *Stream) valid() bool { return s != nil && s.queue != nil }

// Config returns the settings, with the memory limit that is in force.
func (s *Stream) Config() Config {
	if !s.valid() {
		return Config{}
	}
	return s.queue.config
}

// Memory returns the pool's figures.
func (s *Stream) Memory() MemoryStats {
	if !s.valid() {
		return MemoryStats{}
	}
	return s.queue.pool.figures()
}

// Room returns how many more bytes the pool could lend now: what its limit leaves or,
// if that is less, what it keeps and other programs have left free on the GPU.
func (s *Stream) Room() int64 {
	config, stats := s.Config(), s.Memory()
	room := config.MemoryLimit - stats.InUse
	if config.GPU != nil {
		if free, err := config.GPU.FreeMemory(); err == nil { // The next call reports a failed device.
			room = min(room, free+stats.Reserved-stats.InUse+s.queue.pool.sparedByOthers())
		}
	}
	return room
}

// ResetPeak lowers the peak to what is in use.
func (s *Stream) ResetPeak() {
	if s.valid() {
		memory.Lock()
		defer memory.Unlock()
		s.queue.pool.stats.Peak = s.queue.pool.stats.InUse
	}
}

// Close waits for the queued work and frees everything. The stream of a capture
// only borrows, so on that one it does nothing.
func (s *Stream) Close() error {
	if !s.valid() || s.capture != nil {
		return nil
	}
	return s.queue.close()
}

func (q *queue) close() error {
	if err := q.lock(); err != nil {
		return err
	}
	defer q.mu.Unlock()
	if q.closed {
		return nil
	}
	q.closed = true
	err := cmp.Or(q.drain(), q.log.untold())
	for _, other := range q.pool.open() {
		if other.side && !q.side {
			err = cmp.Or(err, other.close())
		}
	}
	for r := range q.recordings {
		err = cmp.Or(err, r.closeLocked())
	}
	for _, resource := range q.resources {
		err = cmp.Or(err, resource.Close())
	}
	if clear(q.resources); !q.side {
		q.pool.freeSpares()
	}
	err = cmp.Or(err, q.pool.close())
	if q.pool.gpu != nil {
		err = cmp.Or(err, q.pool.stream.Close())
	}
	return err
}

// drain waits for the queued work. The CPU has done its work in the call.
func (q *queue) drain() error {
	if q.pool.gpu != nil {
		if err := q.pool.stream.Sync(); err != nil {
			return err
		}
	}
	q.pool.drained.Store(q.calls)
	q.log.settle()
	return nil
}

var errNoHandle = errs.Argument("the handle is nil, or was not made by handle.New")

// enter locks the stream for a call.
func (s *Stream) enter() error {
	if !s.valid() {
		return errNoHandle
	}
	if err := s.queue.lock(); err != nil {
		return err
	}
	switch {
	case s.queue.closed:
		s.queue.mu.Unlock()
		return errs.Closed("the handle is closed")
	case s.capture != nil && s.capture.ended:
		s.queue.mu.Unlock()
		return errs.Closed("the handle's capture has ended")
	}
	return nil
}
