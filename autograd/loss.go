package autograd

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/classify"
	"github.com/edgewise-go/edgewise/internal/core"
)

// LossOptions configure a loss or a metric. The zero value takes every row.
type LossOptions struct {
	// Rows lists the rows that count, such as the nodes of a split. One that is
	// listed twice counts twice. The labels of the others can be anything.
	Rows *dense.Tensor[int32]
}

// CrossEntropy returns the mean over the rows of −log softmax(row)[label], as a
// scalar. logits is rows×classes, and labels has a class for each row. Each row
// subtracts its own maximum, and the mean of no rows is 0.
//
// A row or label out of range adds nothing, and the next call that waits for the
// device reports it.
func CrossEntropy[T dense.Float](t *Tape, logits *Var[T], labels *dense.Tensor[int32], options LossOptions) *Var[T] {
	const name = "autograd.CrossEntropy"
	reads := []Variable{logits}
	var counts *dense.Tensor[int32]
	if options.Rows != nil && wanted(logits) {
		room := Apply[int32](t, name, []int{logits.Size(0)}, nil)
		defer room.Close()
		counts, reads = room.Value(), append(reads, room)
	}
	loss := applyCall[T](t, name, nil, func(c *core.Call, loss core.View) {
		classify.CrossEntropy[T](c, loss, core.Optional(c, "counts", counts), task(c, logits, labels, options))
	}, logits)
	deriveCall(loss, logits, func(c *core.Call, dx, dy core.View) {
		classify.CrossEntropyGrad[T](c, dx, dy, core.Optional(c, "counts", counts), task(c, logits, labels, options))
	}, reads...)
	return loss
}

// Accuracy returns the share of the rows whose greatest logit is at the label, as
// a scalar without a gradient. In a tie the lowest class is the prediction, and a
// row that holds a NaN is wrong. Otherwise it is like [CrossEntropy].
func Accuracy[T dense.Float](t *Tape, logits *Var[T], labels *dense.Tensor[int32], options LossOptions) *Var[float64] {
	return applyCall[float64](t, "autograd.Accuracy", nil, func(c *core.Call, accuracy core.View) {
		classify.Accuracy[T](c, accuracy, task(c, logits, labels, options))
	}, logits)
}

func task[T dense.Float](c *core.Call, logits *Var[T], labels *dense.Tensor[int32], options LossOptions) classify.Task {
	return classify.Task{
		Logits: core.In(c, "logits", logits.Value()),
		Labels: core.In(c, "labels", labels),
		Rows:   core.Optional(c, "rows", options.Rows),
	}
}
