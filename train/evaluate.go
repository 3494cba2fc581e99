package train

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/sample"
)

// evaluator captures a pass without dropout over b. The function that it returns
// gives the accuracies on two lists of b's rows, or ErrDiverged.
func (r *run[T]) evaluator(n *recipe.Network[T], b *recipe.Batch[T], val, test []int32) (func() (val, test float64, err error), error) {
	rows, err := dense.FromSlice(r.h, slices.Concat(val, test), len(val)+len(test))
	r.own(rows)
	if err != nil {
		return nil, err
	}
	figures, err := dense.Zeros[float64](r.h, 3)
	r.own(figures)
	if err != nil {
		return nil, err
	}
	splits := []*dense.Tensor[int32]{rows.Slice(0, 0, len(val)), rows.Slice(0, len(val), rows.Len())}
	pass, err := r.h.Capture(func(c *handle.Handle) error {
		t := autograd.NewTape(c, autograd.Options{Inference: true})
		defer t.Close()
		logits := n.Logits(t, b)
		for i, split := range splits {
			accuracy := autograd.Accuracy(t, logits, b.Labels, autograd.LossOptions{Rows: split})
			t.Fail(dense.Copy(c, figures.Index(0, i), accuracy.Value()))
		}
		t.Fail(dense.Convert(c, figures.Index(0, 2), autograd.Sum(t, logits).Value())) // One NaN shows in the sum.
		return t.Err()
	})
	r.own(pass)
	if err != nil {
		return nil, err
	}
	return func() (float64, float64, error) {
		if err := pass.Replay(); err != nil {
			return 0, 0, err
		}
		got, err := figures.ToSlice(r.h)
		if err != nil {
			return 0, 0, err
		}
		if !finite(got[2]) {
			return 0, 0, ErrDiverged
		}
		for i, split := range splits {
			if split.Len() == 0 {
				got[i] = math.NaN()
			}
		}
		return got[0], got[1], nil
	}, nil
}

// accuracyOf returns that of some nodes, which is NaN for none, or ErrDiverged. The logits
// need not fit the device.
func accuracyOf[T dense.Float](h *handle.Handle, logits *sample.Features[T], nodes, labels []int32) (float64, error) {
	var right float64
	err := eachChunk(h, logits, nodes, func(t *autograd.Tape, chunk []int32, rows *autograd.Var[T]) error {
		classes := make([]int32, len(chunk))
		for i, node := range chunk {
			classes[i] = labels[node]
		}
		onDevice, err := dense.FromSlice(h, classes, len(classes))
		if err != nil {
			return err
		}
		defer onDevice.Close()
		accuracy, sum := autograd.Accuracy(t, rows, onDevice, autograd.LossOptions{}), autograd.Sum(t, autograd.Convert[float64](t, rows))
		figures, err := autograd.Concat(t, 0, accuracy.Reshape(1), sum.Reshape(1)).Value().ToSlice(h)
		if err != nil {
			return err
		}
		if !finite(figures[1]) {
			return ErrDiverged
		}
		right += math.Round(figures[0] * float64(len(chunk))) // As a count it does not depend on the chunks.
		return nil
	})
	return right / float64(len(nodes)), err
}
