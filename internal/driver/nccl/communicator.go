package nccl

import (
	"cmp"
	"runtime"
	"sync"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

// ID is what the ranks of a communicator find each other by.
type ID [16]uint64

// NewID makes an ID, for the caller to pass to the other ranks. NCCL has been loaded.
func NewID() (id ID, err error) {
	err = getUniqueID.call(uintptr(unsafe.Pointer(&id)))
	return id, err
}

// Communicator joins a GPU of each rank. It lasts as long as the process: to destroy
// it would wait for the other ranks, and for every recording that uses it.
type Communicator struct {
	gpu    *cuda.Device
	mu     sync.Mutex
	handle uintptr
}

// Connect waits until all ranks have called it with the same id. NCCL has been loaded.
func Connect(gpu *cuda.Device, id ID, rank, size int) (*Communicator, error) {
	c := &Communicator{gpu: gpu}
	// The id is passed by value. On arm64 that means the address of a copy, and on amd64
	// its words on the stack, which starts after the six arguments that go in registers.
	err := gpu.With(func() error {
		if runtime.GOARCH == "arm64" {
			return initRank.call(uintptr(unsafe.Pointer(&c.handle)), uintptr(size), uintptr(unsafe.Pointer(&id)), uintptr(rank))
		}
		w := func(i int) uintptr { return uintptr(id[i]) }
		return initRank.call(uintptr(unsafe.Pointer(&c.handle)), uintptr(size), uintptr(rank), 0, 0, 0,
			w(0), w(1), w(2), w(3), w(4), w(5), w(6), w(7), w(8), w(9), w(10), w(11), w(12), w(13), w(14), w(15))
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Abort ends the collectives that are waiting for other ranks. Their results are then
// wrong, so the GPU fails first, with the cause. It need not return.
func (c *Communicator) Abort(cause error) {
	c.gpu.Fail(cause)
	_ = abort.call(c.handle) // The cause is what matters.
}

// Op is a reduction, as NCCL numbers them.
type Op uintptr

// The reductions.
const (
	Sum Op = 0
	Max Op = 2
	Min Op = 3
)

const typeByte = 1

var types = map[num.Type]uintptr{num.Int32: 2, num.Float32: 7, num.Float64: 8}

// AllReduce queues dst = op over the ranks of src: n elements of t, which is no half.
func (c *Communicator) AllReduce(s cuda.Stream, dst, src cuda.Ptr, n int, t num.Type, op Op) error {
	return c.queue(s, allReduce, uintptr(src), uintptr(dst), uintptr(n), types[t], uintptr(op))
}

// Broadcast queues the overwriting of data with that of root.
func (c *Communicator) Broadcast(s cuda.Stream, data cuda.Ptr, bytes, root int) error {
	return c.queue(s, broadcast, uintptr(data), uintptr(data), uintptr(bytes), typeByte, uintptr(root))
}

// AllGather queues the filling of dst with so many bytes of each rank's src in turn.
func (c *Communicator) AllGather(s cuda.Stream, dst, src cuda.Ptr, bytes int) error {
	return c.queue(s, allGather, uintptr(src), uintptr(dst), uintptr(bytes), typeByte)
}

// Span is a run of device memory.
type Span struct {
	Ptr   cuda.Ptr
	Bytes int
}

// AllToAll queues the filling of dst[r] with what rank r has in src for this one. Each pair of
// ranks must agree on the lengths.
func (c *Communicator) AllToAll(s cuda.Stream, dst, src []Span) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.gpu.With(func() (err error) { // A group belongs to its thread.
		if err := groupStart.call(); err != nil {
			return err
		}
		post := func(f function, part Span, peer int) {
			if err == nil && part.Bytes > 0 {
				err = f.call(uintptr(part.Ptr), uintptr(part.Bytes), typeByte, uintptr(peer), c.handle, s.Handle())
			}
		}
		for peer := range dst {
			post(send, src[peer], peer)
			post(receive, dst[peer], peer)
		}
		return cmp.Or(err, groupEnd.call())
	})
}

func (c *Communicator) queue(s cuda.Stream, f function, args ...uintptr) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.gpu.With(func() error { return f.call(append(args, c.handle, s.Handle())...) })
}
