package autograd

import (
	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
)

// Dropout returns what [dense.Dropout] makes of x, or x as it is on a tape that is not
// for training. It stores no mask: the gradient draws the same numbers again.
func Dropout[T dense.Float](t *Tape, x *Var[T], r *dense.Random, rate float64) *Var[T] {
	const name = "autograd.Dropout"
	if valid := rate >= 0 && rate <= 1; !valid {
		t.check(name, errs.Argument("rate is %v, which is not from 0 to 1", rate))
	}
	if !t.Training() || rate > 0 && t.keysOf(name, x.Shape()) != nil {
		return activateAs(t, name, x, activation.Func{}, ActivateOptions[T]{Dropout: rate, Random: r})
	}
	used := Apply[int32](t, name, []int{philox.StateLen}, nil)
	defer used.Close()
	y := applyCall[T](t, name, x.Shape(), func(c *core.Call, y core.View) {
		philox.Dropout(c, y, core.In(c, "x", x.Value()), core.In(c, "r", r.State()), core.In(c, "the state", used.Value()), rate)
	}, x)
	deriveCall(y, x, func(c *core.Call, dx, dy core.View) {
		philox.DropoutAgain(c, dx, dy, core.In(c, "the state", used.Value()), rate)
	}, used)
	return y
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
