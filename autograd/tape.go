package autograd

import (
	"io"
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Options configure a tape. The zero value is for training.
type Options struct {
	// Inference records nothing: no variable has a gradient, and none is held
	// for one. Layers such as dropout take it as the sign to switch off.
	Inference bool
	// Nodes, if not nil, has the distinct ids of the nodes whose rows the matrices
	// hold, as a sampled batch has. [Dropout] and [Activate] then drop in row i what
	// they would in row Nodes[i] of the whole graph's matrix, so a node is treated
	// alike in whichever part of a batch it is. That leaves out what is not a matrix
	// or has more rows than Nodes, and the dropout within [Attention].
	Nodes *dense.Tensor[int32]
}

// Tape records the operations of one forward pass, and owns their results.
type Tape struct {
	h       *handle.Handle
	options Options
	err     error
	spent   bool // by Backward
	closed  bool

	nodes    []*node // in the order they were made
	watched  map[core.Array]*node
	plain    []core.Array // what gradients read that is no variable
	matrices []io.Closer
}

// NewTape starts a pass on h. The caller closes the tape.
func NewTape(h *handle.Handle, options Options) *Tape {
	return &Tape{h: h, options: options, watched: map[core.Array]*node{}}
}

// Handle returns the handle that t queues its work on.
func (t *Tape) Handle() *handle.Handle {
	if t == nil {
		return nil
	}
	return t.h
}

// Inference tells whether t was made with [Options.Inference].
func (t *Tape) Inference() bool { return t != nil && t.options.Inference }

// Err returns the first error of t's operations.
func (t *Tape) Err() error {
	if t == nil {
		return errs.In("autograd", errs.Argument("the tape is nil"))
	}
	return t.err
}

// Fail keeps err if it is the first, as a layer does that refuses its input. A
// nil err is fine.
func (t *Tape) Fail(err error) {
	if t != nil && t.err == nil {
		t.err = err
	}
}

// check keeps the named call's err, and tells whether t is still free of errors.
func (t *Tape) check(name string, err error) bool {
	t.Fail(errs.In(name, err))
	return t.Err() == nil
}

// accepts tells whether the named call can go ahead on the inputs.
func (t *Tape) accepts(name string, inputs ...Variable) bool {
	if t.Err() != nil {
		return false
	}
	if t.closed {
		return t.check(name, errs.Closed("the tape is closed"))
	}
	for i, input := range inputs {
		switch n := nodeOf(input); {
		case n == nil:
			return t.check(name, errs.Argument("input %d is nil", i+1))
		case n.tape != t:
			return t.check(name, errs.Argument("input %d belongs to another tape", i+1))
		case n.closed:
			return t.check(name, errs.Closed("input %d, the result of %s, is closed", i+1, n.name))
		}
	}
	return true
}

// Backward overwrites the gradient of every watched tensor with that of loss,
// which has one element. Where loss does not depend on a tensor that is zero.
// It returns the tape's first error, and can be called once.
func (t *Tape) Backward(loss Variable) error {
	const name = "Tape.Backward"
	if !t.accepts(name, loss) || !t.check(name, t.checkLoss(loss.node())) || !t.checkSinks(name) {
		return t.Err()
	}
	t.spent = true
	root := loss.node()
	root.kept = true
	for _, n := range t.nodes {
		if !n.kept {
			n.close()
		}
	}
	if root.wanted {
		root.receive(root.shape(), func(dx core.Array) { t.fill(dx, 1) })
	}
	for _, n := range slices.Backward(t.nodes) {
		n.propagate()
	}
	return t.err
}

func (t *Tape) checkLoss(loss *node) error {
	switch {
	case t.options.Inference:
		return errs.Argument("the tape is for inference")
	case t.spent:
		return errs.Argument("the tape has been run backward already")
	case !loss.value.Present() || loss.value.Len() != 1:
		return errs.Shape("the loss is %v, not one element", loss.value)
	}
	return nil
}

// checkSinks tells whether each gradient overlaps no other, and nothing that was brought in.
func (t *Tape) checkSinks(name string) bool {
	whole := func(a core.Array) core.Array { return a.Borrow(core.Layout{}) }
	written := make(map[core.Array]bool, len(t.watched))
	for sink := range t.watched {
		written[whole(sink)] = true
	}
	var beside []core.Array
	for _, n := range t.nodes {
		if n.value.buffer == nil && written[whole(n.value.Array)] {
			beside = append(beside, n.value.Array)
		}
	}
	for _, a := range t.plain {
		if written[whole(a)] {
			beside = append(beside, a)
		}
	}
	if len(written) == len(t.watched) && beside == nil { // Each has a tensor to itself.
		return true
	}
	return t.do(name, func(c *core.Call) {
		var sinks, values []core.View
		for sink := range t.watched {
			sinks = append(sinks, c.In("a gradient", sink))
		}
		for _, a := range beside {
			values = append(values, c.In("a tensor on the tape", a))
		}
		c.DistinctAll(sinks, values)
	})
}

// Close frees all that t owns. It is safe twice, and on nil.
func (t *Tape) Close() error {
	if t == nil {
		return nil
	}
	for _, n := range t.nodes {
		n.close()
		n.forget()
	}
	for _, m := range t.matrices {
		_ = m.Close() // It only gives memory back to the pool.
	}
	t.closed, t.nodes, t.watched, t.plain, t.matrices = true, nil, nil, nil, nil
	return nil
}
