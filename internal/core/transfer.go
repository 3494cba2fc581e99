package core

import (
	"cmp"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Upload queues a copy of src into the contiguous dst. The caller may reuse src
// at once; under capture, every replay copies what it holds now.
func Upload[T num.Elem](c *Call, dst View, src []T) { c.upload(dst, as[byte](src)) }

// UploadNew is Upload into a new vector, which the caller owns.
func UploadNew[T num.Elem](c *Call, src []T) Array {
	a, v := c.Alloc(num.TypeOf[T](), len(src))
	Upload(c, v, src)
	return a
}

func (c *Call) upload(dst View, src []byte) {
	switch {
	case c.err != nil || len(src) == 0:
	case c.capture != nil:
		c.copyBytes(dst, c.constant(dst, src))
	case c.GPU() == nil:
		copy(dst.bytes(), src)
	default:
		if s := Resource(c, stagingKey{}, func() (*staging, error) { return newStaging(c.GPU()) }); s != nil {
			c.Fail(s.upload(c.queue.pool.stream, dst.Ptr(), src))
		}
	}
}

// constant uploads src now, into memory that the recording holds and no step
// overwrites.
func (c *Call) constant(like View, src []byte) (v View) {
	now := &Call{name: c.name, queue: c.queue, internal: true}
	c.Fail(now.run(func(now *Call) error {
		v = now.Scratch(like.Type, like.Len())
		if now.upload(v, src); now.err == nil {
			memory.Lock()
			defer memory.Unlock()
			c.capture.hold(v.block)
		}
		return nil
	}))
	return v
}

func (c *Call) copyBytes(dst, src View) {
	if c.GPU() == nil {
		c.Run(func() { copy(dst.bytes(), src.bytes()) })
		return
	}
	c.Queue(func(s cuda.Stream) error { return s.Copy(dst.Ptr(), src.Ptr(), src.Len()*src.Type.Size()) })
}

// Clear queues the zeroing of the contiguous dst.
func (c *Call) Clear(dst View) {
	switch {
	case dst.Len() == 0:
	case c.GPU() == nil:
		c.Run(func() { clear(dst.bytes()) })
	default:
		c.Queue(func(s cuda.Stream) error { return s.Clear(dst.Ptr(), dst.Len()*dst.Type.Size()) })
	}
}

// Download waits for the queued work and copies the contiguous src to dst.
func Download[T num.Elem](c *Call, dst []T, src View) {
	switch c.Immediate("a download"); {
	case c.err != nil || len(dst) == 0:
	case c.GPU() == nil:
		copy(dst, Slice[T](src))
	default:
		c.Fail(c.queue.pool.stream.Download(as[byte](dst), src.Ptr()))
	}
}

// staging is a ring of pinned buffers. An upload through it has left the Go
// slice when it returns, and has waited only for an upload several before it.
type staging struct {
	gpu    *cuda.Device
	pinned cuda.Pinned
	sent   [stagingSlots]cuda.Event
	next   int
}

type stagingKey struct{}

const (
	stagingSlots = 8
	stagingBytes = 512 << 10
)

func newStaging(gpu *cuda.Device) (*staging, error) {
	s := &staging{gpu: gpu}
	var err error
	s.pinned, err = gpu.AllocPinned(stagingSlots * stagingBytes)
	for slot := 0; slot < stagingSlots && err == nil; slot++ {
		s.sent[slot], err = gpu.NewEvent()
	}
	if err != nil {
		return nil, cmp.Or(err, s.Close())
	}
	return s, nil
}

func (s *staging) upload(stream cuda.Stream, dst cuda.Ptr, src []byte) error {
	for ; len(src) > 0; s.next = (s.next + 1) % stagingSlots {
		if err := s.sent[s.next].Sync(); err != nil {
			return err
		}
		slot := s.pinned.Bytes[s.next*stagingBytes:][:stagingBytes]
		n := copy(slot, src)
		if err := cmp.Or(stream.Upload(dst, slot[:n]), stream.Record(s.sent[s.next])); err != nil {
			return err
		}
		dst, src = dst+cuda.Ptr(n), src[n:]
	}
	return nil
}

func (s *staging) Close() error {
	err := s.gpu.FreePinned(s.pinned)
	for _, e := range s.sent {
		err = cmp.Or(err, e.Close())
	}
	return err
}
