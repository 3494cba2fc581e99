package autograd

import (
	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/ops/activate"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
)

// ActivateOptions are what [Activate] does besides. The zero value is nothing.
type ActivateOptions[T dense.Float] struct {
	// Bias is added first. It is a vector that lies along the last axis.
	Bias *Var[T]
	// Dropout comes last. It is the rate of a [Dropout] that draws from Random.
	// At 0, or on a tape that is not for training, nothing is drawn.
	Dropout float64
	Random  *dense.Random
}

// Activate returns dropout(f(x + bias)), rounded once.
//
// That is one pass over memory, and the gradients of x and the bias together are
// another. They need no mask, and hold on to the result alone, or for both GELUs and
// SiLU to x alone.
func Activate[T dense.Float](t *Tape, x *Var[T], f activation.Func, options ActivateOptions[T]) *Var[T] {
	return activateAs(t, "autograd.Activate", x, f, options)
}

// ReLU is short for [Activate] with [activation.ReLU] and no options.
func ReLU[T dense.Float](t *Tape, x *Var[T]) *Var[T] {
	return activateAs(t, "autograd.ReLU", x, activation.ReLU(), ActivateOptions[T]{})
}

// Sigmoid is short for [Activate] with [activation.Sigmoid] and no options.
func Sigmoid[T dense.Float](t *Tape, x *Var[T]) *Var[T] {
	return activateAs(t, "autograd.Sigmoid", x, activation.Sigmoid(), ActivateOptions[T]{})
}

// Tanh is short for [Activate] with [activation.Tanh] and no options.
func Tanh[T dense.Float](t *Tape, x *Var[T]) *Var[T] {
	return activateAs(t, "autograd.Tanh", x, activation.Tanh(), ActivateOptions[T]{})
}

// SiLU is short for [Activate] with [activation.SiLU] and no options.
func SiLU[T dense.Float](t *Tape, x *Var[T]) *Var[T] {
	return activateAs(t, "autograd.SiLU", x, activation.SiLU(), ActivateOptions[T]{})
}

func activateAs[T dense.Float](t *Tape, name string, x *Var[T], f activation.Func, options ActivateOptions[T]) *Var[T] {
	pass, bias := activate.Pass{Func: activate.Func(f), Rate: options.Dropout}, options.Bias
	if !t.accepts(name, given(x, bias)...) || !t.check(name, pass.Check()) {
		return nil
	}
	if !t.Training() {
		pass.Rate = 0
	}
	if pass == (activate.Pass{}) && bias == nil {
		return x.view(name, x.Value(), x.n.pass)
	}
	var used *Var[int32]
	var state, keys *dense.Tensor[int32]
	if pass.Rate > 0 {
		used, state = Apply[int32](t, name, []int{philox.StateLen}, nil), options.Random.State()
		defer used.Close()
		keys = t.keysOf(name, x.Shape(), x.node().count(0))
	}
	padding := finishZeros(f, bias).along(eachElement).of(t, name, given(x, bias)...)
	y := padResult(padding, applyCall[T](t, name, x.Shape(), func(c *core.Call, y core.View) {
		pass.Forward(c, y, x.in(c, "x"), bias.in(c, "bias"), core.Optional(c, "Random", state), used.in(c, "the state"), core.Optional(c, "Nodes", keys))
	}))
	deriveFinish(y, x, bias, used, keys, pass)
	return y
}

// finishZeros tells what a function, after a bias that may be nil, makes of zeros.
func finishZeros[T dense.Float](f activation.Func, bias *Var[T]) zeros {
	if bias == nil && (f == activation.Func{} || f == activation.ReLU()) {
		return keepsZeros
	}
	return shiftsZeros
}

// deriveFinish gives y, which a pass has made of x and the bias, its gradients.
func deriveFinish[T dense.Float](y, x, bias *Var[T], used *Var[int32], keys *dense.Tensor[int32], pass activate.Pass) {
	switch {
	case y == nil:
	case pass == activate.Pass{}:
		deriveLinear(y, x, 1)
		deriveLinear(y, bias, 1)
	default:
		deriveActivation(y, x, bias, used, keys, pass)
	}
}

func deriveActivation[T dense.Float](y, x, bias *Var[T], used *Var[int32], keys *dense.Tensor[int32], pass activate.Pass) {
	if !wanted(x, bias) {
		return
	}
	var saved, shift *Var[T]
	if pass.ReadsInput() {
		saved, shift = x, bias
	} else if pass.Func != (activate.Func{}) {
		saved = y
	}
	if !pass.Redraws() {
		used, keys = nil, nil
	}
	t, input := y.n.tape, x.n
	if !input.wanted {
		input = bias.n
	}
	y.n.derive(input, func(dy share) {
		// Nothing else reads a gradient that has one share, so dx can take its place.
		dx := dy.as(dy.Array)
		if dy.buffer == nil || dy.buffer.shares > 2 || !dy.Contiguous() {
			dx.release()
			dx = t.alloc(backward, dy.Type, dy.Dims())
		}
		run := func(dbias core.Array) {
			t.do(backward, func(c *core.Call) {
				pass.Backward(c, c.In("dx", dx.Array), c.In("dbias", dbias), c.In("dy", dy.Array),
					saved.in(c, "an operand"), shift.in(c, "bias"), used.in(c, "the state"), core.Optional(c, "Nodes", keys))
			})
		}
		if wanted(bias) {
			bias.n.receive(bias.Shape(), run)
		} else {
			run(core.Array{})
		}
		if x.n.wanted && t.err == nil {
			x.n.take(dx)
		} else {
			dx.release()
		}
	}, present(saved, shift, used)...)
	alsoReads(y, keys)
}
