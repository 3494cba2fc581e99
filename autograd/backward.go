package autograd

import (
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// Backward overwrites the gradient of every watched tensor with that of loss, which has
// one element, or with [Options.Accumulate] adds to it. It returns the tape's first
// error, and can be called once.
//
// A tensor that loss does not depend on gets zeros, which an optimiser takes for no
// gradient. After an error none of the watched tensors has a gradient.
func (t *Tape) Backward(loss Variable) error { return t.backwardFrom(loss, nil) }

// BackwardFrom is [Tape.Backward] from a result of any shape, whose gradient is dy. So it gives
// the gradients of Σ y·dy. It does not change dy, and leaves any loss scale to the caller.
func BackwardFrom[T dense.Float](t *Tape, y *Var[T], dy *dense.Tensor[T]) error {
	return t.backwardFrom(y, Const(t, dy))
}

// backwardFrom takes the gradient of root from seed, or without one, root for a loss.
func (t *Tape) backwardFrom(root, seed Variable) error {
	if t == nil || t.spent {
		t.check(backward, errs.Argument("the tape has been run backward already"))
		return t.Err()
	}
	if t.accepts(backward, root) && t.checkRoot(root.node(), nodeOf(seed)) && t.checkGuards() && t.checkSinks() {
		t.backward(root.node(), nodeOf(seed))
	}
	if t.err != nil {
		for _, n := range t.sinks {
			_ = core.Do((*core.Stream)(t.h), backward, func(c *core.Call) error { // It fails if no step can read the sink.
				if c.Spend(c.In("a gradient", *n.sink)); n.rows != nil {
					n.rows.Clear(c)
				}
				return nil
			})
		}
	}
	return t.err
}

func (t *Tape) backward(root, seed *node) {
	t.spent, root.kept = true, true
	for _, n := range t.nodes {
		if !n.kept {
			n.close()
		}
	}
	t.scale = &lossScale{tape: t}
	if seed == nil {
		t.scale = t.scaleLoss(root)
	}
	defer t.scale.release()
	switch {
	case !root.wanted:
	case seed == nil:
		root.receive(root.shape(), t.scale.seed)
	default:
		root.soil()
		root.take(lent(seed.value.Array))
	}
	if t.options.Accumulate {
		t.do(backward, func(c *core.Call) { pointwise.ClearSpent(c, holdSinks(c, t.sinks)...) })
	} else {
		t.clearRows()
	}
	reached, missed := make([]*node, 0, len(t.sinks)), []*node(nil)
	for _, n := range slices.Backward(t.nodes) {
		switch n.clearGradient(); {
		case n.sink == nil:
		case n.grad.Present():
			reached = append(reached, n)
			t.deliver(n)
		case n.hasRows:
			reached = append(reached, n)
		case !t.options.Accumulate:
			missed = append(missed, n)
			t.fill(*n.sink, 0)
		}
		n.propagate()
	}
	t.do(backward, func(c *core.Call) {
		c.In("the loss", root.value.Array) // The gradients depend on every index that it does.
		for _, n := range reached {
			c.Updates(c.Out("a gradient", *n.sink))
		}
		c.Spend(holdSinks(c, missed)...)
	})
}

// deliver leaves the complete gradient of a watched tensor in its sink.
func (t *Tape) deliver(n *node) {
	if n.rows != nil {
		n.addRows(core.Array{}, n.grad.Array)
		return
	}
	if !t.options.Accumulate {
		t.scale.undo(*n.sink, *n.sink)
		return
	}
	part := n.grad.Array
	if t.scale.Present() {
		unscaled := t.allocLike(backward, *n.sink)
		defer unscaled.release()
		t.scale.undo(unscaled.Array, part)
		part = unscaled.Array
	}
	t.add(*n.sink, *n.sink, part)
}

func holdSinks(c *core.Call, watched []*node) []core.View {
	views := make([]core.View, len(watched))
	for i, n := range watched {
		views[i] = c.In("a gradient", *n.sink)
	}
	return views
}

func (t *Tape) checkRoot(root, seed *node) bool {
	switch {
	case t.options.Inference:
		return t.check(backward, errs.Argument("the tape is for inference"))
	case seed != nil:
		return t.do(backward, func(c *core.Call) {
			if dy := c.In("dy", seed.value.Array); !dy.SameShape(root.value.Layout) {
				c.Fail(errs.Shape("y is %v, dy is %v", root.value.Layout, dy))
			}
		})
	case !root.value.Present() || root.value.Len() != 1:
		return t.check(backward, errs.Shape("the loss is %v, not one element", root.value))
	}
	return t.check(backward, checkLossScale(t.options.LossScale))
}

// guard is on a tensor that the gradient of an operation reads.
type guard struct {
	*core.Guard
	reader string
}

// guard has Backward refuse to run if a is written from now on.
func (t *Tape) guard(reader string, a core.Array) {
	if g := (*core.Stream)(t.h).Guard(a); g != nil {
		t.guards = append(t.guards, guard{g, reader})
	}
}

// checkGuards releases the guards, and tells whether all that they guard is unchanged.
func (t *Tape) checkGuards() bool {
	for _, g := range t.guards {
		if g.Release() {
			t.check(backward, errs.Argument("the gradient of %s reads a tensor that has been written since: give the operation a copy, or write after Backward", g.reader))
		}
	}
	t.guards = nil
	return t.err == nil
}

// checkSinks tells whether each gradient overlaps no other, and nothing that was brought in.
func (t *Tape) checkSinks() bool {
	written := make(map[any]bool, len(t.sinks))
	for _, n := range t.sinks {
		written[n.sink.Storage()] = true
	}
	var beside []core.Array
	for _, n := range t.nodes {
		if n.value.buffer == nil && written[n.value.Storage()] {
			beside = append(beside, n.value.Array)
		}
	}
	for _, a := range t.plain {
		if written[a.Storage()] {
			beside = append(beside, a)
		}
	}
	if len(written) == len(t.sinks) && beside == nil { // Each has a tensor to itself.
		return true
	}
	return t.do(backward, func(c *core.Call) {
		var values []core.View
		for _, a := range beside {
			values = append(values, c.In("a tensor on the tape", a))
		}
		c.AllApart(holdSinks(c, t.sinks), values)
	})
}
