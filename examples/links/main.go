// Links predicts the edges that a graph is missing. A GCN gives each node an
// embedding, and a pair scores the dot product of its two. Each epoch sets the known
// edges against as many fresh pairs that are none.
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
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/metrics"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
)

type (
	graph    = *hostcsr.Matrix[float32]
	variable = *autograd.Var[float32]
)

// holdOut parts an undirected graph's edges, each listed once, into nine tenths and the rest.
func holdOut(g graph) (known, hidden graph) {
	var rows, cols [2][]int32
	random := rand.New(rand.NewPCG(1, 2))
	nodes, _ := g.Dims()
	starts, columns, _ := g.Raw()
	for i := range int32(nodes) {
		for _, j := range columns[starts[i]:starts[i+1]] {
			if part := random.IntN(10) / 9; j < i {
				rows[part], cols[part] = append(rows[part], i), append(cols[part], j)
			}
		}
	}
	return must(hostcsr.FromCOO[float32](nodes, nodes, rows[0], cols[0], nil)), must(hostcsr.FromCOO[float32](nodes, nodes, rows[1], cols[1], nil))
}

func scores(t *autograd.Tape, z variable, pairs graph) variable {
	uploaded := must(csr.Upload(t.Handle(), pairs))
	defer uploaded.Close() // The tape keeps what it needs of the pattern.
	return nn.LinkScores(t, uploaded.Pattern(), z, z)
}

// labels returns n ones, for edges, and then n zeros.
func labels[T int32 | float32](n int) []T { return append(slices.Repeat([]T{1}, n), make([]T, n)...) }

func main() {
	h := must(handle.New(handle.Options{}))
	defer h.Close() // It closes all that is made on it.
	g := must(dataset.Generate(1))
	known, hidden := holdOut(g.Adjacency)
	seen := must(known.Symmetrize())
	a := must(csr.Upload(h, must(must(seen.AddSelfLoops()).NormalizeSymmetric())))
	x := must(csr.Upload(h, g.Features.Sparse))

	_, features := x.Dims()
	m := nn.NewModel[float32](h, 1)
	first := nn.NewGCN(m, "first", features, 32, nn.GCNOptions{Finish: nn.Finish{Activation: activation.ReLU()}})
	second := nn.NewGCN(m, "second", 32, 8, nn.GCNOptions{})
	check(m.Err())
	embed := func(t *autograd.Tape) variable {
		a := autograd.ConstSparse(t, a)
		return second.Forward(t, a, first.ForwardSparse(t, a, autograd.ConstSparse(t, x)))
	}

	adam := must(optim.NewAdam(h, []optim.Group[float32]{{Params: m.Params()}}, optim.AdamOptions{Rate: 0.01}))
	targets := must(dense.FromSlice(h, labels[float32](known.Entries()), 2*known.Entries()))
	for epoch := range uint64(40) {
		t := autograd.NewTape(h, autograd.Options{})
		z, others := embed(t), must(nn.SampleNegatives(seen, known.Entries(), epoch, nn.NegativeOptions{}))
		logits := autograd.Concat(t, 0, scores(t, z, known), scores(t, z, others))
		check(cmp.Or(t.Backward(autograd.BinaryCrossEntropy(t, logits, targets, autograd.LossOptions{})), adam.Step(h), t.Close()))
	}

	t := autograd.NewTape(h, autograd.Options{Inference: true})
	defer t.Close()
	z, others := embed(t), must(nn.SampleNegatives(g.Adjacency, hidden.Entries(), 1000, nn.NegativeOptions{}))
	logits := autograd.Concat(t, 0, scores(t, z, hidden), scores(t, z, others))
	auc := must(metrics.AUC(must(logits.Value().ToSlice(h)), labels[int32](hidden.Entries())))
	fmt.Println("AUC on the hidden edges above 0.7:", auc > 0.7)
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
