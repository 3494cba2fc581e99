package blas_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

// gemvCase is b results of g matrices and k vectors.
type gemvCase struct {
	b, g, k, m, n int
	a, vectors    gputest.Layout
}

func checkGemv[T dense.Float](c *gputest.Case, p gemvCase, alpha, beta float64) {
	c.Run(fmt.Sprint(p, beta), func(c *gputest.Case) {
		var start []float64
		if beta != 0 {
			start = c.Random(p.b * p.m)
		}
		y := gputest.Output[T](c, p.vectors, start, p.b, p.m)
		a, x := gputest.Input[T](c, p.a, nil, p.g, p.m, p.n), gputest.Input[T](c, p.vectors, nil, p.k, p.n)
		want := gputest.Gemv(p.b, p.m, p.n, alpha, gputest.Values(c, a), gputest.Values(c, x), beta, gputest.Values(c, y))
		c.CallAndReplay(func(h *handle.Handle) error { return blas.Gemv(h, y, alpha, a, x, beta) })
		gputest.Expect(c, y, want)
	})
}

var bothOrders = []gputest.Layout{gputest.Contiguous, gputest.Transposed}

func gemvShapes[T dense.Float](c *gputest.Case) {
	for _, a := range bothOrders {
		for i, p := range []gemvCase{
			{b: 37, g: 37, k: 37, m: 8, n: 8},
			{b: 6, g: 2, k: 3, m: 16, n: 40},
			{b: 38, g: 2, k: 38, m: 24, n: 16},
			{b: 5, g: 1, k: 5, m: 8, n: 2104},
			{b: 4, g: 4, k: 1, m: 1, n: 1},
			{b: 2, g: 2, k: 2, m: 3, n: 9001},
			{b: 1, g: 1, k: 1, m: 600, n: 3},
			{b: 1, g: 1, k: 1, m: 136, n: 520},
		} {
			p.a = a
			checkGemv[T](c, p, -1.5, float64(i%2)/2)
		}
	}
}

func TestGemvShapes(t *testing.T) {
	gputest.RunFloats(t, gemvShapes[float32], gemvShapes[float64], gemvShapes[half.Float16], gemvShapes[half.BFloat16])
}

func gemvLayouts[T dense.Float](c *gputest.Case) {
	for _, l := range gputest.Layouts() {
		checkGemv[T](c, gemvCase{3, 3, 3, 13, 35, l, gputest.Padded}, 1, 0)
		checkGemv[T](c, gemvCase{6, 2, 6, 13, 35, l, gputest.Padded}, 1, 0)
		checkGemv[T](c, gemvCase{6, 2, 6, 8, 24, gputest.Contiguous, l}, 2, 1)
		checkGemv[T](c, gemvCase{2, 2, 2, 16, 19, gputest.Transposed, l}, 2, 1)
	}
}

func TestGemvLayouts(t *testing.T) {
	gputest.RunFloats(t, gemvLayouts[float32], gemvLayouts[float64], gemvLayouts[half.Float16], gemvLayouts[half.BFloat16])
}

func TestGemvLarge(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, a := range bothOrders {
			checkGemv[float32](c, gemvCase{b: 70000, g: 70000, k: 7, m: 2, n: 4, a: a}, 1, 0)
			checkGemv[float32](c, gemvCase{b: 2, g: 1, k: 2, m: 4, n: 140000, a: a}, 1, 2)
		}
	})
}

func TestGemvBroadcasts(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		a := gputest.Input[float32](c, gputest.Padded, []float64{1, 10}, 2, 1, 1)
		x := gputest.Input[float32](c, gputest.Stepped, []float64{1, 2, 3}, 3, 1, 1)
		y := gputest.Output[float32](c, gputest.Permuted, nil, 3, 4, 1)
		c.Call(func(h *handle.Handle) error { return blas.Gemv(h, y, 1, a, x, 0) })
		gputest.Equal(c, y, []float64{1, 1, 10, 10, 2, 2, 20, 20, 3, 3, 30, 30})

		one := gputest.Output[float32](c, gputest.Stepped, nil, 2)
		c.Call(func(h *handle.Handle) error {
			return blas.Gemv(h, one, 1, a.Index(2, 0).Broadcast(2, 3), x.Index(2, 0).Index(1, 0), 0)
		})
		gputest.Equal(c, one, []float64{6, 60})
	})
}

