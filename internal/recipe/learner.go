package recipe

import (
	"errors"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/optim"
)

// Learner is a network with its optimiser.
type Learner[T dense.Float] struct {
	*Network[T]
	Optimizer *optim.Optimizer
	// Loss is that of the last step, a scalar.
	Loss *dense.Tensor[float32]

	classWeights *dense.Tensor[float32] // or nil
	bucket       gradientBucket[T]
}

// NewLearner makes the network and the optimiser of s, whose schedule counts in
// epochs of so many steps. The caller closes it.
func NewLearner[T dense.Float](h *handle.Handle, s Settings, sizes Sizes, stepsPerEpoch int) (*Learner[T], error) {
	n, err := NewNetwork[T](h, s, sizes)
	if err != nil {
		return nil, err
	}
	l := &Learner[T]{Network: n}
	if l.Optimizer, err = n.newOptimizer(h, stepsPerEpoch); err == nil {
		l.Loss, err = dense.Zeros[float32](h)
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// Balance gives every class of a task the same weight in the loss. It can be called once.
func (l *Learner[T]) Balance(h *handle.Handle, task *Task, p Prior) (err error) {
	l.classWeights, err = dense.FromSlice(h, task.classWeights(p), len(p.Mean))
	return err
}

// Step queues a forward pass over b, a backward pass and an update. It can be captured.
func (l *Learner[T]) Step(h *handle.Handle, b *Batch[T]) error {
	t := autograd.NewTape(h, b.tapeOptions())
	defer t.Close()
	loss, share := l.loss(t, l, b), float64(b.counted())/float64(max(b.Total, 1))
	if l.shardOver != nil { // The backward pass itself sums the gradient of a sharded table.
		loss, share = autograd.Scale(t, share, loss), 1
	}
	if err := t.Backward(loss); err != nil {
		return err
	}
	err := dense.Convert(h, l.Loss, loss.Value())
	if err == nil && l.bucket.group != nil && b.Total > 0 {
		err = l.bucket.average(h, l.Loss, share)
	}
	if err != nil {
		return err
	}
	return l.Optimizer.Step(h)
}

// ReadLoss waits for the queued work, and returns the loss of the last step.
func (l *Learner[T]) ReadLoss(h *handle.Handle) (float64, error) {
	loss, err := l.Loss.ToSlice(h)
	if err != nil {
		return 0, err
	}
	return float64(loss[0]), nil
}

// Close frees l. It is safe twice, and on nil.
func (l *Learner[T]) Close() error {
	if l == nil {
		return nil
	}
	return errors.Join(l.Model.Close(), l.Optimizer.Close(), l.Loss.Close(), l.classWeights.Close(), l.bucket.flat.Close())
}
