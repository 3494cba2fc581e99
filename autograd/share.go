package autograd

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

// buffer is memory that a tape owns. It is freed with its last share.
type buffer struct {
	owner  core.Owner
	shares int
}

// share is a view that keeps its buffer alive. Counting these lets views, and
// gradients that pass through an operation unchanged, go without a copy.
type share struct {
	core.Array
	buffer *buffer // nil if the memory is the caller's
}

// alloc returns memory that holds anything.
func (t *Tape) alloc(name string, kind num.Type, shape []int) share {
	var a core.Array
	if !t.do(name, func(c *core.Call) { a, _ = c.Alloc(kind, shape...) }) {
		return share{}
	}
	return own(a)
}

// own returns the first share of a, which it closes with the last.
func own(a core.Array) share { return share{a.Borrow(a.Layout), &buffer{a.Owner(), 1}} }

// lent returns a share of a that is never written or freed, as its owner keeps another.
func lent(a core.Array) share { return share{a, &buffer{shares: 2}} }

// allocLike is alloc with the axes in the same order in memory as those of
// like. So the gradient of a transposed view is one too, and is contiguous again
// for the tensor behind the view.
func (t *Tape) allocLike(name string, like core.Array) share {
	s := t.alloc(name, like.Type, like.Dims())
	if !repeats(like.Layout) {
		s.Stride = layout.PackedLike(like.Layout, like.Dims()...).Stride
	}
	return s
}

// as returns another share of s's buffer, for a view of it.
func (s share) as(view core.Array) share {
	if s.buffer != nil {
		s.buffer.shares++
	}
	return share{view, s.buffer}
}

func (s share) release() { s.buffer.release() }

func (b *buffer) release() {
	if b == nil {
		return
	}
	if b.shares--; b.shares == 0 {
		b.owner.Close()
	}
}

// writable tells whether writing to s changes nothing else.
func (s share) writable() bool { return s.buffer == nil || s.buffer.shares == 1 && !repeats(s.Layout) }

// repeats tells whether l is broadcast along an axis.
func repeats(l layout.Layout) bool {
	for axis, n := range l.Dims() {
		if n > 1 && l.Stride[axis] == 0 {
			return true
		}
	}
	return false
}

func tensor[T dense.Elem](a core.Array) *dense.Tensor[T] { return (*dense.Tensor[T])(core.Wrap[T](a)) }

// borrow returns a view of x on which Close does nothing.
func borrow[T dense.Elem](x *dense.Tensor[T]) core.Array {
	a := core.Unwrap(x)
	return a.Borrow(a.Layout)
}
