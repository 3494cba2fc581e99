package recipe

import (
	"cmp"
	"errors"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/num"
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

// sampledFeatures returns the dense features of a sampled batch, which the caller may overwrite.
func (b *Batch[T]) sampledFeatures(t *autograd.Tape) *autograd.Var[T] {
	if b.table != nil {
		return autograd.Gather(t, autograd.Const(t, b.table), 0, b.sampled.Nodes)
	}
	return autograd.Const(t, b.sampled.Features)
}

// tapeOptions returns those of a training pass over b.
func (b *Batch[T]) tapeOptions() autograd.Options {
	if b.sampled == nil {
		return autograd.Options{}
	}
	return autograd.Options{Nodes: b.sampled.Nodes}
}

// SampledSteps are those of a learner on sampled batches of some nodes.
type SampledSteps[T dense.Float] struct {
	Loader *sample.Loader[T]

	h           *handle.Handle
	learner     *Learner[T]
	truth       Truth
	table       *dense.Tensor[T] // as in a Batch
	firstFanout int              // that of the first layer
	// These replay the steps on whole batches, and on what is left of joined ones.
	whole, joined *sample.Recorder[*sample.Batch[T]]
}

// NewSampledSteps borrows l, g, x, which may be nil, and the truth, which is that of all
// the nodes. If l is distributed it takes its share of each batch. The caller closes the result.
func NewSampledSteps[T dense.Float](h *handle.Handle, l *Learner[T], g *sample.Graph[T], x *sample.Features[T], nodes []int32, truth Truth) (*SampledSteps[T], error) {
	s := &SampledSteps[T]{h: h, learner: l, truth: truth, table: x.Tensor()}
	if s.table != nil {
		x = nil
	}
	fanout, err := ParseFanout(l.settings.Fanout)
	if err != nil {
		return nil, err
	}
	s.firstFanout = fanout[len(fanout)-1]
	s.Loader, err = sample.NewLoader(h, g, x, nodes, sample.LoaderOptions{
		Fanout: fanout, Batch: l.settings.Batch, Seed: l.settings.Seed, Rank: l.bucket.group.Rank(), Ranks: l.bucket.group.Size(),
	})
	if err == nil {
		s.whole, err = sample.NewRecorder(h, s.onWhole, sample.RecorderOptions{})
	}
	if err == nil {
		const mostRowsAndEntries = 1 << 20
		s.joined, err = sample.NewRecorder(h, s.onJoined, sample.RecorderOptions{Limit: mostRowsAndEntries})
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Epoch takes a step on each batch, and returns the mean loss of their seeds. It waits for
// the device only at the end. An error of stop, which it asks before each step, ends it.
func (s *SampledSteps[T]) Epoch(number int, stop func() error) (float64, error) {
	h, l := s.h, s.learner
	mean, err := dense.Zeros[float32](h)
	if err != nil {
		return 0, err
	}
	defer mean.Close()
	seeds := 0
	for batch, err := range s.Loader.Epoch(number) {
		if err = cmp.Or(err, stop()); err == nil {
			err = s.replay(batch)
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

// replay is [SampledSteps.Step], by a recording if the step can be captured and is short enough to gain by that.
// Padding changes the rounding, so that depends on neither the place of the features nor the memory.
func (s *SampledSteps[T]) replay(batch *sample.Batch[T]) error {
	const (
		mostFeatures = 1 << 22   // elements of a whole batch, which are then held more than once
		mostBytes    = 192 << 20 // that the first product reads and writes. A longer step hides its launches.
	)
	l, width := s.learner, cmp.Or(s.table, batch.Features).Size(1)
	short := func(rows, in int) bool { return rows*(in+l.layers[0].width)*num.TypeOf[T]().Size() <= mostBytes }
	switch targets, sources := batch.Blocks[0].Matrix.Dims(); {
	case l.bucket.group != nil: // The ranks would capture their collectives at different steps.
	case batch.SparseFeatures != nil && l.settings.aggregatesByMaximum(): // That is planned on the host.
	case s.joins(batch):
		if short(targets, 2*width) {
			return s.join(s.h, batch, s.joined.Step)
		}
	case sources*width <= mostFeatures && short(sources, width):
		return s.whole.Step(batch)
	}
	return s.Step(s.h, batch)
}

// Step is [Learner.Step] on a batch of the loader, whose features it may overwrite.
func (s *SampledSteps[T]) Step(h *handle.Handle, batch *sample.Batch[T]) error {
	if s.joins(batch) {
		return s.join(h, batch, func(rest *sample.Batch[T]) error { return s.onJoined(h, rest) })
	}
	return s.onWhole(h, batch)
}

func (s *SampledSteps[T]) onWhole(h *handle.Handle, batch *sample.Batch[T]) error {
	return s.step(h, &Batch[T]{table: s.table}, batch)
}

func (s *SampledSteps[T]) onJoined(h *handle.Handle, rest *sample.Batch[T]) error {
	return s.step(h, &Batch[T]{joined: true}, rest)
}

func (s *SampledSteps[T]) step(h *handle.Handle, b *Batch[T], batch *sample.Batch[T]) error {
	err := b.borrow(h, s.learner.settings, batch, s.truth)
	if err == nil {
		err = s.learner.Step(h, b)
	}
	return errors.Join(err, b.Close())
}

// Close frees s. It is safe twice, and on nil.
func (s *SampledSteps[T]) Close() error {
	if s == nil {
		return nil
	}
	return errors.Join(s.whole.Close(), s.joined.Close(), s.Loader.Close())
}

// BatchesOf returns how many steps an epoch on so many examples has.
func (s Settings) BatchesOf(examples int) int {
	return num.CeilDiv(examples, min(s.Batch, max(examples, 1)))
}
