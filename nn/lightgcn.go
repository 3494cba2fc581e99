package nn

import (
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
)

// LightGCNOptions configure LightGCN. The zero value is the common case.
type LightGCNOptions struct {
	// EdgeDropout is the rate at which the graph's entries are dropped in training, afresh in each step.
	EdgeDropout float64
	Finish
}

// LightGCN is the recommender of He and others, which has no weights but the embeddings x
// that it is given. It is the mean of x, a·x, a²·x and so on, with a power for each step.
//
// It uses a as it is. The usual one has the users and the items as its nodes, each edge
// in both directions and no self-loops, after NormalizeSymmetric of package hostcsr.
type LightGCN[T dense.Float] struct {
	diffusion diffusion[T]
}

// NewLightGCN makes a layer of so many steps, commonly 3. Its name is only for
// [Model.LoadPyG], and is empty if PyG's LightGCN was the whole model.
func NewLightGCN[T dense.Float](m *Model[T], name string, steps int, options LightGCNOptions) *LightGCN[T] {
	call := "nn.NewLightGCN: " + name
	checkSizes(m, call, size{"steps", steps, 0})
	checkRate(m, call, "EdgeDropout", options.EdgeDropout)
	mean := func(step int) float64 { return 1 / float64(step+1) } // Each step adds a term to a running mean.
	l := &LightGCN[T]{diffusion[T]{"nn.LightGCN", steps, mean, NewDropout(m, options.EdgeDropout), NewFinisher(m, options.Finish)}}
	m.AddPyGNames(name, l, func(d *StateDict) {
		d.Expect("alpha", slices.Repeat([]float32{float32(mean(steps))}, steps+1), "the equal shares of the layer's steps")
	})
	return built(m, l)
}

// Forward applies l to x, which has a row for each node of the square a.
func (l *LightGCN[T]) Forward(t *autograd.Tape, a *autograd.Sparse[T], x *autograd.Var[T]) *autograd.Var[T] {
	if !present(t, "nn.LightGCN", l, a) {
		return nil
	}
	return l.diffusion.overGraph(t, a, x)
}

// ForwardBlocks is Forward on a sampled block for each step. x has a row for each column of
// the first, and the result one for each row of the last.
func (l *LightGCN[T]) ForwardBlocks(t *autograd.Tape, blocks []*autograd.Sparse[T], x *autograd.Var[T]) *autograd.Var[T] {
	if !usable(t, "nn.LightGCN", l) {
		return nil
	}
	return l.diffusion.overBlocks(t, blocks, x)
}
