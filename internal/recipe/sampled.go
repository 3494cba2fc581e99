package recipe

import (
	"cmp"
	"errors"
	"iter"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/sample"
)

// NewGraph returns the graph that a model draws its batches from. The caller closes it.
func NewGraph[T dense.Float](h *handle.Handle, model string, a *hostcsr.Matrix[float32], place sample.Place) (*sample.Graph[T], error) {
	a, err := edgesFor(model, a)
	if err != nil {
		return nil, err
	}
	edges, err := converted[T](a)
	if err != nil {
		return nil, err
	}
	return sample.NewGraph(h, edges, sample.GraphOptions{Place: place, KeepLoops: hasLoops(model), Rescale: model == "gcn"})
}

// NewSparseFeatures returns x, rounded to T, to draw batches from.
func NewSparseFeatures[T dense.Float](x *hostcsr.Matrix[float32]) (*sample.Features[T], error) {
	rounded, err := converted[T](x)
	if err != nil {
		return nil, err
	}
	return sample.FromSparse(rounded)
}

// borrow gives b the blocks and the features of a sampled batch. Unless labels, those
// of all the nodes, are nil, it takes those of the seeds.
func (b *Batch[T]) borrow(h *handle.Handle, s Settings, from *sample.Batch[T], labels *dense.Tensor[int32]) (err error) {
	b.sampled, b.Total = from, from.Total
	for i := 0; Applies(s.Model, "heads") && i < len(from.Blocks); i++ {
		mask, err := attention.FromPattern(h, from.Blocks[i].Matrix.Pattern())
		if err != nil {
			return err
		}
		b.masks = append(b.masks, mask)
	}
	if s.Aggregator == "max" {
		if err := b.PlanMaximum(h); err != nil {
			return err
		}
	}
	if labels == nil {
		return nil
	}
	if b.Labels, err = dense.Zeros[int32](h, from.Seeds.Len()); err != nil {
		return err
	}
	return dense.Gather(h, b.Labels, labels, 0, from.Seeds)
}

// tapeOptions returns those of a training pass over b.
func (b *Batch[T]) tapeOptions() autograd.Options {
	if b.sampled == nil {
		return autograd.Options{}
	}
	return autograd.Options{Nodes: b.sampled.Nodes}
}

// Epoch takes a step on each of the batches, and returns the mean loss of their seeds.
// Labels are those of all the nodes. It waits for the device only at the end.
func (l *Learner[T]) Epoch(h *handle.Handle, batches iter.Seq2[*sample.Batch[T], error], labels *dense.Tensor[int32]) (float64, error) {
	mean, err := dense.Zeros[float32](h)
	if err != nil {
		return 0, err
	}
	defer mean.Close()
	seeds := 0
	for batch, err := range batches {
		if err == nil {
			err = l.StepOn(h, batch, labels)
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
	err = dense.Copy(h, l.Loss, mean)
	loss, readErr := l.ReadLoss(h)
	return loss, cmp.Or(err, readErr)
}

// StepOn is [Learner.Step] on a sampled batch, whose features it overwrites.
func (l *Learner[T]) StepOn(h *handle.Handle, batch *sample.Batch[T], labels *dense.Tensor[int32]) error {
	var b Batch[T]
	err := b.borrow(h, l.settings, batch, labels)
	if err == nil {
		err = l.Step(h, &b)
	}
	return errors.Join(err, b.Close())
}

// Infer returns the logits of all of g's nodes, with all their neighbours, a layer at a
// time. x is nil for a network without features. Stop, unless nil, can end it with an
// error between two chunks. The caller closes the result.
func (n *Network[T]) Infer(h *handle.Handle, g *sample.Graph[T], x *sample.Features[T], place sample.Place, stop func() error) (*sample.Features[T], error) {
	var own *sample.Features[T]
	if n.embedding != nil {
		var err error
		if own, err = sample.FromTensor(n.embedding.Value); err != nil {
			return nil, err
		}
		x = own
	}
	for _, l := range n.layers {
		y, err := sample.Infer(h, g, x, l.width, func(y *dense.Tensor[T], chunk *sample.Batch[T]) error {
			if stop != nil {
				if err := stop(); err != nil {
					return err
				}
			}
			return n.inferChunk(h, l, y, chunk)
		}, sample.InferOptions{Place: place})
		if err = cmp.Or(err, own.Close()); err != nil {
			return nil, errors.Join(err, y.Close())
		}
		x, own = y, y
	}
	return x, nil
}

func (n *Network[T]) inferChunk(h *handle.Handle, l stage[T], y *dense.Tensor[T], chunk *sample.Batch[T]) error {
	var b Batch[T]
	defer b.Close()
	t := autograd.NewTape(h, autograd.Options{Inference: true})
	defer t.Close()
	if err := b.borrow(h, n.settings, chunk, nil); err != nil {
		return err
	}
	var out *autograd.Var[T]
	if chunk.SparseFeatures != nil {
		out = n.firstOfSparse(t, &b, autograd.ConstSparse(t, chunk.SparseFeatures))
	} else {
		out = l.forward(t, &b, 0, autograd.Const(t, chunk.Features))
	}
	return cmp.Or(t.Err(), dense.Copy(h, y, out.Value()))
}
