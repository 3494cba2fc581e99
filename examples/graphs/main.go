// Graphs classifies whole graphs with GIN. Each is a random tree with a few more
// edges, and its class says whether those all start at one hub. The nodes have no
// features, and the classes have equal numbers of nodes and edges.
package main

import (
	"cmp"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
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

// batch is many graphs as one, which has no edges between them.
type batch struct {
	a, members *csr.Matrix[float32]
	x          *dense.Tensor[float32]
	labels     *dense.Tensor[int32]
}

func drawBatch(h *handle.Handle, random *rand.Rand, count int) batch {
	graphs, sizes, labels := make([]*hostcsr.Matrix[float32], count), make([]int, count), make([]int32, count)
	for i := range count {
		sizes[i], labels[i] = 10+random.IntN(10), random.Int32N(2)
		graphs[i] = drawGraph(random, sizes[i], labels[i] == 1)
	}
	a := must(hostcsr.BlockDiagonal(graphs...))
	nodes, _ := a.Dims()
	return batch{
		a:       must(csr.Upload(h, a)),
		members: must(csr.Upload(h, must(nn.Membership[float32](sizes)))),
		x:       must(dense.FromSlice(h, slices.Repeat([]float32{1}, nodes), nodes, 1)),
		labels:  must(dense.FromSlice(h, labels, count)),
	}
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
	random := rand.New(rand.NewPCG(1, 2))
	batches := make([]batch, 8)
	for i := range batches {
		batches[i] = drawBatch(h, random, 32)
	}

	m := nn.NewModel[float32](h, 1)
	first, second := newGIN(m, "first", 1, 16), newGIN(m, "second", 16, 16)
	head := nn.NewLinear(m, "head", 16, 2, nn.LinearOptions{})
	check(m.Err())
	logits := func(t *autograd.Tape, b batch) *autograd.Var[float32] {
		a := autograd.ConstSparse(t, b.a)
		x := second.Forward(t, a, first.Forward(t, a, autograd.Const(t, b.x)))
		return head.Forward(t, nn.MaxPool(t, autograd.ConstSparse(t, b.members), x))
	}

	adam := must(optim.NewAdam(h, []optim.Group[float32]{{Params: m.Params()}}, optim.AdamOptions{Rate: 0.01}))
	for range 30 {
		for _, b := range batches {
			t := autograd.NewTape(h, autograd.Options{})
			loss := autograd.CrossEntropy(t, logits(t, b), b.labels, autograd.LossOptions{})
			check(cmp.Or(t.Backward(loss), adam.Step(h), t.Close()))
		}
	}

	t, test := autograd.NewTape(h, autograd.Options{Inference: true}), drawBatch(h, random, 200)
	defer t.Close()
	accuracy := autograd.Accuracy(t, logits(t, test), test.labels, autograd.LossOptions{})
	fmt.Println("accuracy on new graphs above 0.9:", must(accuracy.Value().At(h)) > 0.9)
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
