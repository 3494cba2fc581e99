package nn_test

import (
	"fmt"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A GCN of two layers, trained by replaying one captured step.
func Example() {
	h := must(handle.New(handle.Options{}))
	defer h.Close() // It closes all that is made on it.
	g := must(dataset.Generate(1))
	a := must(csr.Upload(h, must(must(g.Adjacency.AddSelfLoops()).NormalizeSymmetric())))
	x := must(csr.Upload(h, g.Features.Sparse))
	labels := must(dense.FromSlice(h, g.Labels, g.Nodes()))
	train := autograd.LossOptions{Rows: must(dense.FromSlice(h, g.Train, len(g.Train)))}
	test := autograd.LossOptions{Rows: must(dense.FromSlice(h, g.Test, len(g.Test)))}

	_, features := x.Dims()
	m := nn.NewModel[float32](h, 1)
	first := nn.NewGCN(m, "first", features, 16, nn.GCNOptions{})
	second := nn.NewGCN(m, "second", 16, g.Classes, nn.GCNOptions{})
	drop := nn.NewDropout(m, 0.5)
	if err := m.Err(); err != nil {
		panic(err)
	}
	logits := func(t *autograd.Tape) *autograd.Var[float32] {
		a, x := autograd.ConstSparse(t, a), autograd.ConstSparse(t, x)
		hidden := autograd.ReLU(t, first.ForwardSparse(t, a, x))
		return second.Forward(t, a, drop.Forward(t, hidden))
	}

	adam := must(optim.NewAdam(h, []optim.Group[float32]{{Params: m.Params()}}, optim.AdamOptions{Rate: 0.01}))
	step := must(h.Capture(func(c *handle.Handle) error {
		t := autograd.NewTape(c, autograd.Options{})
		defer t.Close()
		if err := t.Backward(autograd.CrossEntropy(t, logits(t), labels, train)); err != nil {
			return err
		}
		return adam.Step(c)
	}))
	for range 30 {
		if err := step.Replay(); err != nil {
			panic(err)
		}
	}

	t := autograd.NewTape(h, autograd.Options{Inference: true})
	defer t.Close()
	accuracy := autograd.Accuracy(t, logits(t), labels, test)
	fmt.Println("above 0.7:", must(accuracy.Value().ToSlice(h))[0] > 0.7)
	// Output: above 0.7: true
}
