package autograd

import (
	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/ops/activate"
)

// Linear returns dropout(f(x·w + bias)), which is [Activate] of [MatMul].
//
// For matrices, where the gradient needs only the result, it is one [blas.Linear]. That
// saves the memory of x·w, and on Hopper a pass over it.
func Linear[T dense.Float](t *Tape, x, w *Var[T], f activation.Func, options ActivateOptions[T]) *Var[T] {
	const name = "autograd.Linear"
	pass, bias := activate.Pass{Func: activate.Func(f), Rate: options.Dropout}, options.Bias
	if !t.accepts(name, append([]Variable{x}, given(w, bias)...)...) || !t.check(name, pass.Check()) {
		return nil
	}
	if !t.Training() {
		pass.Rate = 0
	}
	plain, keyed := pass == activate.Pass{} && bias == nil, pass.Rate > 0 && t.options.Nodes != nil
	if plain || keyed || len(x.Shape()) != 2 || len(w.Shape()) != 2 || isPadded(w) || isPadded(bias) || pass.ReadsInput() || pass.Redraws() {
		return Scope(t, func() *Var[T] { return activateAs(t, name, MatMul(t, x, w), f, options) })
	}

	// The product and the result are two steps for the gradient, which share the result's value.
	product := applyAlong(t, name, finishZeros(f, bias).along("mk,kN=mN"), []int{x.Size(0), w.Size(1)}, func(h *handle.Handle, y *dense.Tensor[T]) error {
		finish := blas.LinearOptions[T]{Activation: f, Dropout: pass.Rate, Random: options.Random}
		if bias != nil {
			finish.Bias = bias.Value()
		}
		return blas.Linear(h, y, x.Value(), w.Value(), finish)
	}, x, w)
	defer product.Close()
	deriveMatMul(product, x, w, nil)
	y := product.view(name, product.Value(), nil)
	deriveFinish(y, product, bias, nil, nil, pass)
	return y
}
