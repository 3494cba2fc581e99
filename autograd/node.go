package autograd

import (
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/ops/sparsegrad"
)

// node is a variable without its element type.
type node struct {
	tape  *Tape
	name  string // of the operation that made it
	index int    // in the tape's nodes
	value share

	closed bool // value is no longer held, except by the rules that read it
	kept   bool // Backward leaves it open
	wanted bool // it is watched, or depends on a node that is

	soils  bool // its rules may leave anything in the padding of a gradient
	soiled bool // such a rule leads to it, and it is padded

	rules  []rule
	grad   share       // the sum of the contributions so far
	sink   *core.Array // where the gradient of a watched tensor goes
	forUse *node       // of a watched tensor: the node itself, or a copy with its padding cleared
	// If rows is set the gradient goes there, and sink is its mark.
	rows    *sparsegrad.Gradient
	hasRows bool // from this pass

	// The most that a gradient shrinks by from here down is their product; see shrinks.
	divisor float64 // by the terms of means
	weight  float64 // by the constants that scalars are multiplied by
}

// rule passes a node's gradient on to one of its inputs.
type rule struct {
	run   func(dy share)
	reads []*buffer // that it has a share in
}

func (t *Tape) newNode(name string, value share) *node {
	n := &node{tape: t, name: name, index: len(t.nodes), value: value}
	t.nodes = append(t.nodes, n)
	return n
}

func (n *node) shape() []int { return n.value.Shape[:n.value.Rank:n.value.Rank] }

// close lets go of the value, unless that is only borrowed.
func (n *node) close() {
	if !n.closed && n.value.buffer != nil {
		n.closed = true
		n.value.buffer.release()
	}
}

// alsoReads notes tensors that y's rules read, and that are no variables. A nil one is fine.
func alsoReads[T dense.Elem](y Variable, tensors ...*dense.Tensor[T]) {
	n := y.node()
	for _, x := range tensors {
		if n != nil && n.wanted && x != nil {
			n.tape.plain = append(n.tape.plain, borrow(x))
			n.tape.guard(n.name, borrow(x))
		}
	}
}

// propagate runs n's rules. Every later node has run its own.
func (n *node) propagate() {
	for i := range n.rules {
		if n.grad.Present() && n.tape.err == nil {
			n.rules[i].run(n.grad)
		}
		n.rules[i].release()
	}
	n.forget()
}

// forget lets go of what n holds for the backward pass.
func (n *node) forget() {
	for i := range n.rules {
		n.rules[i].release()
	}
	n.grad.buffer.release()
	n.rules, n.grad = nil, share{}
}

func (r *rule) release() {
	for _, b := range r.reads {
		b.release()
	}
	r.reads = nil
}

// accumulate adds a contribution to n's gradient, for which compute sets
// dx = contribution + beta·dx. It has the given shape, to which n broadcasts.
func (n *node) accumulate(shape []int, compute func(dx core.Array, beta float64)) {
	if n.grad.Present() && n.grad.writable() && slices.Equal(shape, n.shape()) {
		compute(n.grad.Array, 1)
		return
	}
	n.receive(shape, func(dx core.Array) { compute(dx, 0) })
}

// startsInSink tells whether the next contribution is the first, and can overwrite the sink.
func (n *node) startsInSink() bool {
	return n.sink != nil && n.rows == nil && !n.grad.Present() && !n.tape.options.Accumulate
}

// receive is accumulate for a compute that can only overwrite.
func (n *node) receive(shape []int, compute func(dx core.Array)) {
	var part share
	switch {
	case !slices.Equal(shape, n.shape()):
		part = n.tape.alloc(backward, n.value.Type, shape)
	case n.startsInSink():
		n.grad = share{Array: *n.sink}
		compute(*n.sink)
		return
	default:
		part = n.tape.allocLike(backward, n.value.Array)
	}
	if n.tape.err == nil {
		compute(part.Array)
		n.take(part)
	}
}

// take adds part, to whose shape n broadcasts, to n's gradient, and releases it.
func (n *node) take(part share) {
	defer part.buffer.release()
	t := n.tape
	if part.Len() == n.value.Len() { // At most axes of length 1 were added.
		if l, ok := part.Reshape(n.shape()...); ok && !part.SameShape(n.value.Layout) {
			part.Layout = l
		}
	}
	switch {
	case !part.SameShape(n.value.Layout):
		n.receive(n.shape(), func(dx core.Array) { t.sum(dx, part.Array) })
	case n.startsInSink():
		n.receive(n.shape(), func(dx core.Array) { t.copy(dx, part.Array) })
	case !n.grad.Present():
		n.grad = part.as(part.Array)
	case n.grad.writable():
		t.add(n.grad.Array, n.grad.Array, part.Array)
	default:
		earlier := n.grad
		defer earlier.release()
		n.grad = share{}
		n.receive(n.shape(), func(dx core.Array) { t.add(dx, earlier.Array, part.Array) })
	}
}

// pass is the rule of an input whose gradient is the result's own.
func (n *node) pass(dy share) { n.take(dy.as(dy.Array)) }
