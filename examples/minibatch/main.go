// Minibatch trains GraphSAGE on batches of sampled neighbours, with the features on the
// host, and then classifies the test nodes a layer at a time.
package main

import (
	"cmp"
	"fmt"
	"log"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
	"github.com/edgewise-go/edgewise/sample"
)

func main() {
	h := must(handle.New(handle.Options{}))
	defer h.Close() // It closes all that is made on it.
	data := must(dataset.Generate(1))
	g := must(sample.NewGraph(h, data.Adjacency, sample.GraphOptions{}))
	labels := must(dense.FromSlice(h, data.Labels, data.Nodes()))

	_, features := data.Features.Dims()
	x := must(sample.FromSparse(data.Features.Sparse))

	m, widths := nn.NewModel[float32](h, 1), []int{32, data.Classes}
	layers := []*nn.SAGE[float32]{
		nn.NewSAGE(m, "first", features, widths[0], nn.SAGEOptions{Finish: nn.Finish{Activation: activation.ReLU(), Dropout: 0.5}}),
		nn.NewSAGE(m, "second", widths[0], widths[1], nn.SAGEOptions{}),
	}
	check(m.Err())
	adam := must(optim.NewAdam(h, []optim.Group[float32]{{Params: m.Params()}}, optim.AdamOptions{Rate: 0.01}))

	loader := must(sample.NewLoader(h, g, x, data.Train, sample.LoaderOptions{Fanout: []int{5, 5}, Batch: 50}))
	defer loader.Close()
	steps := must(sample.NewRecorder(h, func(c *handle.Handle, batch *sample.Batch[float32]) error {
		t := autograd.NewTape(c, autograd.Options{Nodes: batch.Nodes})
		y := layers[1].Forward(t, autograd.ConstSparse(t, batch.Blocks[1].Matrix), onFeatures(t, layers[0], batch))
		wanted := labelsOf(c, labels, batch.Seeds)
		return cmp.Or(t.Backward(autograd.CrossEntropy(t, y, wanted, autograd.LossOptions{})), adam.Step(c), t.Close(), wanted.Close())
	}, sample.RecorderOptions{}))
	defer steps.Close()
	for epoch := range 10 {
		for batch, err := range loader.Epoch(epoch) {
			check(err)
			check(steps.Step(batch)) // On a GPU it replays one recording for all batches of about this size.
		}
	}

	for i, layer := range layers {
		next := must(sample.Infer(h, g, x, widths[i], func(y *dense.Tensor[float32], chunk *sample.Batch[float32]) error {
			t := autograd.NewTape(h, autograd.Options{Inference: true})
			defer t.Close()
			rows := onFeatures(t, layer, chunk)
			return cmp.Or(t.Err(), dense.Copy(h, y, rows.Value()))
		}, sample.InferOptions{}))
		check(x.Close())
		x = next
	}

	t := autograd.NewTape(h, autograd.Options{Inference: true})
	defer t.Close()
	logits := autograd.Const(t, must(x.Gather(h, data.Test)))
	accuracy := autograd.Accuracy(t, logits, labelsOf(h, labels, must(dense.FromSlice(h, data.Test, len(data.Test)))), autograd.LossOptions{})
	fmt.Println("test accuracy above 0.7:", must(accuracy.Value().ToSlice(h))[0] > 0.7)
}

// onFeatures applies a layer to a batch's first block and its features, sparse or dense.
func onFeatures(t *autograd.Tape, layer *nn.SAGE[float32], b *sample.Batch[float32]) *autograd.Var[float32] {
	a := autograd.ConstSparse(t, b.Blocks[0].Matrix)
	if b.SparseFeatures != nil {
		return layer.ForwardSparse(t, a, autograd.ConstSparse(t, b.SparseFeatures))
	}
	return layer.Forward(t, a, autograd.Const(t, b.Features))
}

// labelsOf returns the labels of some nodes, which the caller closes.
func labelsOf(h *handle.Handle, labels, nodes *dense.Tensor[int32]) *dense.Tensor[int32] {
	some := must(dense.Zeros[int32](h, nodes.Len()))
	check(dense.Gather(h, some, labels, 0, nodes))
	return some
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
