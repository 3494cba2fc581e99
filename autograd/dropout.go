package autograd

import (
	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
)

// Dropout returns what [dense.Dropout] makes of x, or x as it is on a tape that is not
// for training, or at a rate of 0. It stores no mask: the gradient draws the same numbers again.
func Dropout[T dense.Float](t *Tape, x *Var[T], r *dense.Random, rate float64) *Var[T] {
	return activateAs(t, "autograd.Dropout", x, activation.Func{}, ActivateOptions[T]{Dropout: rate, Random: r})
}

// keysOf returns [Options.Nodes] if they decide the dropout of an operand of the
// given shape, and else nil. The count of its rows may be nil.
func (t *Tape) keysOf(name string, shape []int, rows *core.Count) *dense.Tensor[int32] {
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
	if n := offTape(nodes).count(0); n != nil && !areFirstOf(n, shape[0], rows) {
		return nil // The ids in the padding are all 0, so the rows that got them would be dropped alike.
	}
	return nodes
}

// areFirstOf tells whether so many rows, with a count that may be nil, are those of n or its first ones.
func areFirstOf(n *core.Count, length int, rows *core.Count) bool {
	for ; n != nil; n = n.First {
		if length == n.Capacity && (rows == nil || rows.Same(n)) || length <= n.Capacity && !n.Present() {
			return true
		}
	}
	return false
}
