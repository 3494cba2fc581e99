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

// pairs is a list of edges (i[k], j[k]).
type pairs struct{ i, j []int32 }

// holdOut parts an undirected graph's edges, each listed once, into nine tenths and the rest.
func holdOut(g graph) (known, hidden pairs) {
	var parts [2]pairs
	random := rand.New(rand.NewPCG(1, 2))
	nodes, _ := g.Dims()
	starts, columns, _ := g.Raw()
	for i := range int32(nodes) {
		for _, j := range columns[starts[i]:starts[i+1]] {
			if p := &parts[random.IntN(10)/9]; j < i {
				p.i, p.j = append(p.i, i), append(p.j, j)
			}
		}
	}
	return parts[0], parts[1]
}

// scorer returns a function that scores the edges, in the order of their list, and then
// as many pairs that g does not have, which it draws anew from each seed.
func scorer(h *handle.Handle, edges pairs, g graph) func(t *autograd.Tape, z variable, seed uint64) variable {
	n := len(edges.i)
	i, j := must(dense.FromSlice(h, edges.i, n)), must(dense.FromSlice(h, edges.j, n))
	return func(t *autograd.Tape, z variable, seed uint64) variable {
		others := must(csr.Upload(h, must(nn.SampleNegatives(g, n, seed, nn.NegativeOptions{}))))
		defer others.Close() // The tape keeps what it needs of the pattern.
		return autograd.Concat(t, 0, nn.PairScores(t, i, j, z, z), nn.LinkScores(t, others.Pattern(), z, z))
	}
}

// labels returns n ones, for edges, and then n zeros.
func labels[T int32 | float32](n int) []T { return append(slices.Repeat([]T{1}, n), make([]T, n)...) }

func main() {
	h := must(handle.New(handle.Options{}))
	defer h.Close() // It closes all that is made on it.
	g := must(dataset.Generate(1))
	known, hidden := holdOut(g.Adjacency)
	seen := must(must(hostcsr.FromCOO[float32](g.Nodes(), g.Nodes(), known.i, known.j, nil)).Symmetrize())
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
	score, targets := scorer(h, known, seen), must(dense.FromSlice(h, labels[float32](len(known.i)), 2*len(known.i)))
	for epoch := range uint64(40) {
		t := autograd.NewTape(h, autograd.Options{})
		logits := score(t, embed(t), epoch)
		check(cmp.Or(t.Backward(autograd.BinaryCrossEntropy(t, logits, targets, autograd.LossOptions{})), adam.Step(h), t.Close()))
	}

	t := autograd.NewTape(h, autograd.Options{Inference: true})
	defer t.Close()
	logits := scorer(h, hidden, g.Adjacency)(t, embed(t), 1000)
	auc := must(metrics.AUC(must(logits.Value().ToSlice(h)), labels[int32](len(hidden.i))))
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
