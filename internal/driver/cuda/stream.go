package cuda

import (
	"errors"
	"time"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/errs"
)

var (
	cuStreamCreate       = declare("cuStreamCreate")
	cuStreamCreateRanked = declare("cuStreamCreateWithPriority")
	cuStreamDestroy      = declare("cuStreamDestroy_v2")
	cuStreamGetCtx       = declare("cuStreamGetCtx")
	cuStreamSynchronize  = declare("cuStreamSynchronize")
	cuStreamWaitEvent    = declare("cuStreamWaitEvent")
	cuStreamBeginCapture = declare("cuStreamBeginCapture_v2")
	cuStreamEndCapture   = declare("cuStreamEndCapture")
	cuEventCreate        = declare("cuEventCreate")
	cuEventDestroy       = declare("cuEventDestroy_v2")
	cuEventRecord        = declare("cuEventRecord")
	cuEventSynchronize   = declare("cuEventSynchronize")
	cuEventElapsedTime   = declare("cuEventElapsedTime")
	cuGraphInstantiate   = declare("cuGraphInstantiateWithFlags")
	cuGraphDestroy       = declare("cuGraphDestroy")
	cuGraphLaunch        = declare("cuGraphLaunch")
	cuGraphExecDestroy   = declare("cuGraphExecDestroy")
)

// Stream is an ordered queue of work on a device.
type Stream struct {
	device   *Device
	handle   uintptr
	borrowed bool
}

// nonBlocking streams do not wait for the default one.
const nonBlocking = 1

// NewStream makes a stream.
func (d *Device) NewStream() (Stream, error) {
	s := Stream{device: d}
	err := d.call(cuStreamCreate, uintptr(unsafe.Pointer(&s.handle)), nonBlocking)
	return s, err
}

// NewUrgentStream is NewStream for kernels that take the next free place on the
// device, though those of other streams have waited longer.
func (d *Device) NewUrgentStream() (Stream, error) {
	s, priority := Stream{device: d}, -1
	err := d.call(cuStreamCreateRanked, uintptr(unsafe.Pointer(&s.handle)), nonBlocking, uintptr(priority))
	return s, err
}

// BorrowStream returns a CUstream of d's context as a stream that Close leaves alone.
func (d *Device) BorrowStream(handle uintptr) (Stream, error) {
	const perThread = 2
	if handle == perThread {
		return Stream{}, errs.Argument("Stream is CU_STREAM_PER_THREAD, and goroutines change threads")
	}
	var context uintptr
	if err := d.call(cuStreamGetCtx, handle, uintptr(unsafe.Pointer(&context))); err != nil {
		return Stream{}, err
	}
	if context != d.context {
		return Stream{}, errs.Argument("Stream belongs to the context %#x, so Context must be that", context)
	}
	return Stream{device: d, handle: handle, borrowed: true}, nil
}

// Handle returns the CUstream, for CUDA libraries.
func (s Stream) Handle() uintptr { return s.handle }

// Borrowed tells whether s is the caller's.
func (s Stream) Borrowed() bool { return s.borrowed }

// Sync waits for the queued work.
func (s Stream) Sync() error { return s.device.call(cuStreamSynchronize, s.handle) }

// Close destroys s, unless it is borrowed.
func (s Stream) Close() error {
	if s.borrowed {
		return nil
	}
	return s.device.call(cuStreamDestroy, s.handle)
}

// Record sets e to the present end of s.
func (s Stream) Record(e Event) error { return s.device.call(cuEventRecord, e.handle, s.handle) }

// Wait holds back later work on s until e has passed.
func (s Stream) Wait(e Event) error { return s.device.call(cuStreamWaitEvent, s.handle, e.handle, 0) }

// Follow holds back later work on s until what other has queued is done.
func (s Stream) Follow(other Stream) error {
	e, err := s.device.NewEvent()
	if err != nil {
		return err
	}
	return errors.Join(other.Record(e), s.Wait(e), e.Close())
}

// Event is a point in a stream.
type Event struct {
	device *Device
	handle uintptr
}

// NewEvent makes an event, which counts as passed until it is recorded.
func (d *Device) NewEvent() (Event, error) {
	e := Event{device: d}
	err := d.call(cuEventCreate, uintptr(unsafe.Pointer(&e.handle)), 0)
	return e, err
}

// Sync waits until e has passed.
func (e Event) Sync() error { return e.device.call(cuEventSynchronize, e.handle) }

// Since waits for both events and returns the device's time from start to e.
func (e Event) Since(start Event) (time.Duration, error) {
	if err := errors.Join(start.Sync(), e.Sync()); err != nil {
		return 0, err
	}
	var ms float32
	err := e.device.call(cuEventElapsedTime, uintptr(unsafe.Pointer(&ms)), start.handle, e.handle)
	return time.Duration(float64(ms) * float64(time.Millisecond)), err
}

// Close destroys e. The zero value is fine.
func (e Event) Close() error {
	if e.handle == 0 {
		return nil
	}
	return e.device.call(cuEventDestroy, e.handle)
}

// Graph is captured work, ready to launch as one.
type Graph struct {
	device *Device
	handle uintptr
}

// Capture makes a graph of what queue puts on the stream that it is given.
func (d *Device) Capture(queue func(Stream) error) (g Graph, err error) {
	// The relaxed mode leaves other threads free to allocate meanwhile, and
	// lets this goroutine change threads.
	const relaxed = 2
	s, err := d.NewStream()
	if err != nil {
		return Graph{}, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	if err := d.call(cuStreamBeginCapture, s.handle, relaxed); err != nil {
		return Graph{}, err
	}
	var template uintptr
	err = errors.Join(queue(s), d.call(cuStreamEndCapture, s.handle, uintptr(unsafe.Pointer(&template))))
	if template == 0 {
		return Graph{}, err
	}
	g = Graph{device: d}
	if err == nil {
		err = d.call(cuGraphInstantiate, uintptr(unsafe.Pointer(&g.handle)), template, 0)
	}
	return g, errors.Join(err, d.call(cuGraphDestroy, template))
}

// Replay queues g.
func (s Stream) Replay(g Graph) error { return s.device.call(cuGraphLaunch, g.handle, s.handle) }

// Close destroys g once its queued launches are done. The zero value is fine.
func (g Graph) Close() error {
	if g.handle == 0 {
		return nil
	}
	return g.device.call(cuGraphExecDestroy, g.handle)
}
