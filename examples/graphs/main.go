// Graphs classifies whole graphs with GIN. Each is a random tree with a few more
// edges, and its class says whether those all start at one hub. The nodes have no
// features, and the classes have equal numbers of nodes and edges. On a GPU one
// recording of the step serves all the batches, which are padded to the size of the largest.
package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
	"github.com/edgewise-go/edgewise/sample"
)

func drawGraph(random *rand.Rand, nodes int, hub bool) *hostcsr.Matrix[float32] {
	var from, to []int
	for node := 1; node < nodes; node++ {
		from, to = append(from, node), append(to, max(node-1-random.IntN(2), 0))
	}
	for k := range 5 { // They reach further than the edges of the tree, so none repeats.
		start := k
		if hub {
			start = 0
		}
		from, to = append(from, start), append(to, nodes-1-k)
	}
	return must(must(hostcsr.FromCOO[float32](nodes, nodes, to, from, nil)).Symmetrize())
}

// drawCollection returns so many graphs. dataset.LoadCollection reads one from files.
func drawCollection(count int) *dataset.Collection {
	random, graphs := rand.New(rand.NewPCG(1, 2)), make([]*hostcsr.Matrix[float32], count)
	c := &dataset.Collection{Labels: make([]int32, count), Classes: 2}
	for i := range count {
		nodes := 10 + random.IntN(10)
		c.Labels[i], c.GraphOf = random.Int32N(2), append(c.GraphOf, slices.Repeat([]int32{int32(i)}, nodes)...)
		graphs[i] = drawGraph(random, nodes, c.Labels[i] == 1)
	}
	c.Adjacency = must(hostcsr.BlockDiagonal(graphs...))
	c.Features = &dataset.Dense{Rows: len(c.GraphOf), Cols: 1, Values: slices.Repeat([]float32{1}, len(c.GraphOf))}
	return c
}

func newGIN(m *nn.Model[float32], name string, in, out int) *nn.GIN[float32] {
	relu := nn.LinearOptions{Finish: nn.Finish{Activation: activation.ReLU()}}
	first, second := nn.NewLinear(m, name+".first", in, out, relu), nn.NewLinear(m, name+".second", out, out, relu)
	return nn.NewGIN(m, name, func(t *autograd.Tape, x *autograd.Var[float32]) *autograd.Var[float32] {
		return second.Forward(t, first.Forward(t, x))
	}, nn.GINOptions{})
}

func main() {
	h := must(handle.New(handle.Options{}))
	defer h.Close() // It closes all that is made on it.
	collection := drawCollection(450)
	fold := must(collection.Folds(3, 1))[0]
	loader := must(sample.NewCollectionLoader[float32](h, collection, sample.CollectionOptions{Batch: 32}))

	m := nn.NewModel[float32](h, 1)
	first, second := newGIN(m, "first", 1, 16), newGIN(m, "second", 16, 16)
	head := nn.NewLinear(m, "head", 16, 2, nn.LinearOptions{})
	check(m.Err())
	logits := func(t *autograd.Tape, b *sample.Graphs[float32]) *autograd.Var[float32] {
		a := autograd.ConstSparse(t, b.Adjacency)
		x := second.Forward(t, a, first.Forward(t, a, autograd.Const(t, b.Features)))
		return head.Forward(t, nn.MaxPool(t, autograd.ConstSparse(t, b.Members), x))
	}

	adam := must(optim.NewAdam(h, []optim.Group[float32]{{Params: m.Params()}}, optim.AdamOptions{Rate: 0.01}))
	captures := 0
	steps := must(sample.NewRecorder(h, func(c *handle.Handle, b *sample.Graphs[float32]) error {
		captures++
		t := autograd.NewTape(c, autograd.Options{})
		defer t.Close()
		if err := t.Backward(autograd.CrossEntropy(t, logits(t, b), b.Labels, autograd.LossOptions{})); err != nil {
			return err
		}
		return adam.Step(c)
	}, sample.RecorderOptions{Limit: 10_000})) // With a limit the CPU records too, for a few sizes.
	for epoch := range 30 {
		for b, err := range loader.Shuffled(fold.Train, 1, epoch) {
			check(err)
			check(steps.Step(b))
		}
	}
	log.Println("recordings for the 300 steps:", captures)

	var right float64
	for b, err := range loader.InOrder(fold.Test) {
		check(err)
		t := autograd.NewTape(h, autograd.Options{Inference: true})
		accuracy := autograd.Accuracy(t, logits(t, b), b.Labels, autograd.LossOptions{})
		right += must(accuracy.Value().At(h)) * float64(b.Total)
		check(t.Close())
	}
	fmt.Println("accuracy on new graphs above 0.9:", right/float64(len(fold.Test)) > 0.9)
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
