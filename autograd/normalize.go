package autograd

import (
	"cmp"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/normalize"
	"github.com/edgewise-go/edgewise/internal/num"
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
	// Momentum is at most 1. Zero stands for 0.1.
	Momentum float64
	// Frozen takes the running statistics in place of those of x, and leaves them as
	// they are. If they are given, a tape for inference implies it.
	Frozen bool
}

// BatchNorm returns (x − mean)/√(variance + ε), with the mean and the biased
// variance over the rows, which are all the axes but the last. Unless it is frozen
// it refuses a single row. No rows leave the running statistics as they are.
func BatchNorm[T dense.Float](t *Tape, x *Var[T], options BatchNormOptions[T]) *Var[T] {
	kind := normalize.Batch
	if options.Frozen || !t.Training() && options.Mean != nil {
		kind = normalize.Frozen
	}
	return normalized(t, "autograd.BatchNorm", kind, x, options)
}

func normalized[T dense.Float](t *Tape, name string, kind normalize.Kind, x *Var[T], options BatchNormOptions[T]) *Var[T] {
	weight, bias := options.Weight, options.Bias
	if !t.accepts(name, given(x, weight, bias)...) {
		return nil
	}
	groups := core.RowMajor(leading(x.Shape(), 1)...).Len()
	if kind.ByColumn() {
		groups = x.Size(-1)
	}
	stats := t.newNode(name, t.alloc(name, num.TypeOf[T]().Compute(), []int{groups, 2}))
	defer stats.close()
	norm := func(c *core.Call) normalize.Norm {
		return normalize.Norm{Kind: kind, X: x.in(c, "x"), Weight: weight.in(c, "Weight"), Stats: c.In("the statistics", stats.value.Array)}
	}
	y := applyCall[T](t, name, x.Shape(), func(c *core.Call, y core.View) {
		n := norm(c)
		n.Bias, n.Epsilon, n.Momentum = bias.in(c, "Bias"), cmp.Or(options.Epsilon, 1e-5), cmp.Or(options.Momentum, 0.1)
		n.Mean, n.Variance = core.Optional(c, "Mean", options.Mean), core.Optional(c, "Variance", options.Variance)
		n.Forward(c, y)
	})
	if y == nil {
		return nil
	}
	var dx, dweight, dbias *dense.Tensor[T]
	targets := []target[T]{{x, x.Shape(), &dx}, {weight, weight.Shape(), &dweight}, {bias, bias.Shape(), &dbias}}
	deriveTogether(y, targets, func(dy *dense.Tensor[T]) error {
		t.do(backward, func(c *core.Call) {
			d := normalize.Gradients{X: core.Optional(c, "dx", dx), Weight: core.Optional(c, "dweight", dweight), Bias: core.Optional(c, "dbias", dbias)}
			norm(c).Backward(c, d, core.In(c, "dy", dy))
		})
		return nil
	}, present(x, weight, stats)...)
	return y
}
