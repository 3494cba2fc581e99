package blas_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

// trmvCase is b vectors and g matrices.
type trmvCase struct {
	b, g, n int
	a, x    gputest.Layout
}

// checkTrmv runs both triangles and diagonals, with NaN in all that must not be read.
func checkTrmv[T dense.Float](c *gputest.Case, p trmvCase, start []float64) {
	checkTrmvBy(c, blas.Trmv[T], p, start)
}

func checkTrmvBy[T dense.Float](c *gputest.Case, trmv func(*handle.Handle, *dense.Tensor[T], *dense.Tensor[T], blas.Triangle, blas.Diagonal) error, p trmvCase, start []float64) {
	for form := range 4 {
		triangle, diagonal := blas.Triangle(form/2), blas.Diagonal(form%2)
		upper, unit := triangle == blas.Upper, diagonal == blas.Unit
		c.Run(fmt.Sprint(p, " upper ", upper, " unit ", unit), func(c *gputest.Case) {
			values := c.Random(p.g * p.n * p.n)
			for e := range values {
				if i, j := e/p.n%p.n, e%p.n; i == j && unit || i != j && i > j == upper {
					values[e] = math.NaN()
				}
			}
			a, x := gputest.Input[T](c, p.a, values, p.g, p.n, p.n), gputest.Output[T](c, p.x, start, p.b, p.n)
			want := gputest.Trmv(p.b, p.n, gputest.Values(c, a), gputest.Values(c, x), upper, unit)
			c.CallAndReplay(func(h *handle.Handle) error { return trmv(h, x, a, triangle, diagonal) })
			gputest.Expect(c, x, want)
		})
	}
}

func trmvForms[T dense.Float](c *gputest.Case) {
	for _, p := range []trmvCase{
		{1, 1, 0, gputest.Contiguous, gputest.Contiguous},
		{3, 3, 1, gputest.Contiguous, gputest.Stepped},
		{9, 9, 8, gputest.Contiguous, gputest.Contiguous},
		{2, 2, 37, gputest.Padded, gputest.Padded},
		{2, 2, 19, gputest.Transposed, gputest.Misaligned},
		{1, 1, 21, gputest.Stepped, gputest.Stepped},
		{10, 2, 40, gputest.Contiguous, gputest.Transposed},
		{6, 1, 24, gputest.Transposed, gputest.Contiguous},
		{1, 1, 168, gputest.Transposed, gputest.Stepped},
	} {
		checkTrmv[T](c, p, c.Random(p.b*p.n))
	}
}

func TestTrmvForms(t *testing.T) {
	gputest.RunFloats(t, trmvForms[float32], trmvForms[float64], trmvForms[half.Float16], trmvForms[half.BFloat16])
}

// The sums are cut into pieces, of which some lie outside the triangle.
func TestTrmvLarge(t *testing.T) {
	if testing.Short() {
		t.Skip("it is large")
	}
	gputest.Run(t, func(c *gputest.Case) {
		for _, a := range bothOrders {
			checkTrmv[float32](c, trmvCase{1, 1, 1100, a, gputest.Contiguous}, c.Random(1100))
		}
	})
}

// A zero in place of the other triangle would spread a NaN of x to every result.
func TestTrmvIsCausal(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x := c.Random(24)
		x[9] = math.NaN()
		for _, a := range bothOrders {
			checkTrmv[float32](c, trmvCase{1, 1, len(x), a, gputest.Contiguous}, x)
			checkTrmv[float32](c, trmvCase{2, 1, len(x), a, gputest.Contiguous}, slices.Concat(x, c.Random(len(x))))
		}
	})
}
