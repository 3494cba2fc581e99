package autograd

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/ops/padding"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// The padding of every value on a tape holds zeros, and so does that of every gradient by the
// time that a rule takes it. So a sum over padded rows, as in the gradient of a weight, is right
// without knowing of them.

// Padded returns a copy of x whose first axis is padded: only so many of its rows are true ones
// as count, which is one number, holds on the device. The others can hold anything. x has at least
// two rows, and a count past those is reported as a bad index is. With a nil count it returns x.
//
// The [Var.Value] of the result is padded too, and can serve as the indices or labels of an operation.
func Padded[T dense.Elem](t *Tape, x *Var[T], count *dense.Tensor[int32]) *Var[T] {
	const name = "autograd.Padded"
	switch {
	case !t.accepts(name, x):
		return nil
	case count == nil:
		return x
	case !t.check(name, errs.In("count", count.Err())):
		return nil
	case count.Len() != 1 || x.Size(0) < 2 || x.Size(0) >= math.MaxInt32:
		t.check(name, errs.Shape("x is %v and count is %v: x must have from 2 to %d rows, and count one element", x.n.value.Layout, borrow(count).Layout, math.MaxInt32-1))
		return nil
	}
	n := &core.Count{Array: borrow(count), Capacity: x.Size(0)}
	if i := slices.IndexFunc(t.counts, n.Same); i >= 0 {
		n = t.counts[i] // It knows its first rows.
	}
	return x.paddedAlong(name, 0, n)
}

// Count returns the number of true rows along the first axis of x, a scalar on the device
// that is for reading. It is nil unless that axis is padded.
func (x *Var[T]) Count() *dense.Tensor[int32] {
	n := x.node().count(0)
	if n == nil {
		return nil
	}
	if x.Size(0) != n.Capacity {
		return tensor[int32](core.Array{Err: errs.Argument("Var.Count: the padded axis has been merged with another")})
	}
	return tensor[int32](n.Borrow(n.Leading(n.Rank)))
}

// Unpadded returns a view of x in which the padding counts as rows, of zeros. It is how an
// operation that was made with [Apply] takes padded rows, if it treats each by itself:
//
//	y := autograd.Padded(t, cube(t, x.Unpadded()), x.Count())
func (x *Var[T]) Unpadded() *Var[T] {
	y := x.unpadded("Var.Unpadded")
	if y != nil {
		x.n.soil()
	}
	return y
}

// unpadded is [Var.Unpadded] for a caller that keeps the padding's gradient 0.
func (x *Var[T]) unpadded(name string) *Var[T] {
	return x.view(name, unpadded(x.Value()), x.node().pass)
}

// unpadded returns x, which may be nil, without its counts.
func unpadded[T dense.Elem](x *dense.Tensor[T]) *dense.Tensor[T] {
	if !core.ArrayOf(x).IsPadded() {
		return x
	}
	return tensor[T](borrow(x).WithCounts(core.Counts{}))
}

// paddedAlong returns x, or a copy of it, with an axis padded. A nil count changes nothing.
func (x *Var[T]) paddedAlong(name string, axis int, n *core.Count) *Var[T] {
	switch own := x.node().count(axis); {
	case x == nil || n == nil || n.Same(own):
		return x
	case own != nil:
		x.n.tape.check(name, errTwoCounts)
		return nil
	}
	counts := x.n.counts()
	counts[(axis+x.n.value.Rank)%x.n.value.Rank] = n
	return varOf[T](x.n.cleared(name, counts))
}

// cleared returns a copy of n that has the given counts, and zeros in their padding.
func (n *node) cleared(name string, counts core.Counts) *node {
	t := n.tape
	y := t.newNode(name, t.alloc(name, n.value.Type, n.shape()))
	t.do(name, func(c *core.Call) { pointwise.Copy(c, c.Out("the result", y.value.Array), c.In("x", n.value.Array)) })
	y.pad(counts, true)
	if y.derive(n, n.pass); t.err != nil {
		return nil
	}
	return y
}

// hidden returns a copy of x in which the padding along an axis counts as elements, of −Inf.
func (x *Var[T]) hidden(name string, axis int) *Var[T] {
	axis = (axis + len(x.Shape())) % len(x.Shape())
	counts := x.n.counts()
	n := counts[axis]
	counts[axis] = nil
	y := x.n.cleared(name, counts)
	if y != nil {
		y.tape.do(name, func(c *core.Call) { padding.Fill(c, c.Out("the result", y.value.Array), axis, n, math.Inf(-1)) })
		x.n.soil()
	}
	return varOf[T](y)
}

// checked returns n, which is a new view or a tensor that was brought in. If its padding
// may not hold zeros, a copy takes its place.
func (n *node) checked() *node {
	if !n.value.IsPadded() {
		return n
	}
	counts, zeros, err := n.value.Counts()
	if !n.tape.check(n.name, err) {
		return nil
	}
	if n.pad(counts, false); zeros || counts == (core.Counts{}) {
		return n
	}
	defer n.close()
	return n.cleared(n.name, counts)
}

// pad gives n, which is new, its counts, and if asked clears its padding.
func (n *node) pad(counts core.Counts, clears bool) {
	if n.tape.err != nil {
		return
	}
	n.tape.depend(n.name, counts)
	if n.value.Array = n.value.WithCounts(counts); clears {
		n.tape.clearPadding(n.name, n.value.Array, counts)
	}
}

// depend notes the counts that the backward pass may read.
func (t *Tape) depend(name string, counts core.Counts) {
	for _, n := range counts {
		if n != nil && !slices.ContainsFunc(t.counts, n.Same) {
			if t.counts = append(t.counts, n); !t.options.Inference {
				t.guard(name, n.Array)
			}
		}
	}
}

func (t *Tape) clearPadding(name string, a core.Array, counts core.Counts) {
	t.do(name, func(c *core.Call) { clearPadding(c, c.Out("the result", a), counts) })
}

func clearPadding(c *core.Call, v core.View, counts core.Counts) {
	for axis, n := range counts {
		if n != nil {
			padding.Fill(c, v, axis, n, 0)
		}
	}
}

// soil notes that the padding of n's gradient may hold anything.
func (n *node) soil() { n.soiled = n.value.IsPadded() }

// clearGradient zeroes the padding of n's complete gradient, if it may be soiled.
func (n *node) clearGradient() {
	if !n.soiled || !n.grad.Present() {
		return
	}
	if shared := n.grad; !shared.writable() {
		defer shared.release()
		n.grad = n.tape.allocLike(backward, n.value.Array)
		n.tape.copy(n.grad.Array, shared.Array)
	}
	n.tape.clearPadding(backward, n.grad.Array, n.counts())
}

// counts returns those of n, which has been checked.
func (n *node) counts() core.Counts {
	counts, _, _ := n.value.Counts()
	return counts
}

// count returns that of an axis, which counts from the end if negative. It is nil unless n has that axis, padded.
func (n *node) count(axis int) *core.Count {
	if n == nil || !n.value.IsPadded() || axis < -n.value.Rank || axis >= n.value.Rank {
		return nil
	}
	return n.counts()[(axis+n.value.Rank)%n.value.Rank]
}

func isPadded(v Variable) bool { return nodeOf(v) != nil && v.node().value.IsPadded() }
