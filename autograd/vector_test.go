package autograd_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
)

// groupedBatches are those of the result, the matrices and the vectors.
var groupedBatches = [][3]shape{
	{{}, {}, {}},
	{{2}, {}, {2}},
	{{2}, {2}, {}},
	{{4}, {2}, {4}},
	{{4}, {4}, {2}},
	{{2, 4}, {2}, {2, 4}},
	{{2, 4}, {2, 4}, {1, 2}},
	{{2, 1, 1, 1, 1, 1}, {2, 1, 1, 1, 1, 1}, {}},
	{{0}, {2}, {0}},
	{{0}, {0}, {2}},
}

func TestGemv(t *testing.T) {
	product := func(t tape, x []variable) variable { return autograd.Gemv(t, x[0], x[1]) }
	gputest.Run(t, func(c *gputest.Case) {
		for _, b := range groupedBatches {
			differentiate(c, fmt.Sprint(b), product, append(b[0], 2), append(b[1], 2, 3), append(b[2], 3))
		}
	})
}

func TestTrmv(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for i, b := range groupedBatches {
			differentiate(c, fmt.Sprint(b), func(t tape, x []variable) variable {
				return autograd.Trmv(t, x[0], x[1], blas.Triangle(i/2%2), blas.Diagonal(i%2))
			}, append(b[0], 3), append(b[1], 3, 3), append(b[2], 3))
		}
	})
}

// With ones for x and dy, the gradient of a shows which of its elements are read.
func TestTrmvGradientIsTriangular(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, n := range []int{1, 2, 8, 13, 23} {
			for form := range 4 {
				triangle, diagonal, t := blas.Triangle(form/2), blas.Diagonal(form%2), newTape(c, autograd.Options{})
				a, da := watch(c, t, nil, n, n)
				ones := autograd.Const(t, input(c, []float64{1}).Broadcast(n))
				c.Must(t.Backward(autograd.Sum(t, autograd.Trmv(t, a, ones, triangle, diagonal))))
				want := make([]float64, n*n)
				for e := range want {
					if i, j := e/n, e%n; i == j && diagonal == blas.NonUnit || i != j && i > j == (triangle == blas.Lower) {
						want[e] = 1
					}
				}
				gputest.Equal(c, da, want)
			}
		}
	})
}

func TestDotAndNorm(t *testing.T) {
	dot := func(t tape, x []variable) variable { return autograd.Dot(t, x[0], x[len(x)-1]) }
	norm := func(t tape, x []variable) variable { return autograd.Norm(t, x[0]) }
	gputest.Run(t, func(c *gputest.Case) {
		differentiate(c, "dot", dot, shape{}, shape{3}, shape{3})
		differentiate(c, "broadcast dot", dot, shape{2, 3}, shape{2, 1, 2}, shape{3, 2})
		differentiate(c, "dot with itself", dot, shape{2}, shape{2, 3})
		differentiate(c, "norm", norm, shape{}, shape{3})
		differentiate(c, "norms", norm, shape{2, 2}, shape{2, 2, 3})
		differentiate(c, "empty norms", norm, shape{2}, shape{2, 0})

		t := newTape(c, autograd.Options{})
		x, dx := watch(c, t, []float64{0, 0, 0x3p700, -0x4p700}, 2, 2)
		c.Must(t.Backward(autograd.Sum(t, autograd.Norm(t, x))))
		gputest.Equal(c, dx, []float64{0, 0, 0.6, -0.8})
	})
}

func TestVectorOperationsRefuse(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for name, op := range map[string]func(t tape, a, x variable) variable{
			"Gemv": autograd.Gemv[float64],
			"Dot":  autograd.Dot[float64],
			"Trmv": func(t tape, a, x variable) variable { return autograd.Trmv(t, a, x, blas.Lower, blas.Unit) },
		} {
			for _, s := range [][2]shape{{{}, {}}, {{2, 2}, {}}, {{2, 2}, {3}}, {{2}, {2, 1}}, {{2, 2, 2}, {3, 2}}, {{5, 2, 2}, {3, 2}}} {
				t := newTape(c, autograd.Options{})
				a, _ := watch(c, t, nil, s[0]...)
				x, _ := watch(c, t, nil, s[1]...)
				if y := op(t, op(t, a, x), nil); y != nil || !errors.Is(t.Err(), handle.ErrShape) {
					c.Errorf("%s of %v gives the error %v", name, s, t.Err())
				}
			}
		}
	})
}
