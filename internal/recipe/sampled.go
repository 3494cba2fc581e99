package recipe

import (
	"errors"
	"iter"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/sample"
)

// NewSparseFeatures returns x, rounded to T, to draw batches from.
func NewSparseFeatures[T dense.Float](x *hostcsr.Matrix[float32]) (*sample.Features[T], error) {
	rounded, err := converted[T](x)
	if err != nil {
		return nil, err
	}
	return sample.FromSparse(rounded)
}

// borrow gives b the blocks and the features of a sampled batch. Unless the truth, that
// of all the nodes, is empty, it takes that of the seeds.
func (b *Batch[T]) borrow(h *handle.Handle, s Settings, from *sample.Batch[T], truth Truth) (err error) {
	b.sampled, b.Total = from, from.Total
	for i := 0; ModelNamed(s.Model).Edges.Form == AsMask && i < len(from.Blocks); i++ {
		mask, err := attention.FromPattern(h, from.Blocks[i].Matrix.Pattern())
		if err != nil {
			return err
		}
		b.masks = append(b.masks, mask)
	}
	if err := b.planMaximum(h, s); err != nil || truth == (Truth{}) {
		return err
	}
	return b.gather(h, truth, from.Seeds)
}

// tapeOptions returns those of a training pass over b.
func (b *Batch[T]) tapeOptions() autograd.Options {
	if b.sampled == nil {
		return autograd.Options{}
	}
	return autograd.Options{Nodes: b.sampled.Nodes}
}

// Epoch takes a step on each of the batches, and returns the mean loss of their seeds.
// The truth is that of all the nodes. It waits for the device only at the end.
func (l *Learner[T]) Epoch(h *handle.Handle, batches iter.Seq2[*sample.Batch[T], error], truth Truth) (float64, error) {
	mean, err := dense.Zeros[float32](h)
	if err != nil {
		return 0, err
	}
	defer mean.Close()
	seeds := 0
	for batch, err := range batches {
		if err == nil {
			err = l.StepOn(h, batch, truth)
		}
		if err != nil {
			return 0, err
		}
		seeds += batch.Total
		share := float64(batch.Total) / float64(seeds)
		if err := dense.AddScaled(h, mean, 1-share, mean, share, l.Loss); err != nil {
			return 0, err
		}
	}
	if err := dense.Copy(h, l.Loss, mean); err != nil {
		return 0, err
	}
	return l.ReadLoss(h)
}

// StepOn is [Learner.Step] on a sampled batch, whose features it overwrites.
func (l *Learner[T]) StepOn(h *handle.Handle, batch *sample.Batch[T], truth Truth) error {
	var b Batch[T]
	err := b.borrow(h, l.settings, batch, truth)
	if err == nil {
		err = l.Step(h, &b)
	}
	return errors.Join(err, b.Close())
}
