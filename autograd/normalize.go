package autograd

import (
	"cmp"
	"strings"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/normalize"
)

// NormOptions configure [LayerNorm], [RMSNorm] and [BatchNorm]. Those keep their
// statistics in float32 or better, and take the variance about the mean, so a
// large mean does not spoil it.
type NormOptions[T dense.Float] struct {
	// The normalised x is multiplied by Weight, and then Bias is added. Each is nil,
	// or a vector that lies along the last axis.
	Weight, Bias *Var[T]
	// Epsilon is added under the root. Zero stands for 1e-5.
	Epsilon float64
}

// Check returns the error that an operation would give for Epsilon, so that a layer can
// refuse it when it is made.
func (o NormOptions[T]) Check() error { return normalize.CheckSettings(o.Epsilon, 0) }

// LayerNorm returns (x − mean)/√(variance + ε), with the mean and the biased
// variance along the last axis.
func LayerNorm[T dense.Float](t *Tape, x *Var[T], options NormOptions[T]) *Var[T] {
	return normalized(t, "autograd.LayerNorm", normalize.Layer, x, BatchNormOptions[T]{NormOptions: options})
}

// RMSNorm returns x/√(mean(x²) + ε), with the mean along the last axis.
func RMSNorm[T dense.Float](t *Tape, x *Var[T], options NormOptions[T]) *Var[T] {
	return normalized(t, "autograd.RMSNorm", normalize.RMS, x, BatchNormOptions[T]{NormOptions: options})
}

// BatchNormOptions configure [BatchNorm]. The zero value keeps no running statistics.
type BatchNormOptions[T dense.Float] struct {
	NormOptions[T]
	// Mean and Variance are the running statistics: both nil, or both vectors that
	// lie along the last axis. As in PyTorch, each call sets them to
	// (1 − Momentum)·running + Momentum·present, with the unbiased variance. It does
	// so on the device, so every replay does too.
	Mean, Variance *dense.Tensor[T]
	// Mean32 and Variance32 take their place for an x in half precision, which is too
	// coarse for running statistics: there Mean and Variance are an error.
	Mean32, Variance32 *dense.Tensor[float32]
	// Momentum is at most 1. Zero stands for 0.1.
	Momentum float64
	// Frozen takes the running statistics in place of those of x, and leaves them as
	// they are. If they are given, a tape that is not training implies it.
	Frozen bool
	// ReLU has [ReLU] applied to the result, in the same pass.
	ReLU bool
}

// Check is [NormOptions.Check] for Epsilon and Momentum.
func (o BatchNormOptions[T]) Check() error { return normalize.CheckSettings(o.Epsilon, o.Momentum) }

// BatchNorm returns (x − mean)/√(variance + ε), with the mean and the biased
// variance over the rows, which are all the axes but the last. No rows leave the
// running statistics as they are. A single row has no variance to learn from, so it
// takes them as if they were frozen; without them it normalises to zeros.
// Of the axes only the first may be padded.
func BatchNorm[T dense.Float](t *Tape, x *Var[T], options BatchNormOptions[T]) *Var[T] {
	kind := normalize.Batch
	running := options.Mean != nil || options.Mean32 != nil
	if options.Frozen || running && (!t.Training() || rowsOf(x) == 1) {
		kind = normalize.Frozen
	}
	return normalized(t, "autograd.BatchNorm", kind, x, options)
}

func rowsOf[T dense.Float](x *Var[T]) int { return layout.RowMajor(leading(x.Shape(), 1)...).Len() }

// running holds the running statistics that are given.
func (o BatchNormOptions[T]) running(c *core.Call) (mean, variance core.View) {
	if o.Mean32 == nil && o.Variance32 == nil {
		return core.Optional(c, "Mean", o.Mean), core.Optional(c, "Variance", o.Variance)
	}
	if o.Mean != nil || o.Variance != nil {
		c.Fail(errs.Argument("give Mean and Variance, or Mean32 and Variance32, and not both"))
	}
	return core.In(c, "Mean32", o.Mean32), core.In(c, "Variance32", o.Variance32)
}

func normalized[T dense.Float](t *Tape, name string, kind normalize.Kind, x *Var[T], options BatchNormOptions[T]) *Var[T] {
	weight, bias := options.Weight, options.Bias
	if !t.accepts(name, given(x, weight, bias)...) {
		return nil
	}
	a, count := shiftsZeros.along("W=W"), (*core.Count)(nil)
	if rank := len(x.Shape()); kind.ByColumn() && rank > 1 {
		names := "n" + strings.Repeat("W", rank-1)
		a, count = keepsZeros.along(names+",W="+names), x.n.count(0)
	}
	padding := a.of(t, name, given(x, weight, bias)...)
	groups := rowsOf(x)
	if kind.ByColumn() {
		groups = x.Size(-1)
	}
	stats := t.newNode(name, t.alloc(name, num.TypeOf[T]().Compute(), []int{groups, 2}))
	defer stats.close()
	norm := func(c *core.Call, bias *Var[T]) normalize.Norm {
		n := normalize.Norm{
			Kind: kind, X: x.in(c, "x"), Weight: weight.in(c, "Weight"), Bias: bias.in(c, "Bias"), ReLU: options.ReLU,
			Stats: c.In("the statistics", stats.value.Array), Running: options.Mean != nil || options.Mean32 != nil,
		}
		if count != nil {
			n.Count, n.Capacity = c.In("the count", count.Array), count.Capacity
		}
		return n
	}
	y := applyCall[T](t, name, x.Shape(), func(c *core.Call, y core.View) {
		n := norm(c, bias)
		n.Epsilon, n.Momentum = cmp.Or(options.Epsilon, 1e-5), cmp.Or(options.Momentum, 0.1)
		n.Mean, n.Variance = options.running(c)
		n.Forward(c, y)
	})
	var shift *Var[T] // The gradient of the ReLU computes y again.
	if options.ReLU {
		shift = bias
	}
	if y = padResult(padding, y); y == nil {
		return nil
	}
	DeriveJoint(y, []Input[T]{{Var: x}, {Var: weight}, {Var: bias}}, func(_ *handle.Handle, grads []*dense.Tensor[T], dy *dense.Tensor[T]) error {
		t.do(backward, func(c *core.Call) {
			d := normalize.Gradients{X: core.Optional(c, "dx", grads[0]), Weight: core.Optional(c, "dweight", grads[1]), Bias: core.Optional(c, "dbias", grads[2])}
			norm(c, shift).Backward(c, d, core.In(c, "dy", dy))
		})
		return nil
	}, present(x, weight, shift, stats)...)
	return y
}
