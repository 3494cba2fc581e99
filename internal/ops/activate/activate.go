// Package activate computes dropout(f(x + bias)) in one pass, and its gradients
// in another. Package autograd states the contract.
//
// An element is dropped if its word of a draw of package philox is under a threshold. The
// forward pass stores the state that the draw started from, and those 16 bytes are all that the
// gradient needs. Given keys, row i of a matrix drops what row keys[i] of a taller one would.
package activate

import (
	"cmp"
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/ops/columnwise"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// Func is an activation function. The zero value is the identity.
type Func struct {
	name  string // of a row of package expr's table
	slope float64
}

// relu is the function that has a loop of its own on the CPU, as most layers end in it.
const relu = "relu"

// New returns the function of a row, whose second parameter, if it has one, is the slope.
func New(name string, slope float64) Func { return Func{name, slope} }

// The inputs of the programs of a Func. Only the gradient has the last two.
//
//cuda:shared
const (
	inputX = iota
	inputSlope
	inputGradient
	inputResult
	inputs
)

func (f Func) function() *expr.Function {
	return expr.Builtin(cmp.Or(f.name, "Identity"), inputGradient)
}

func (f Func) gradient() *expr.Program { return f.function().Gradient(1 << inputX) }

// Pass is a function, and the rate of the dropout after it.
type Pass struct {
	Func
	Rate float64
}

// Check refuses a slope or a rate that is out of range.
func (p Pass) Check() error {
	if valid := p.slope >= 0 && p.slope <= math.MaxFloat32; !valid {
		return errs.Argument("the slope is %v, which is negative or not finite", p.slope)
	}
	if valid := p.Rate >= 0 && p.Rate <= 1; !valid {
		return errs.Argument("the dropout rate is %v, which is not from 0 to 1", p.Rate)
	}
	return nil
}

// ReadsInput tells whether the gradient needs x and the bias in place of y.
func (f Func) ReadsInput() bool { return f.gradient().Reads(inputX) }

// Redraws tells whether the gradient needs the draw. That of ReLU is 0 wherever y
// is, for either reason.
func (p Pass) Redraws() bool { return p.Rate > 0 && p.name != relu }

// Scale is the factor of what is not dropped.
func (p Pass) Scale() float64 {
	if p.Rate == 1 {
		return 1
	}
	return 1 / (1 - p.Rate)
}

// Forward sets y = dropout(f(x + bias)). The bias, which lies along the last
// axis, may be absent. So may state and used, if the rate is 0. Keys,
// if present, are a vector with one for each row of the matrix x, or more. y may be x.
func (p Pass) Forward(c *core.Call, y, x, bias, state, used, keys core.View) {
	w := work{Pass: p, dst: y, src: x, bias: bias, used: used, keys: pointwise.Packed(c, keys)}
	switch {
	case c.Err() != nil:
	case bias.Present() && (x.Rank == 0 || bias.Rank != 1 || bias.Len() != x.Size(-1)):
		c.Fail(errs.Shape("bias is %v, x is %v", bias, x))
	case c.GPU() != nil && x.Len() > 0:
		w.forwardCUDA(c, state)
	default:
		if state.Present() {
			philox.Take(c, used, state)
		}
		columnwise.Run(c, x, forwardCPU[float32], forwardCPU[float64], &w)
	}
}

// Backward overwrites dx, which may be dy, and dbias if that is present. Saved is
// x if the function [Func.ReadsInput], absent for the identity, and else y. Bias
// is present only with x, and used and keys only if the pass [Pass.Redraws].
func (p Pass) Backward(c *core.Call, dx, dbias, dy, saved, bias, used, keys core.View) {
	w := work{Pass: p, dst: dx, src: dy, saved: saved, bias: bias, dbias: dbias, used: used, keys: pointwise.Packed(c, keys)}
	switch {
	case c.Err() != nil:
	case dy.Len() == 0:
		columnwise.Zero(c, dbias)
	case c.GPU() != nil:
		w.backwardCUDA(c)
	default:
		columnwise.Run(c, dy, backwardCPU[float32], backwardCPU[float64], &w)
	}
}

// work is the operands of either direction.
type work struct {
	Pass
	dst, src, saved, bias, dbias, used, keys core.View
}

// width returns the length of the rows that the elements are taken in. Without a
// bias or keys any will do that divides their number.
func (w *work) width() int {
	if w.bias.Present() || w.dbias.Present() || w.keys.Present() {
		return w.src.Size(-1)
	}
	if w.src.Rank > 0 && !w.src.Contiguous() {
		return w.src.Size(-1)
	}
	n := w.src.Len()
	return min(n&-n, 64)
}
