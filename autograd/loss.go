package autograd

import (
	"github.com/edgewise-go/edgewise/autograd/internal/loss"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
)

// LossOptions configure a loss or a metric. The zero value takes every row alike.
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
}

// CrossEntropy returns the mean over the rows of −log softmax(row)[label], as a
// scalar. logits is rows×classes, and labels has a class for each row. Each row
// subtracts its own maximum.
//
// A row weighs w·c[label], and the divisor is the sum of those. With only class
// weights that is PyTorch's cross_entropy.
func CrossEntropy[T dense.Float](t *Tape, logits *Var[T], labels *dense.Tensor[int32], options LossOptions) *Var[T] {
	y := lossOf(t, "autograd.CrossEntropy", logits, nil, options, func(c *core.Call) loss.Task {
		return labelled(c, loss.CrossEntropy, logits, labels, options)
	})
	alsoReads(y, labels)
	return y
}

// BinaryCrossEntropy returns the mean over the elements x of logits of
//
//	−w·(c·y·log σ(x) + (1 − y)·log σ(−x))
//
// as a scalar, where σ is the sigmoid and y the target, from 0 to 1. logits is a
// vector, or rows×classes, and targets has its shape. No logit is too large.
//
// As in PyTorch's binary_cross_entropy_with_logits, whose weight and pos_weight are
// w and c, a class weight counts only for positives, and the divisor is the number
// of elements in the rows that count, whatever their weights.
func BinaryCrossEntropy[T dense.Float](t *Tape, logits *Var[T], targets *dense.Tensor[T], options LossOptions) *Var[T] {
	return lossOf(t, "autograd.BinaryCrossEntropy", logits, targets, options, func(c *core.Call) loss.Task {
		return targeted(c, loss.BinaryCrossEntropy, logits.in(c, "logits"), targets, options)
	})
}

// MeanSquaredError returns the mean over the elements of (x − target)², as a
// scalar. x is a vector or a matrix, and targets has its shape.
//
// An element weighs w·c, and the divisor is the sum of those, as in PyTorch's
// mse_loss.
func MeanSquaredError[T dense.Float](t *Tape, x *Var[T], targets *dense.Tensor[T], options LossOptions) *Var[T] {
	return lossOf(t, "autograd.MeanSquaredError", x, targets, options, func(c *core.Call) loss.Task {
		return targeted(c, loss.SquaredError, x.in(c, "x"), targets, options)
	})
}

// Accuracy returns the share of the rows whose greatest logit is at the label, as
// a scalar without a gradient. In a tie the lowest class is the prediction, and a
// row that holds a NaN is wrong. Otherwise it is like [CrossEntropy].
func Accuracy[T dense.Float](t *Tape, logits *Var[T], labels *dense.Tensor[int32], options LossOptions) *Var[float64] {
	return applyCall[float64](t, "autograd.Accuracy", nil, func(c *core.Call, accuracy core.View) {
		loss.Mean[T](c, accuracy, loss.Tally{}, labelled(c, loss.Accuracy, logits, labels, options))
	}, logits)
}

func lossOf[T dense.Float](t *Tape, name string, x *Var[T], targets *dense.Tensor[T], options LossOptions, task func(c *core.Call) loss.Task) *Var[T] {
	var mass *Var[float64]
	var counts *Var[int32]
	if wanted(x) {
		mass = Apply[float64](t, name, nil, nil)
		defer mass.Close()
	}
	if wanted(x) && options.Rows != nil {
		counts = Apply[int32](t, name, []int{x.Size(0)}, nil)
		defer counts.Close()
	}
	tally := func(c *core.Call) loss.Tally {
		return loss.Tally{Counts: counts.in(c, "the counts"), Mass: mass.in(c, "the divisor")}
	}
	y := applyCall[T](t, name, nil, func(c *core.Call, y core.View) { loss.Mean[T](c, y, tally(c), task(c)) }, x)
	deriveCall(y, x, func(c *core.Call, dx, dy core.View) {
		loss.Gradient[T](c, dx, dy, tally(c), task(c))
	}, present(x, mass, counts)...)
	alsoReads(y, targets)
	alsoReads(y, options.Rows)
	alsoReads(y, options.Weights, options.ClassWeights)
	y.node().shrinks(x.node(), float64(x.Value().Len()))
	return y
}

func (o LossOptions) task(c *core.Call, score loss.Score, logits core.View) loss.Task {
	return loss.Task{
		Score: score, Logits: logits, Rows: core.Optional(c, "rows", o.Rows),
		Weights: core.Optional(c, "Weights", o.Weights), ClassWeights: core.Optional(c, "ClassWeights", o.ClassWeights),
	}
}

func labelled[T dense.Float](c *core.Call, score loss.Score, logits *Var[T], labels *dense.Tensor[int32], options LossOptions) loss.Task {
	task := options.task(c, score, logits.in(c, "logits"))
	task.Labels = core.In(c, "labels", labels)
	return task
}

func targeted[T dense.Float](c *core.Call, score loss.Score, x core.View, targets *dense.Tensor[T], options LossOptions) loss.Task {
	task := options.task(c, score, x)
	task.Targets = core.In(c, "targets", targets)
	return task
}
