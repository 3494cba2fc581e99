package blas_test

import (
	"errors"
	"testing"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

func TestOffsetsAre64Bit(t *testing.T) {
	gputest.RunWith(t, handle.Options{NoCuBLAS: true}, func(c *gputest.Case) {
		// The CPU widens half precision first, so its loops see the offsets only in float32.
		if c.H.Backend() == handle.CPU {
			farProducts[float32](c)
		}
		farProducts[half.Float16](c)
	})
}

// farProducts has matrices whose second row starts at element 2³¹.
func farProducts[T dense.Float](c *gputest.Case) {
	whole := sparsetest.Far[T](c, sparsetest.Past32Bits+6)
	matrix := func(offset int) *dense.Tensor[T] {
		return whole.Strided(offset, []int{2, 2}, []int{sparsetest.Past32Bits, 1})
	}
	a, b, dst := matrix(0), matrix(2), matrix(4)
	c.Must(a.SetSlice(c.H, gputest.Round[T]([]float64{3, 4, 5, 12})))
	c.Must(b.SetSlice(c.H, gputest.Round[T]([]float64{5, 6, 7, 8})))
	c.Must(blas.Gemm(c.H, dst, 1, a, b, 0))
	gputest.Equal(c, dst, []float64{43, 50, 109, 126})

	x := gputest.Input[T](c, gputest.Contiguous, []float64{1, 10}, 2)
	y := gputest.Output[T](c, gputest.Contiguous, nil, 4, 2)
	c.Must(errors.Join(blas.Gemv(c.H, y.Index(0, 0), 1, a, x, 0), blas.Gemv(c.H, y.Index(0, 1), 1, a.T(), x, 0),
		blas.Dot(c.H, y.Index(0, 2), a, x), blas.Norm(c.H, y.Index(0, 3), a)))
	gputest.Equal(c, y, []float64{43, 125, 53, 124, 43, 125, 5, 13})
}
