package train

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/sample"
)

// scores are those of a model on the two splits that it does not train on. That of an
// empty split is NaN, as are the accuracies where there is not one class for each row.
type scores struct{ Val, Test, ValAccuracy, TestAccuracy float64 }

var unscored = scores{math.NaN(), math.NaN(), math.NaN(), math.NaN()}

// judge scores predictions for a validation and a test split.
type judge struct {
	*description
	metric    recipe.Metric
	val, test recipe.Answers
}

func (d *description) newJudge(answers recipe.Answers, val, test []int32) judge {
	return judge{d, d.metric(), answers.Select(val), answers.Select(test)}
}

func (j judge) hasClasses() bool { return j.task().Name == dataset.Classify }

// baseline returns the score without a model, on the test split if there is one.
func (j judge) baseline(training recipe.Prior) float64 {
	if j.test.Len() == 0 {
		return j.metric.Baseline(training, j.val)
	}
	return j.metric.Baseline(training, j.test)
}

// score takes the estimates of the validation split, followed by those of the test split.
func (j judge) score(e recipe.Estimates) scores {
	s := unscored
	val, test := e.Cut(j.val.Len(), j.Sizes.Classes)
	s.Val, s.Test = j.metric.Score(j.Prior, val, j.val), j.metric.Score(j.Prior, test, j.test)
	if j.hasClasses() {
		accuracy, _ := j.task().Metric(recipe.Accuracy)
		s.ValAccuracy, s.TestAccuracy = accuracy.Score(j.Prior, val, j.val), accuracy.Score(j.Prior, test, j.test)
	}
	return s
}

// readout holds, on the device, as little of some rows of logits as a judge needs. It
// must be closed even if opening it fails.
type readout struct {
	classes *dense.Tensor[int32]   // or nil
	logits  *dense.Tensor[float32] // or nil
	sum     *dense.Tensor[float64] // in which any NaN shows
}

func (o *readout) open(h *handle.Handle, j judge, rows int) (err error) {
	if o.sum, err = dense.Zeros[float64](h); err == nil && j.hasClasses() {
		o.classes, err = dense.Zeros[int32](h, rows)
	}
	if err == nil && !j.metric.ByClass {
		o.logits, err = dense.Zeros[float32](h, rows, j.Sizes.Classes)
	}
	return err
}

func (o *readout) Close() error {
	return errors.Join(o.classes.Close(), o.logits.Close(), o.sum.Close())
}

// fill can be captured.
func fill[T dense.Float](t *autograd.Tape, o *readout, logits *autograd.Var[T]) {
	if t.Err() == nil && o.classes != nil {
		t.Fail(dense.ArgMax(t.Handle(), o.classes, logits.Value(), 1))
	}
	if t.Err() == nil && o.logits != nil {
		t.Fail(dense.Convert(t.Handle(), o.logits, logits.Value()))
	}
	if sum := autograd.Sum(t, logits); t.Err() == nil {
		t.Fail(dense.Convert(t.Handle(), o.sum, sum.Value()))
	}
}

// appendTo waits for the device, and adds o's rows to e. It can return ErrDiverged.
func (o *readout) appendTo(h *handle.Handle, j judge, e *recipe.Estimates) error {
	switch sum, err := o.sum.At(h); {
	case err != nil:
		return err
	case !finite(sum):
		return ErrDiverged
	}
	if o.classes != nil {
		classes, err := o.classes.ToSlice(h)
		if e.Classes = append(e.Classes, classes...); err != nil {
			return err
		}
	}
	if o.logits == nil {
		return nil
	}
	logits, err := o.logits.ToSlice(h)
	e.Outputs = append(e.Outputs, j.outputs(logits)...)
	return err
}

// evaluator captures a pass without dropout over b. The function that it returns
// gives the scores on the rows of b that j holds out, or ErrDiverged.
func (r *run[T]) evaluator(n *recipe.Network[T], b *recipe.Batch[T], j judge, held []int32) (func() (scores, error), error) {
	rows, err := dense.FromSlice(r.h, held, len(held))
	r.own(rows)
	if err != nil {
		return nil, err
	}
	o := new(readout)
	r.own(o)
	if err := o.open(r.h, j, rows.Len()); err != nil {
		return nil, err
	}
	pass, err := r.h.Capture(func(c *handle.Handle) error {
		t := autograd.NewTape(c, autograd.Options{Inference: true})
		defer t.Close()
		fill(t, o, autograd.Gather(t, n.Logits(t, b), 0, rows))
		return t.Err()
	})
	r.own(pass)
	return func() (scores, error) {
		var e recipe.Estimates
		if err := pass.Replay(); err != nil {
			return scores{}, err
		}
		if err := o.appendTo(r.h, j, &e); err != nil {
			return scores{}, err
		}
		return j.score(e), nil
	}, err
}

// estimate is for logits that need not fit the device.
func estimate[T dense.Float](h *handle.Handle, j judge, logits *sample.Features[T], nodes []int32) (e recipe.Estimates, err error) {
	err = eachChunk(h, logits, nodes, func(t *autograd.Tape, chunk []int32, rows *autograd.Var[T]) error {
		var o readout
		defer o.Close()
		t.Fail(o.open(h, j, len(chunk)))
		if fill(t, &o, rows); t.Err() != nil {
			return t.Err()
		}
		return o.appendTo(h, j, &e)
	})
	return e, err
}

// eachChunk visits the logits of some nodes, of which the device holds only a chunk at a time.
func eachChunk[T dense.Float](h *handle.Handle, logits *sample.Features[T], nodes []int32, visit func(t *autograd.Tape, chunk []int32, rows *autograd.Var[T]) error) error {
	_, classes := logits.Dims()
	elements := int(min((*core.Stream)(h).Room()/256, 1<<22))
	for chunk := range slices.Chunk(nodes, max(elements/classes, 1)) {
		rows, err := logits.Gather(h, chunk)
		if err != nil {
			return err
		}
		t := autograd.NewTape(h, autograd.Options{Inference: true})
		err = visit(t, chunk, autograd.Const(t, rows))
		if err = cmp.Or(t.Err(), err, t.Close(), rows.Close()); err != nil {
			return err
		}
	}
	return nil
}
