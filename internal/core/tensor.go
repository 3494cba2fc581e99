package core

import (
	"runtime"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

// storage is memory that is its user's until Close. Every view points to it, so
// it becomes unreachable, and is cleaned up, only when they all have.
type storage struct {
	lease   *lease
	home    *Stream // keeps the stream from its own cleanup
	cleanup runtime.Cleanup
}

// lease is a storage's hold on its block. The pool lists these, not the
// storages, which it would keep from the collector.
type lease struct {
	block *block // nil once closed; guarded by memory
	place int    // among the pool's
}

func newStorage(home *Stream, b *block) *storage {
	s := &storage{lease: &lease{block: b}, home: home}
	memory.Lock()
	defer memory.Unlock()
	if b.pool.closed { // A plan's home was closed while the plan was being built.
		s.lease.block = nil
		return s
	}
	b.holds++
	s.lease.place, b.pool.leases = len(b.pool.leases), append(b.pool.leases, s.lease)
	s.cleanup = runtime.AddCleanup(s, (*lease).end, s.lease)
	return s
}

func (s *storage) close() {
	s.cleanup.Stop()
	s.lease.end()
}

func (l *lease) end() {
	memory.Lock()
	defer memory.Unlock()
	l.endLocked()
}

func (l *lease) endLocked() {
	if b := l.block; b != nil {
		l.block = nil
		leases, last := b.pool.leases, len(b.pool.leases)-1
		leases[last].place, leases[l.place] = l.place, leases[last]
		leases[last], b.pool.leases = nil, leases[:last]
		keepForGuests(l, b)
		b.release()
	}
}

// Array is a tensor without its element type: what outlives a call.
type Array struct {
	layout.Layout
	Type num.Type
	// Err is why a view could not be made. The next call returns it.
	Err      error
	storage  *storage
	padding  *padding // nil unless an axis is padded
	owner    bool
	readOnly bool
}

// Present tells an array, even a failed view, from the zero Array.
func (a Array) Present() bool { return a.storage != nil || a.Err != nil }

// Storage is the same for all the views of one tensor.
func (a *Array) Storage() any { return a.storage }

// Borrow returns a view of a's memory, on which Close does nothing.
func (a Array) Borrow(l layout.Layout) Array {
	a.Layout, a.owner = l, false
	return a
}

// ReadOnly returns a view of a through which, as through its own views, calls refuse to write.
func (a Array) ReadOnly() Array {
	a.owner, a.readOnly = false, true
	return a
}

// Close gives the memory back if a owns it. Calls and recordings that hold it
// keep it until they are done.
func (a Array) Close() {
	a.Owner().Close()
}

// Owner is all that it takes to close an array.
type Owner struct{ storage *storage }

// Owner returns the zero Owner for a view.
func (a *Array) Owner() Owner {
	if !a.owner {
		return Owner{}
	}
	return Owner{a.storage}
}

// Close is [Array.Close].
func (o Owner) Close() {
	if o.storage != nil {
		o.storage.close()
	}
}

// Tensor is what dense.Tensor is defined over. The element type is part of the
// struct so that tensors of different types do not convert to each other.
type Tensor[T num.Elem] struct {
	_     [0]T
	array Array
}

// TensorOf matches dense.Tensor[T], which this package cannot name.
type TensorOf[T num.Elem] interface {
	~struct {
		_     [0]T
		array Array
	}
}

// Wrap makes a tensor of a, whose type is T.
func Wrap[T num.Elem](a Array) *Tensor[T] { return &Tensor[T]{array: a} }

// Unwrap returns the array of t. For a nil or zero t it carries an error.
func Unwrap[T num.Elem, P TensorOf[T]](t *P) Array { return *ArrayOf(t) }

// ArrayOf is [Unwrap] without a copy, for reading.
func ArrayOf[T num.Elem, P TensorOf[T]](t *P) *Array {
	if t == nil {
		return &nilTensor
	}
	if a := &(*Tensor[T])(unsafe.Pointer(t)).array; a.storage != nil || a.Err != nil {
		return a
	}
	return &zeroTensor
}

var (
	nilTensor  = Array{Err: errs.Argument("the tensor is nil")}
	zeroTensor = Array{Err: errs.Argument("the tensor was not made by package dense")}
)

// In holds t for the call, as an operand.
func In[T num.Elem, P TensorOf[T]](c *Call, name string, t *P) (v View) {
	c.in(&v, name, ArrayOf(t))
	return v
}

// Optional is like In, but a nil t gives the zero View.
func Optional[T num.Elem, P TensorOf[T]](c *Call, name string, t *P) View {
	if t == nil {
		return View{}
	}
	return In(c, name, t)
}