func TestGemvEdges(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		nan := gputest.Input[float32](c, gputest.Contiguous, []float64{math.NaN(), math.NaN()}, 2, 1)
		for _, p := range []struct {
			alpha float64
			n     int
		}{{0, 1}, {1e-60, 1}, {math.NaN(), 0}} {
			y := gputest.Output[float32](c, gputest.Stepped, []float64{4, 6}, 2)
			a := nan.Slice(1, 0, p.n)
			c.Call(func(h *handle.Handle) error { return blas.Gemv(h, y, p.alpha, a, a.Index(0, 0), 0.5) })
			gputest.Equal(c, y, []float64{2, 3})
		}
		checkGemv[float32](c, gemvCase{b: 2, g: 1, k: 2, m: 3}, 1, 0)
		checkGemv[float32](c, gemvCase{b: 2, g: 1, k: 2, n: 3}, 1, 0)
		checkGemv[float32](c, gemvCase{g: 3, m: 2, n: 3}, 1, 0)
	})
}

func TestVectorCallsIgnoreThreads(t *testing.T) {
	gputest.RunWith(t, handle.Options{Device: handle.CPU}, func(c *gputest.Case) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
		a, y := gputest.Input[float32](c, gputest.Transposed, nil, 2, 200000), gputest.Output[float32](c, gputest.Contiguous, nil, 2, 2)
		threads := 1
		c.Call(func(h *handle.Handle) error {
			runtime.GOMAXPROCS(threads)
			threads = 5
			return errors.Join(blas.Gemv(h, y.Index(0, 0), 1, a, a.Index(0, 1), 0), blas.Norm(h, y.Index(0, 1), a))
		})
	})
}

func TestVectorCallsRefuse(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		out := func(shape ...int) *dense.Tensor[float32] {
			return gputest.Input[float32](c, gputest.Contiguous, nil, shape...)
		}
		h, v, batch, square, scalar := c.H, out(3), out(4, 3), out(3, 3), out()
		before := slices.Concat(gputest.Values(c, v), gputest.Values(c, batch), gputest.Values(c, square))
		for _, test := range []struct {
			err, is error
			says    string
		}{
			{blas.Gemv(h, v, 1, batch, out(3), 0), handle.ErrShape, "blas.Gemv: y is 3, a is 4x3, x is 3"},
			{blas.Gemv(h, v, 1, square, out(2), 0), handle.ErrShape, "x is 2"},
			{blas.Gemv(h, v, 1, out(3), out(3), 0), handle.ErrShape, "a is 3, and a matrix"},
			{blas.Gemv(h, scalar, 1, square, v, 0), handle.ErrShape, "y is a scalar"},
			{blas.Gemv(h, batch, 1, out(3, 3, 3), v, 0), handle.ErrShape, "a is 3x3x3, and its batch"},
			{blas.Gemv(h, batch, 1, square, out(0, 3), 0), handle.ErrShape, "x is 0x3, and its batch"},
			{blas.Gemv(h, v, 1, square, batch, 0), handle.ErrShape, "x is 4x3, and its batch"},
			{blas.Gemv(h, v, 1, square, v, 0), handle.ErrArgument, "y overlaps x"},
			{blas.Gemv(h, v, 1, nil, v, 0), handle.ErrArgument, "a: the tensor is nil"},
			{blas.Trmv(h, v, batch, blas.Lower, blas.Unit), handle.ErrShape, "blas.Trmv: x is 3, a is 4x3"},
			{blas.Trmv(h, batch, out(3, 3, 3), blas.Lower, blas.Unit), handle.ErrShape, "its batch"},
			{blas.Trmv(h, v, square, 2, blas.Unit), handle.ErrArgument, "the triangle is 2"},
			{blas.Trmv(h, v, square, blas.Upper, -1), handle.ErrArgument, "the diagonal is -1"},
			{blas.Trmv(h, square.Index(0, 0), square, blas.Lower, blas.Unit), handle.ErrArgument, "x overlaps a"},
			{blas.Trmv(h, v.Broadcast(2, 3), square, blas.Lower, blas.Unit), handle.ErrArgument, "x overlaps itself"},
			{blas.Dot(h, scalar, v, out(1)), handle.ErrShape, "blas.Dot: x is 3, y is 1"},
			{blas.Dot(h, v, batch, square), handle.ErrShape, "x is 4x3, and its batch"},
			{blas.Dot(h, v, square, v), handle.ErrArgument, "dst overlaps y"},
			{blas.Norm(h, v, scalar), handle.ErrShape, "blas.Norm: x is a scalar"},
			{blas.Norm(h, nil, v), handle.ErrArgument, "dst: the tensor is nil"},
		} {
			if !errors.Is(test.err, test.is) || !strings.Contains(test.err.Error(), test.says) {
				c.Errorf("the error is %v, want %q and %v", test.err, test.says, test.is)
			}
		}
		if !slices.Equal(before, slices.Concat(gputest.Values(c, v), gputest.Values(c, batch), gputest.Values(c, square))) {
			c.Error("a refused call has changed its destination")
		}
	})
}
