package train

import (
	"cmp"
	"errors"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
)

// learner is a model with its optimiser and its data, on a device.
type learner struct {
	graph   graph
	model   *nn.Model[float32]
	network network
	adam    *optim.Optimizer

	loss       *dense.Tensor[float32] // of the last step
	accuracies *dense.Tensor[float64] // of the last evaluation: validation, then test
}

// build fills l, which must be closed even if that fails.
func (l *learner) build(h *handle.Handle, g *dataset.Graph, r recipe, seed uint64) (err error) {
	if err := l.graph.upload(h, g, r); err != nil {
		return err
	}
	_, features := g.Features.Dims()
	l.model = nn.NewModel[float32](h, seed)
	var groups []optim.Group[float32]
	if l.network, groups = r.build(l.model, features, g.Classes); l.model.Err() != nil {
		return l.model.Err()
	}
	if l.adam, err = optim.NewAdam(h, groups, optim.AdamOptions{Rate: r.rate}); err != nil {
		return err
	}
	if l.loss, err = dense.Zeros[float32](h); err != nil {
		return err
	}
	l.accuracies, err = dense.Zeros[float64](h, 2)
	return err
}

func (l *learner) logits(t *autograd.Tape) *autograd.Var[float32] {
	return l.network(t, autograd.ConstSparse(t, l.graph.propagation), l.graph.features)
}

// step queues a forward pass, a backward pass and an update.
func (l *learner) step(h *handle.Handle) error {
	t := autograd.NewTape(h, autograd.Options{})
	defer t.Close()
	loss := autograd.CrossEntropy(t, l.logits(t), l.graph.labels, autograd.LossOptions{Rows: l.graph.train})
	if err := t.Backward(loss); err != nil {
		return err
	}
	return cmp.Or(dense.Copy(h, l.loss, loss.Value()), l.adam.Step(h))
}

// evaluate queues a forward pass without dropout.
func (l *learner) evaluate(h *handle.Handle) error {
	t := autograd.NewTape(h, autograd.Options{Inference: true})
	defer t.Close()
	logits := l.logits(t)
	for i, nodes := range []*dense.Tensor[int32]{l.graph.val, l.graph.test} {
		accuracy := autograd.Accuracy(t, logits, l.graph.labels, autograd.LossOptions{Rows: nodes})
		t.Fail(dense.Copy(h, l.accuracies.Index(0, i), accuracy.Value()))
	}
	return t.Err()
}

func (l *learner) close() error {
	return errors.Join(l.graph.close(), l.model.Close(), l.adam.Close(), l.loss.Close(), l.accuracies.Close())
}
