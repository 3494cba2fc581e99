package blas

import (
	"cmp"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/activate"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
)

// LinearOptions are what [Linear] does after the product, in this order. The zero value is nothing.
type LinearOptions[T dense.Float] struct {
	Bias       *dense.Tensor[T] // a vector, which is added to each row
	Activation activation.Func
	// Dropout is a rate. The same elements are dropped as by [dense.Dropout] with Random.
	// At 0 nothing is drawn.
	Dropout float64
	Random  *dense.Random
}

// Linear computes y = dropout(activation(x·w + bias)), where x is m×k, w is k×n and y is m×n.
//
// On Hopper a large product with ReLU or no activation takes those steps before it stores y,
// which saves a pass over memory. Otherwise they follow the product, and half precision is
// rounded after each of the two. It fails as [Gemm] does.
func Linear[T dense.Float](h *handle.Handle, y, x, w *dense.Tensor[T], options LinearOptions[T]) error {
	return core.Do((*core.Stream)(h), "blas.Linear", func(call *core.Call) error {
		if l := newLinear(call, y, x, w, options); call.Err() == nil {
			l.run(call)
		}
		return nil
	})
}

// linear is the checked operands of Linear. The bias may be absent. So may the generator's
// state, and with it the room for the state that the draw starts from.
type linear struct {
	product
	pass              activate.Pass
	bias, state, used core.View
}

func newLinear[T dense.Float](call *core.Call, y, x, w *dense.Tensor[T], options LinearOptions[T]) linear {
	l := linear{
		product: product{c: core.In(call, "y", y), a: core.In(call, "x", x), b: core.In(call, "w", w), alpha: 1},
		pass:    activate.Pass{Func: activate.Func(options.Activation), Rate: options.Dropout},
		bias:    core.Optional(call, "Bias", options.Bias),
	}
	call.Fail(cmp.Or(checkRank(2, l.c, l.a, l.b), l.pass.Check()))
	if checkProduct(call, l.product); call.Err() == nil && l.bias.Present() {
		if l.bias.Rank != 1 || l.bias.Len() != l.c.Size(1) {
			call.Fail(errs.Shape("Bias is %v, y is %v", l.bias.Layout, l.c.Layout))
		}
		call.Distinct(l.c, l.bias)
	}
	if l.pass.Rate > 0 {
		l.state, l.used = core.In(call, "Random", options.Random.State()), call.Scratch(num.Int32, philox.StateLen)
	}
	return l
}

func (l linear) run(call *core.Call) {
	if !l.bias.Present() && l.pass == (activate.Pass{}) {
		gemm(call, l.product)
		return
	}
	if l.c.Type != num.Float32 || !call.Config().TF32 {
		w := l.pipeline()
		if plan, ok := w.choose(call); ok {
			l.takeDraw(call)
			w.launch(call, plan)
			return
		}
	}
	gemm(call, l.product)
	l.pass.Forward(call, l.c, l.c, l.bias, l.state, l.used, core.View{})
}

// pipeline returns l as one launch, which must follow takeDraw.
func (l linear) pipeline() pipeline {
	const run = 4 // columns, which share a block of random words
	relu := l.pass.Func == activate.Func(activation.ReLU())
	if !relu && l.pass.Func != (activate.Func{}) || l.c.Len() == 0 || !rowMajor(l.c) || l.c.Size(1)%run != 0 || l.bias.Present() && runWidth(l.bias) < 2 {
		return pipeline{}
	}
	w := batchPipeline(l.simplified())
	w.finish = finishArgs{bias: l.bias.Ptr(), state: l.used.Ptr(), threshold: philox.Threshold(l.pass.Rate), scale: float32(l.pass.Scale()), relu: relu}
	return w
}

func (l linear) takeDraw(call *core.Call) {
	if l.state.Present() {
		philox.Take(call, l.used, l.state)
	}
}
