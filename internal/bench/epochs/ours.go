package epochs

import (
	"cmp"
	"errors"
	"time"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/python"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// timeOurs times the step of package train. It also returns the weights that it has
// reached, in the order that the peer reads them, and evaluates those.
func timeOurs[T dense.Float](h *handle.Handle, s recipe.Settings, d *data) (o outcome, weights [][]byte, err error) {
	others := h.Memory().InUse
	b := &recipe.Batch[T]{}
	l, err := recipe.NewLearner[T](h, s, d.Sizes, d.steps(s))
	defer func() { err = errors.Join(err, l.Close(), b.Close()) }()
	if err != nil {
		return o, nil, err
	}
	if err := upload(h, d, b, s); err != nil {
		return o, nil, err
	}
	if d.collection != nil {
		o.MS, err = timeBatches(h, d, l, s)
	} else {
		o.MS, err = timeSteps(h, l, b)
	}
	if err != nil {
		return o, nil, err
	}
	o.PeakBytes = h.Memory().Peak - others

	for _, p := range l.Model.Params() {
		values, err := widened(h, p.Value)
		if err != nil {
			return o, nil, err
		}
		weights = append(weights, python.Bytes(values))
	}
	t := autograd.NewTape(h, autograd.Options{Inference: true})
	defer t.Close()
	logits := l.Logits(t, b)
	loss, lossErr := widened(h, autograd.CrossEntropy(t, logits, b.Labels, autograd.LossOptions{Rows: b.Rows}).Value())
	o.logits, err = widened(h, logits.Value())
	if err = cmp.Or(t.Err(), lossErr, err); err == nil {
		o.Loss = float64(loss[0])
	}
	return o, weights, err
}

// widened returns the elements of t as the peer takes them.
func widened[T dense.Float](h *handle.Handle, t *dense.Tensor[T]) ([]float32, error) {
	wide, err := dense.Zeros[float32](h, t.Shape()...)
	if err != nil {
		return nil, err
	}
	defer wide.Close()
	if err := dense.Convert(h, wide, t); err != nil {
		return nil, err
	}
	return wide.ToSlice(h)
}

// steps returns those of an epoch.
func (d *data) steps(s recipe.Settings) int {
	if d.collection == nil {
		return 1
	}
	return num.CeilDiv(len(d.rows), s.Batch)
}

// upload gives b all of d.
func upload[T dense.Float](h *handle.Handle, d *data, b *recipe.Batch[T], s recipe.Settings) error {
	if d.collection != nil {
		return uploadGraphs(h, d, b, s)
	}
	var errs [3]error
	b.Labels, errs[0] = dense.FromSlice(h, d.labels, len(d.labels))
	b.Rows, errs[1] = dense.FromSlice(h, d.rows, len(d.rows))
	if d.sparse != nil {
		errs[2] = b.UploadFeatures(h, &dataset.Features{Sparse: d.sparse})
	} else {
		b.Features, errs[2] = dense.FromSlice(h, num.Rounded[T](d.features), len(d.labels), d.Features)
	}
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	return b.UploadEdges(h, s, d.adjacency)
}

// timeSteps times the replay of a step, until its loss has been read.
func timeSteps[T dense.Float](h *handle.Handle, l *recipe.Learner[T], b *recipe.Batch[T]) (ms float64, err error) {
	step, err := h.Capture(func(c *handle.Handle) error { return l.Step(c, b) })
	if err != nil {
		return 0, err
	}
	defer step.Close()
	return medianMS(h, func() error {
		if err := step.Replay(); err != nil {
			return err
		}
		_, err := l.ReadLoss(h)
		return err
	})
}

// medianMS returns the median wall time of warm epochs. The peak of h's memory is then
// theirs. The peer's wall_ms has the same rule.
func medianMS(h *handle.Handle, epoch func() error) (float64, error) {
	const window, fewest = 500 * time.Millisecond, 3
	if err := epoch(); err != nil {
		return 0, err
	}
	h.ResetPeak()
	var times []time.Duration
	for total := time.Duration(0); len(times) < fewest || total < window; total += times[len(times)-1] {
		start := time.Now()
		if err := epoch(); err != nil {
			return 0, err
		}
		times = append(times, time.Since(start))
	}
	return result.MS(measure.Median(times)), nil
}
