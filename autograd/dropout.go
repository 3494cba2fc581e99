package autograd

import (
	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
)

// Dropout returns what [dense.Dropout] makes of x, or x as it is on a tape that is not
// for training, or at a rate of 0. It stores no mask: the gradient draws the same numbers again.
func Dropout[T dense.Float](t *Tape, x *Var[T], r *dense.Random, rate float64) *Var[T] {
	return activateAs(t, "autograd.Dropout", x, activation.Func{}, ActivateOptions[T]{Dropout: rate, Random: r})
}

// keysOf returns [Options.Nodes] if they decide the dropout of an operand of the
// given shape, and else nil.
func (t *Tape) keysOf(name string, shape []int) *dense.Tensor[int32] {
	if t == nil || t.options.Nodes == nil {
		return nil
	}
	nodes := t.options.Nodes
	if t.check(name, errs.In("Nodes", nodes.Err())) && len(nodes.Shape()) != 1 {
		t.check(name, errs.Shape("the tape's Nodes are %s, not a vector", layout.FormatShape(nodes.Shape())))
	}
	if t.err != nil || len(shape) != 2 || shape[0] > nodes.Len() {
		return nil
	}
	return nodes
}
