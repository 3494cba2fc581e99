package autograd

import (
	"slices"

	"github.com/edgewise-go/edgewise/autograd/internal/loss"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// LossOptions configure a loss or a metric. The zero value takes every row alike.
//
// The last axis holds the classes. With more than two axes, each index of the leading ones
// is a row, in row-major order, and labels and Weights have the shape of those axes.
//
// A mean over no rows, or whose divisor is 0, is 0, and so is its gradient. PyTorch
// gives NaN there. A row or label out of range adds nothing, and is an error of the call
// that reads the loss, or anything computed from it.
type LossOptions struct {
	// Rows lists the rows that count, such as the nodes of a split. One that is
	// listed twice counts twice. The others, and their labels, can hold anything.
	Rows *dense.Tensor[int32]
	// Weights has a weight w for each row, listed or not, and ClassWeights a weight
	// c for each column. None should be negative, and nil stands for ones. A row of
	// weight 0, and its label, can hold anything.
	Weights, ClassWeights *dense.Tensor[float32]
	// IgnoreLabels are labels whose rows have weight 0, such as that of padding, so the
	// mean is over the other rows. They need not be classes. It is PyTorch's ignore_index,
	// and an error in a loss that takes targets.
	IgnoreLabels []int32
	// IgnoreNaN leaves out each element whose target is NaN, from the sum and from the
	// divisor, as when only some of a row's targets are known. It is an error in a loss
	// that takes no targets.
	IgnoreNaN bool
}

// CrossEntropy returns the mean over the rows of −log softmax(row)[label], as a
// scalar. logits is [rows…, classes], and labels has a class for each row. Each row
// subtracts its own maximum.
//
// A row weighs w·c[label], and the divisor is the sum of those. With only class
// weights that is PyTorch's cross_entropy.
func CrossEntropy[T dense.Float](t *Tape, logits *Var[T], labels *dense.Tensor[int32], options LossOptions) *Var[T] {
	return lossOf(t, "autograd.CrossEntropy", scored[T]{score: loss.CrossEntropy, x: logits, labels: labels, LossOptions: options})
}

// BinaryCrossEntropy returns the mean over the elements x of logits of
//
//	−w·(c·y·log σ(x) + (1 − y)·log σ(−x))
//
// as a scalar, where σ is the sigmoid and y the target, from 0 to 1. logits is a
// vector, or [rows…, classes], and targets has its shape. No logit is too large.
//
// As in PyTorch's binary_cross_entropy_with_logits, whose weight and pos_weight are
// w and c, a class weight counts only for positives, and the divisor is the number
// of elements in the rows that count, whatever their weights.
func BinaryCrossEntropy[T dense.Float](t *Tape, logits *Var[T], targets *dense.Tensor[T], options LossOptions) *Var[T] {
	const name = "autograd.BinaryCrossEntropy"
	s := scored[T]{score: loss.BinaryCrossEntropy, x: logits, targets: targets, LossOptions: options}
	if options.IgnoreNaN || s.isPadded() { // The kernel counts rows of weight 0.
		return meanLoss[T]{scored: s, name: name, term: binaryTerm}.apply(t)
	}
	return lossOf(t, name, s)
}

// MeanSquaredError returns the mean over the elements of (x − target)², as a
// scalar. x has at least one axis, and targets has its shape.
//
// An element weighs w·c, and the divisor is the sum of those, as in PyTorch's
// mse_loss.
func MeanSquaredError[T dense.Float](t *Tape, x *Var[T], targets *dense.Tensor[T], options LossOptions) *Var[T] {
	const name = "autograd.MeanSquaredError"
	s := regression(x, targets, options)
	if options.IgnoreNaN {
		return meanLoss[T]{scored: s, name: name, term: squaredTerm}.apply(t)
	}
	return lossOf(t, name, s)
}

// MeanAbsoluteError is like [MeanSquaredError], for |x − target|. It is PyTorch's l1_loss.
// The gradient is 0 where x equals its target.
func MeanAbsoluteError[T dense.Float](t *Tape, x *Var[T], targets *dense.Tensor[T], options LossOptions) *Var[T] {
	return meanLoss[T]{scored: regression(x, targets, options), name: "autograd.MeanAbsoluteError", term: absoluteTerm}.apply(t)
}

// Huber is like [MeanSquaredError], for d²/2 where d = |x − target| is below delta, and
// delta·(d − delta/2) elsewhere. delta is positive. It is PyTorch's huber_loss, and with
// a delta of 1 its smooth_l1_loss.
func Huber[T dense.Float](t *Tape, x *Var[T], targets *dense.Tensor[T], delta float64, options LossOptions) *Var[T] {
	const name = "autograd.Huber"
	if !(delta > 0) {
		t.check(name, errs.Argument("delta is %v, not positive", delta))
	}
	return meanLoss[T]{scored: regression(x, targets, options), name: name, term: huberTerm, parameter: delta}.apply(t)
}

// BPR returns the loss of Bayesian personalised ranking: the mean over the elements of
// −log σ(positive − negative), as a scalar. Both are scores of one shape, and both get a
// gradient. For several negatives to a positive, use [Var.Broadcast]. Elements weigh
// what they do in [MeanSquaredError].
func BPR[T dense.Float](t *Tape, positive, negative *Var[T], options LossOptions) *Var[T] {
	const name = "autograd.BPR"
	switch {
	case !t.accepts(name, positive, negative):
	case !slices.Equal(positive.Shape(), negative.Shape()):
		t.check(name, errs.Shape("positive is %v, negative is %v", positive.n.value.Layout, negative.n.value.Layout))
	case options.IgnoreNaN:
		t.check(name, errIgnoreNaN)
	}
	return meanLoss[T]{scored: regression(positive, negative.Value(), options), name: name, term: pairTerm, y: negative}.apply(t)
}

// regression returns operands that are checked and weighed as those of [MeanSquaredError].
func regression[T dense.Float](x *Var[T], targets *dense.Tensor[T], options LossOptions) scored[T] {
	return scored[T]{score: loss.SquaredError, x: x, targets: targets, LossOptions: options}
}

// Accuracy returns the share of the rows whose greatest logit is at the label, as
// a scalar without a gradient. In a tie the lowest class is the prediction, and a
// row that holds a NaN is wrong. Otherwise it is like [CrossEntropy].
func Accuracy[T dense.Float](t *Tape, logits *Var[T], labels *dense.Tensor[int32], options LossOptions) *Var[float64] {
	const name = "autograd.Accuracy"
	return Scope(t, func() *Var[float64] {
		s := scored[T]{score: loss.Accuracy, x: logits, labels: labels, LossOptions: options}
		s.prepare(t, name)
		return applyCall[float64](t, name, nil, func(c *core.Call, y core.View) { loss.Mean[T](c, y, loss.Tally{}, s.task(c)) }, s.x)
	})
}

func lossOf[T dense.Float](t *Tape, name string, s scored[T]) *Var[T] {
	return Scope(t, func() *Var[T] {
		s.prepare(t, name)
		var mass *Var[float64]
		var counts, exponentials *Var[int32]
		if wanted(s.x) {
			mass = Apply[float64](t, name, nil, nil)
		}
		if wanted(s.x) && s.Rows != nil {
			counts = Apply[int32](t, name, []int{s.x.Size(0)}, nil)
		}
		if wanted(s.x) && s.score == loss.CrossEntropy && t.h.Backend() == handle.CUDA {
			exponentials = Apply[int32](t, name, []int{s.x.Size(0), loss.ExponentialWords[T]()}, nil)
		}
		tally := func(c *core.Call) loss.Tally {
			return loss.Tally{Counts: counts.in(c, "the counts"), Mass: mass.in(c, "the divisor"), Exponentials: exponentials.in(c, "the exponentials")}
		}
		y := applyCall[T](t, name, nil, func(c *core.Call, y core.View) { loss.Mean[T](c, y, tally(c), s.task(c)) }, s.x)
		deriveCall(y, s.x, func(c *core.Call, dx, dy core.View) {
			loss.Gradient[T](c, dx, dy, tally(c), s.task(c))
		}, append(present(s.x, mass, counts, exponentials), s.made...)...)
		alsoReads(y, s.targets)
		alsoReads(y, s.Rows, s.labels)
		alsoReads(y, s.Weights, s.ClassWeights)
		y.node().shrinks(s.x.node(), float64(s.x.Value().Len()))
		return y
	})
}
