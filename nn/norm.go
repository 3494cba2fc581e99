package nn

import (
	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// NormOptions configure [LayerNorm] and [RMSNorm]. The zero value is the common case.
type NormOptions struct {
	// Epsilon is added under the root. Zero stands for 1e-5.
	Epsilon float64
	// Finish takes a pass of its own here.
	Finish
}

// norm is what the norms have besides parameters.
type norm[T dense.Float] struct {
	epsilon  float64
	finisher *Finisher[T]
}

func newNorm[T dense.Float](m *Model[T], call string, epsilon, momentum float64, finish Finish) norm[T] {
	options := autograd.BatchNormOptions[T]{NormOptions: autograd.NormOptions[T]{Epsilon: epsilon}, Momentum: momentum}
	m.Fail(errs.In(call, options.Check()))
	return norm[T]{epsilon, NewFinisher(m, finish)}
}

func (n norm[T]) options(t *autograd.Tape, weight, bias *Param[T]) autograd.NormOptions[T] {
	return autograd.NormOptions[T]{Weight: weight.Var(t), Bias: optional(t, bias), Epsilon: n.epsilon}
}

// LayerNorm is [autograd.LayerNorm] with a learned weight and bias.
type LayerNorm[T dense.Float] struct {
	Weight *Param[T] // width, named NAME.weight, one at first
	Bias   *Param[T] // width, named NAME.bias, zero at first

	norm norm[T]
}

// NewLayerNorm adds to m a layer for a last axis of the given width.
func NewLayerNorm[T dense.Float](m *Model[T], name string, width int, options NormOptions) *LayerNorm[T] {
	l := &LayerNorm[T]{
		Weight: m.NewParam(name+".weight", fillOnes[T], width),
		Bias:   m.NewParam(name+".bias", nil, width),
		norm:   newNorm(m, "nn.NewLayerNorm", options.Epsilon, 0, options.Finish),
	}
	m.AddPyGNames(name, l, func(d *StateDict) {
		l.Weight.Bind(d, "weight")
		l.Bias.Bind(d, "bias")
	})
	return built(m, l)
}

// Forward applies l to x.
func (l *LayerNorm[T]) Forward(t *autograd.Tape, x *autograd.Var[T]) *autograd.Var[T] {
	if !usable(t, "nn.LayerNorm", l) {
		return nil
	}
	return l.norm.finisher.after(t, nil, func() *autograd.Var[T] { return autograd.LayerNorm(t, x, l.norm.options(t, l.Weight, l.Bias)) })
}

// RMSNorm is [autograd.RMSNorm] with a learned weight.
type RMSNorm[T dense.Float] struct {
	Weight *Param[T] // width, named NAME.weight, one at first

	norm norm[T]
}

// NewRMSNorm adds to m a layer for a last axis of the given width.
func NewRMSNorm[T dense.Float](m *Model[T], name string, width int, options NormOptions) *RMSNorm[T] {
	l := &RMSNorm[T]{
		Weight: m.NewParam(name+".weight", fillOnes[T], width),
		norm:   newNorm(m, "nn.NewRMSNorm", options.Epsilon, 0, options.Finish),
	}
	m.AddPyGNames(name, l, func(d *StateDict) { l.Weight.Bind(d, "weight") })
	return built(m, l)
}

// Forward applies l to x.
func (l *RMSNorm[T]) Forward(t *autograd.Tape, x *autograd.Var[T]) *autograd.Var[T] {
	if !usable(t, "nn.RMSNorm", l) {
		return nil
	}
	return l.norm.finisher.after(t, nil, func() *autograd.Var[T] { return autograd.RMSNorm(t, x, l.norm.options(t, l.Weight, nil)) })
}

// BatchNormOptions configure [BatchNorm]. The zero value is the common case.
type BatchNormOptions struct {
	// Epsilon is added under the root. Zero stands for 1e-5.
	Epsilon float64
	// Momentum is the share of each pass in the running statistics. Zero stands for 0.1.
	Momentum float64
	// Finish takes a pass of its own here, unless it is a ReLU alone.
	Finish
}

// BatchNorm is [autograd.BatchNorm] with a learned weight and bias. Training moves
// the running statistics, and any other tape uses them. So does a batch of one row,
// which has no variance of its own.
type BatchNorm[T dense.Float] struct {
	Weight   *Param[T] // width, named NAME.weight, one at first
	Bias     *Param[T] // width, named NAME.bias, zero at first
	Mean     *Param[T] // width, named NAME.running_mean, zero at first; not learned
	Variance *Param[T] // width, named NAME.running_var, one at first; not learned
	// In half precision Mean and Variance are nil, and these take their place and
	// their names. They are listed by [Model.State32], and are nil in other models.
	Mean32, Variance32 *Param[float32]

	norm     norm[T]
	momentum float64
}

// NewBatchNorm adds to m a layer for a last axis of the given width.
func NewBatchNorm[T dense.Float](m *Model[T], name string, width int, options BatchNormOptions) *BatchNorm[T] {
	l := &BatchNorm[T]{
		Weight:   m.NewParam(name+".weight", fillOnes[T], width),
		Bias:     m.NewParam(name+".bias", nil, width),
		norm:     newNorm(m, "nn.NewBatchNorm", options.Epsilon, options.Momentum, options.Finish),
		momentum: options.Momentum,
	}
	mean, variance := name+".running_mean", name+".running_var"
	if !is[half.Float16, T]() && !is[half.BFloat16, T]() {
		l.Mean, l.Variance = m.NewState(mean, nil, width), m.NewState(variance, fillOnes[T], width)
	} else {
		l.Mean32, l.Variance32 = m.NewState32(mean, nil, width), m.NewState32(variance, fillOnes[float32], width)
	}
	m.AddPyGNames(name, l, l.pygNames)
	return built(m, l)
}

// pygNames are those of PyTorch's BatchNorm1d.
func (l *BatchNorm[T]) pygNames(d *StateDict) {
	l.Weight.Bind(d, "weight")
	l.Bias.Bind(d, "bias")
	l.Mean.Bind(d, "running_mean")
	l.Variance.Bind(d, "running_var")
	l.Mean32.Bind(d, "running_mean")
	l.Variance32.Bind(d, "running_var")
	d.Ignore("num_batches_tracked")
}

// Forward applies l to x.
func (l *BatchNorm[T]) Forward(t *autograd.Tape, x *autograd.Var[T]) *autograd.Var[T] {
	if !usable(t, "nn.BatchNorm", l) {
		return nil
	}
	options := autograd.BatchNormOptions[T]{NormOptions: l.norm.options(t, l.Weight, l.Bias), Momentum: l.momentum}
	if l.Mean32 == nil {
		options.Mean, options.Variance = l.Mean.Var(t).Value(), l.Variance.Var(t).Value()
	} else {
		options.Mean32, options.Variance32 = l.Mean32.Var(t).Value(), l.Variance32.Var(t).Value()
	}
	if options.ReLU = l.norm.finisher != nil && l.norm.finisher.finish == (Finish{Activation: activation.ReLU()}); options.ReLU {
		return autograd.BatchNorm(t, x, options)
	}
	return l.norm.finisher.after(t, nil, func() *autograd.Var[T] { return autograd.BatchNorm(t, x, options) })
}
