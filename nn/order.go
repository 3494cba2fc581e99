package nn

import (
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
)

// gatherCost is about how many multiply-adds of a dense product take as long as one
// of a sparse product, which must fetch its operand.
const gatherCost = 32

// savedByProjectingFirst returns how much less a·(x·w) costs than (a·x)·w.
//
// On a square graph the sparse product should take the narrower side of w. A sampled
// block has far fewer rows than columns, so there it pays to gather first, and that
// also keeps no product of the widest x in memory.
func savedByProjectingFirst[T dense.Float](a *autograd.Sparse[T], w *autograd.Var[T]) float64 {
	g, in, out := shapeOf(a.Value()), float64(w.Size(0)), float64(w.Size(1))
	return gatherCost*float64(max(g.entries, 1))*(in-out) - float64(max(g.cols-g.rows, 0))*in*out
}
