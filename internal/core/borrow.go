package core

import (
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

var errNoAddresses = errs.Argument("the handle is on the CPU, and addresses are a GPU's")

// Adopt returns a row-major array over the caller's GPU memory, which closing the
// array leaves alone.
func (c *Call) Adopt(ptr cuda.Ptr, t num.Type, shape ...int) (Array, error) {
	if c.GPU() == nil {
		return Array{}, errNoAddresses
	}
	if err := layout.CheckShape(shape); err != nil {
		return Array{}, err
	}
	l := layout.RowMajor(shape...)
	if ptr%cuda.Ptr(t.Size()) != 0 {
		return Array{}, errs.Argument("the address %#x is misaligned for elements of %d bytes", ptr, t.Size())
	}
	bytes := l.Len() * t.Size()
	if found, err := c.GPU().Allocated(ptr, bytes); err != nil {
		return Array{}, err
	} else if found < bytes {
		return Array{}, errs.Argument("%v needs %d bytes, and %d are allocated on the GPU at %#x", l, bytes, found, ptr)
	}
	// Operations judge alignment by the offset, so the block starts as the pool's do.
	const alignment = 256
	l.Offset = int(ptr%alignment) / t.Size()
	b := &block{pool: c.home.queue.pool, ptr: ptr - ptr%alignment, contents: contents{exposed: true}}
	return Array{Layout: l, Type: t, storage: newStorage(c.home, b), owner: true}, nil
}

// AdoptHost is [Call.Adopt] for a vector on the CPU. With it tests reach far offsets
// in memory that is only reserved.
func (c *Call) AdoptHost(memory []byte, t num.Type) Array {
	b := &block{pool: c.home.queue.pool, host: memory}
	return Array{Layout: layout.RowMajor(len(memory) / t.Size()), Type: t, storage: newStorage(c.home, b), owner: true}
}

// Address returns where a starts, and notes that work on s may use it. It does
// not lock s, so that work which s is queueing can ask.
func (s *Stream) Address(name string, a Array) (cuda.Ptr, error) {
	switch {
	case !s.valid():
		return 0, errNoHandle
	case s.queue.config.GPU == nil:
		return 0, errNoAddresses
	}
	c := &Call{queue: s.queue, internal: true}
	var v View
	err := c.run(func(c *Call) error {
		if v = s.queue.closedSinceQueued(a); !v.Present() {
			v = c.In(name, a)
		}
		memory.Lock()
		defer memory.Unlock()
		r := s.capture
		if guest := s.queue.recordedGuest; guest != nil {
			r = guest.capture
		}
		switch {
		case s.queue.pool.closed || r != nil && r.held == nil:
			return errs.Closed("the handle is closed")
		case !v.Present():
			return nil
		case r != nil:
			r.hold(v.block)
		}
		v.block.exposed = true
		return nil
	})
	if err != nil {
		return 0, err
	}
	return v.Ptr(), nil
}
