package nn

import (
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// diffusion is what [LightGCN] and [APPNP] have in common. From y = x, each step spreads y
// over the graph, and blends x in again.
type diffusion[T dense.Float] struct {
	layer    string
	steps    int
	restart  func(step int) float64 // the share of x in each step, from 1 on
	edges    *Dropout[T]
	finisher *Finisher[T]
}

// overGraph takes every step on a.
func (d diffusion[T]) overGraph(t *autograd.Tape, a *autograd.Sparse[T], x *autograd.Var[T]) *autograd.Var[T] {
	if rows, cols := a.Value().Dims(); rows != cols {
		t.Fail(errs.In(d.layer, errs.Shape("the graph is %dx%d, and must be square; ForwardBlocks takes sampled blocks", rows, cols)))
	}
	return d.overBlocks(t, slices.Repeat([]*autograd.Sparse[T]{a}, d.steps), x)
}

// overBlocks takes each step on its own block.
func (d diffusion[T]) overBlocks(t *autograd.Tape, blocks []*autograd.Sparse[T], x *autograd.Var[T]) *autograd.Var[T] {
	if len(blocks) != d.steps {
		t.Fail(errs.In(d.layer, errs.Shape("there are %d blocks for %d steps", len(blocks), d.steps)))
	}
	if !follows(t, d.layer, x, blocks...) {
		return nil
	}
	return d.finisher.after(t, nil, func() *autograd.Var[T] {
		y := x
		for k, a := range blocks {
			last, share := y, d.restart(k+1)
			y = autograd.Scope(t, func() *autograd.Var[T] {
				spread := autograd.SpMM(t, d.edges.ForwardSparse(t, a), last)
				if last != x {
					t.Fail(last.Close())
				}
				return autograd.AddScaled(t, 1-share, spread, share, firstRows(x, spread.Size(-2)))
			})
		}
		return y
	})
}

// follows tells whether x is a matrix that can pass through the blocks in turn, each of which
// has its targets first among its sources. If it is not, t has the error.
func follows[T dense.Float](t *autograd.Tape, layer string, x *autograd.Var[T], blocks ...*autograd.Sparse[T]) bool {
	refuse := func(err error) bool {
		t.Fail(errs.In(layer, err))
		return false
	}
	if x == nil || slices.Contains(blocks, nil) {
		return refuse(errs.Argument("x or the graph is nil"))
	}
	if len(x.Shape()) != 2 {
		return refuse(errs.Shape("x is %v, and must be a matrix", x.Shape()))
	}
	nodes := x.Size(0)
	for k, a := range blocks {
		rows, cols := a.Value().Dims()
		if cols != nodes || rows > cols {
			return refuse(errs.Shape("x is %v, and the graph of step %d is %dx%d: it must have %d columns, and no more rows", x.Shape(), k+1, rows, cols, nodes))
		}
		nodes = rows
	}
	return t.Err() == nil
}
