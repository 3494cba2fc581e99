package autograd

import (
	"io"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Options configure a tape. The zero value is for training.
type Options struct {
	// Inference records nothing: no variable has a gradient, and none is held
	// for one. It implies Eval.
	Inference bool
	// Eval runs a model as it is served, and still records: nothing is dropped out, and
	// batch norm uses its running statistics and leaves them as they are.
	Eval bool
	// InputsOnly takes the parameters of package nn as constants, so that only what the
	// caller gives to [Watch] gets a gradient. With Eval too a pass changes nothing of a
	// model, and many goroutines can make one at once.
	InputsOnly bool
	// Accumulate has [Tape.Backward] add to the gradients, for a step over several passes.
	// One that an optimiser's step has used counts as zero, so all passes can have it set.
	Accumulate bool
	// LossScale is the power of two, up to 32768, that the gradients have as a factor within
	// the backward pass. Zero has the device choose one where there is float16 on the tape.
	LossScale float64
	// Nodes, if not nil, has the distinct ids of the nodes whose rows the matrices
	// hold, as a sampled batch has. [Dropout] and [Activate] then drop in row i what
	// they would in row Nodes[i] of the whole graph's matrix, and [Attention] drops the
	// edges that it would there. So a node is treated alike in whichever part of a batch
	// it is. That leaves out what is not a matrix, or has more rows than Nodes. If Nodes are
	// padded it leaves out all rows but theirs and the targets' of a block, so those of edges too.
	Nodes *dense.Tensor[int32]
}

// Tape records the operations of one forward pass, and owns their results.
type Tape struct {
	h       *handle.Handle
	options Options
	err     error
	spent   bool // by Backward
	closed  bool
	scale   *lossScale // during Backward

	nodes    []*node              // in the order they were made
	sinks    []*node              // those of watched tensors
	watched  map[core.Array]*node // by their sinks
	guards   []guard
	plain    []core.Array  // what gradients read that is no variable
	counts   []*core.Count // of the padded axes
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

// Training tells whether layers drop out and move their running statistics: t is neither
// for inference nor for evaluation.
func (t *Tape) Training() bool { return t != nil && !t.options.Inference && !t.options.Eval }

// WatchesParams tells whether the parameters of a model get their gradients from t.
func (t *Tape) WatchesParams() bool { return t != nil && !t.options.Inference && !t.options.InputsOnly }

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

// RefuseCapture fails t if its handle is that of a capture. A layer calls it before work that
// a replay would get wrong. The error says that what cannot be captured.
func (t *Tape) RefuseCapture(what string) {
	if t != nil {
		t.do("Tape.RefuseCapture", func(c *core.Call) { c.Immediate(what) })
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
	for _, g := range t.guards {
		g.Release()
	}
	t.closed, t.nodes, t.sinks, t.watched, t.guards, t.plain, t.matrices = true, nil, nil, nil, nil, nil, nil
	return nil
}
