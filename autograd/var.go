package autograd

import (
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/ops/sparsegrad"
)

// Variable is a [Var] or a [Sparse] of any element type. Nothing else can be one.
type Variable interface{ node() *node }

func nodeOf(v Variable) *node {
	if v == nil {
		return nil
	}
	return v.node()
}

func (n *node) node() *node { return n }

// Var is a dense tensor on a tape. One of int32 has no gradient.
type Var[T dense.Elem] struct {
	_ [0]T
	n *node
}

func (x *Var[T]) node() *node {
	if x == nil {
		return nil
	}
	return x.n
}

// Const brings in a tensor whose gradient is not wanted. Given the value of a
// variable, which must then be kept, it cuts the gradient off there.
func Const[T dense.Elem](t *Tape, x *dense.Tensor[T]) *Var[T] {
	const name = "autograd.Const"
	if !t.accepts(name) || !t.check(name, x.Err()) {
		return nil
	}
	return varOf[T](t.newNode(name, share{Array: borrow(x)}).checked())
}

// Watch brings in a tensor whose gradient [Tape.Backward] writes to grad, which
// has its shape and overlaps nothing else on the tape. Watching the same pair
// again gives the same variable, so layers can share a weight. On a tape for
// inference Watch is [Const].
func Watch[T dense.Float](t *Tape, x, grad *dense.Tensor[T]) *Var[T] {
	if t.Inference() {
		return Const(t, x)
	}
	return varOf[T](t.watch("autograd.Watch", borrow(x), borrow(grad), nil))
}

func varOf[T dense.Elem](n *node) *Var[T] {
	if n == nil {
		return nil
	}
	return &Var[T]{n: n}
}

func (t *Tape) watch(name string, value, sink core.Array, rows *sparsegrad.Gradient) *node {
	if !t.accepts(name) {
		return nil
	}
	if n := t.watched[sink]; n != nil && n.value.WithCounts(core.Counts{}) == value.WithCounts(core.Counts{}) {
		return n.forUse
	}
	ok := t.do(name, func(c *core.Call) {
		x, grad := c.In("x", value), c.In("grad", sink)
		shape := grad.Layout
		if c.Apart(grad, x); rows != nil {
			shape = rows.Table()
		}
		if !x.SameShape(shape) {
			c.Fail(errs.Shape("x is %v, grad is %v", x, shape))
		}
		if t.watched[sink] != nil {
			c.Fail(errs.Argument("grad is the gradient of another tensor already"))
		}
	})
	if !ok {
		return nil
	}
	n := t.newNode(name, share{Array: value})
	n.sink, n.rows, n.wanted = new(sink), rows, true
	t.watched[sink], t.sinks = n, append(t.sinks, n)
	if n.forUse = n.checked(); n.forUse != nil && n.forUse != n {
		n.forUse.kept = true // Like what is brought in, it outlives any scope.
	}
	return n.forUse
}

// Value returns a view of x's tensor, which is for reading. If x is nil
// the view carries an error, as it does once its memory has been freed.
func (x *Var[T]) Value() *dense.Tensor[T] { return tensor[T](*x.array()) }

func (x *Var[T]) array() *core.Array {
	if x == nil || x.n == nil {
		return &nilVariable
	}
	return &x.n.value.Array
}

var nilVariable = core.Array{Err: errs.Argument("the variable is nil: see the error of its tape")}

// Shape returns the length of each axis, or nil if x is nil.
func (x *Var[T]) Shape() []int {
	if x.node() == nil {
		return nil
	}
	return slices.Clone(x.n.shape())
}

// Size returns the length of an axis, which counts from the end if negative. It
// is 0 if there is no such axis, so unlike an index into [Var.Shape] it is safe
// after an error.
func (x *Var[T]) Size(axis int) int {
	if a := x.array(); a.Err == nil && axis >= -a.Rank && axis < a.Rank {
		return a.Size(axis)
	}
	return 0
}

// String describes x's value, as [dense.Tensor.String] does.
func (x *Var[T]) String() string { return x.Value().String() }

// Keep leaves x readable after its [Scope] and after [Tape.Backward], until the tape is closed.
func (x *Var[T]) Keep() {
	if x.node() != nil {
		x.n.kept = true
	}
}

// Close says that no later operation takes x. Its memory is then freed as soon
// as no view and no gradient needs it. A [Scope] does this for all the steps of a
// formula. It is safe twice, and on nil, and does nothing to what was brought in.
func (x *Var[T]) Close() error {
	if x.node() != nil {
		x.n.close()
	}
	return nil
}

// wanted tells whether the gradient of any of the variables is.
func wanted(variables ...Variable) bool {
	return slices.ContainsFunc(variables, func(v Variable) bool { return v.node() != nil && v.node().wanted })
}
