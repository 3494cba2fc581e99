package nn

import (
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
)

// APPNPOptions configure APPNP. The zero value is the common case.
type APPNPOptions struct {
	// EdgeDropout is the rate at which the graph's entries are dropped in training, afresh in each step.
	EdgeDropout float64
	Finish
}

// APPNP is the personalised PageRank of Gasteiger and others, which spreads the predictions
// x of any network over a graph, and has no weights. From y = x, each step is
//
//	y = (1−α)·a·y + α·x
//
// It uses a as it is. The usual one is that of [GCN].
type APPNP[T dense.Float] struct {
	diffusion diffusion[T]
}

// NewAPPNP makes a layer of so many steps. The paper takes 10, and an alpha of 0.1.
func NewAPPNP[T dense.Float](m *Model[T], steps int, alpha float64, options APPNPOptions) *APPNP[T] {
	const call = "nn.NewAPPNP"
	checkSizes(m, call, size{"steps", steps, 0})
	checkRate(m, call, "alpha", alpha)
	checkRate(m, call, "EdgeDropout", options.EdgeDropout)
	restart := func(int) float64 { return alpha }
	return built(m, &APPNP[T]{diffusion[T]{"nn.APPNP", steps, restart, NewDropout(m, options.EdgeDropout), NewFinisher(m, options.Finish)}})
}

// Forward applies l to x, which has a row for each node of the square a.
func (l *APPNP[T]) Forward(t *autograd.Tape, a *autograd.Sparse[T], x *autograd.Var[T]) *autograd.Var[T] {
	if !present(t, "nn.APPNP", l, a) {
		return nil
	}
	return l.diffusion.overGraph(t, a, x)
}

// ForwardBlocks is Forward on a sampled block for each step. x has a row for each column of
// the first, and the result one for each row of the last.
func (l *APPNP[T]) ForwardBlocks(t *autograd.Tape, blocks []*autograd.Sparse[T], x *autograd.Var[T]) *autograd.Var[T] {
	if !usable(t, "nn.APPNP", l) {
		return nil
	}
	return l.diffusion.overBlocks(t, blocks, x)
}
