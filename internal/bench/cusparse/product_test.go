//go:build gpu

package cusparse_test

import (
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/bench/cusparse"
)

func closeLater(c *gputest.Case, resource io.Closer, err error) {
	c.Helper()
	c.Must(err)
	c.Cleanup(func() { c.Must(resource.Close()) })
}

func tensor[T dense.Float](c *gputest.Case, data []float64, shape ...int) *dense.Tensor[T] {
	wide, err := dense.FromSlice(c.H, data, shape...)
	closeLater(c, wide, err)
	t, err := dense.Zeros[T](c.H, shape...)
	closeLater(c, t, err)
	c.Must(dense.Convert(c.H, t, wide))
	return t
}

// matrix is 4×3 with an empty row. All the results are exact in every type.
func matrix[T dense.Float](c *gputest.Case) *csr.Matrix[T] {
	host, err := hostcsr.New[T](4, 3, []int{0, 2, 2, 3, 5}, []int{0, 2, 1, 0, 1}, nil)
	c.Must(err)
	unweighted, err := csr.Upload(c.H, host)
	closeLater(c, unweighted, err)
	m, err := csr.New(unweighted.Pattern(), tensor[T](c, []float64{1, 2, 3, -4, 5}, 5))
	closeLater(c, m, err)
	return m
}

// check runs each algorithm, of which the first may not refuse.
func check[T dense.Float](c *gputest.Case, algorithms []cusparse.Algorithm, dst *dense.Tensor[T], want []float64,
	prepare func(cusparse.Algorithm) (*cusparse.Product, error),
) {
	wide := tensor[float64](c, want, dst.Shape()...)
	for i, alg := range algorithms {
		p, err := prepare(alg)
		if i > 0 && errors.Is(err, cusparse.ErrRefused) {
			c.Log(err)
			continue
		}
		closeLater(c, p, err)
		c.Must(errors.Join(dense.Fill(c.H, dst, 7), p.Run(), dense.Convert(c.H, wide, dst)))
		got, err := wide.ToSlice(c.H)
		c.Must(err)
		if !slices.Equal(got, want) {
			c.Errorf("%s gives %v, want %v", alg.Name, got, want)
		}
	}
}

func testSpMM[T dense.Float](c *gputest.Case) {
	a, x, y := matrix[T](c), tensor[T](c, []float64{1, 2, 3, 4, 5, 6}, 3, 2), tensor[T](c, make([]float64, 8), 4, 2)
	check(c, cusparse.SpMMAlgorithms, y, []float64{11, 14, 0, 0, 9, 12, 11, 12}, func(alg cusparse.Algorithm) (*cusparse.Product, error) {
		return cusparse.SpMM(c.H, alg, y, a, x)
	})
}

func testSpMV[T dense.Float](c *gputest.Case) {
	a, x, y := matrix[T](c), tensor[T](c, []float64{1, 3, 5}, 3), tensor[T](c, make([]float64, 4), 4)
	check(c, cusparse.SpMVAlgorithms, y, []float64{11, 0, 9, 11}, func(alg cusparse.Algorithm) (*cusparse.Product, error) {
		return cusparse.SpMV(c.H, alg, y, a, x)
	})
}

func testSDDMM(c *gputest.Case) {
	s := matrix[float32](c)
	q, k := tensor[float32](c, []float64{1, 2, 3, 4, 5, 6, 7, 8}, 4, 2), tensor[float32](c, []float64{1, 2, 3, 4, 5, 6}, 3, 2)
	check(c, cusparse.SDDMMAlgorithms, s.Values(), []float64{5, 17, 39, 23, 53}, func(alg cusparse.Algorithm) (*cusparse.Product, error) {
		return cusparse.SDDMM(c.H, alg, s, q, k)
	})
}

func TestProducts(t *testing.T) {
	gputest.RunWith(t, handle.Options{Device: handle.CUDA}, func(c *gputest.Case) {
		if _, err := cusparse.Load(); err != nil {
			c.Skip(err)
		}
		c.Run("SpMM f32", testSpMM[float32])
		c.Run("SpMM bf16", testSpMM[half.BFloat16])
		c.Run("SpMV f32", testSpMV[float32])
		c.Run("SpMV f64", testSpMV[float64])
		c.Run("SDDMM", testSDDMM)
	})
}
