package blas

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Triangle is a half of a square matrix, as its view shows it: the lower
// triangle of a is the upper one of a.T().
type Triangle int

// The triangles.
const (
	Lower Triangle = iota // the diagonal and what is below it
	Upper                 // the diagonal and what is above it
)

// Diagonal says what is on the diagonal of a triangular matrix.
type Diagonal int

// The diagonals.
const (
	NonUnit Diagonal = iota // what is stored there
	Unit                    // ones, whatever is stored there
)

// Trmv computes x = a·x in place, where a is a triangle of an n×n matrix and x
// has n elements. It never reads the other triangle, nor a unit diagonal, and an
// element of x changes only the results that the triangle joins it to, even if
// it is NaN.
//
// For a batch, x is [b, n] and a is [g, n, n] or one matrix, as in [Gemv]. On a GPU, many
// vectors for each matrix are one matrix product, which takes copies of x and of a.
//
// Wrong sizes wrap [handle.ErrShape]. An x that overlaps itself or any part of
// a wraps [handle.ErrArgument]. On a GPU, Trmv returns once the work is queued on h.
func Trmv[T dense.Float](h *handle.Handle, x, a *dense.Tensor[T], triangle Triangle, diagonal Diagonal) error {
	return core.Do((*core.Stream)(h), "blas.Trmv", func(call *core.Call) error {
		x, a := core.In(call, "x", x), core.In(call, "a", a)
		checkTrmv(call, x, a, triangle, diagonal)
		if call.Err() != nil || x.Len() == 0 {
			return nil
		}
		if vectors, matrices, ok := asProduct(x, a); ok && call.GPU() != nil {
			trmvAsProduct(call, vectors, matrices, triangle == Lower, diagonal == Unit)
			return nil
		}
		p, nearest := newMatvec(x, 1, a, x, 0, true), 0
		if diagonal == Unit { // x = strict triangle·x + x
			p.beta, nearest = 1, 1
		}
		if triangle == Lower {
			p.high = -nearest
		} else {
			p.low = nearest
		}
		p.run(call)
		return nil
	})
}

func checkTrmv(call *core.Call, x, a core.View, triangle Triangle, diagonal Diagonal) {
	if triangle != Lower && triangle != Upper {
		call.Fail(errs.Argument("the triangle is %d, and neither Lower nor Upper", triangle))
	}
	if diagonal != NonUnit && diagonal != Unit {
		call.Fail(errs.Argument("the diagonal is %d, and neither NonUnit nor Unit", diagonal))
	}
	if !checkAxes(call, x, 1) || !checkAxes(call, a, 2) {
		return
	}
	if n := x.Size(-1); a.Size(-2) != n || a.Size(-1) != n {
		call.Fail(errs.Shape("x is %v, a is %v", x.Layout, a.Layout))
	}
	checkGroups(call, x, a, 2)
	call.Distinct(x, a)
	call.Reworks(x)
}
