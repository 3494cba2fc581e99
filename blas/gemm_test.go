package blas_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

func TestLayouts(t *testing.T) {
	gputest.RunFloats(t, layouts[float32], layouts[float64], layouts[half.Float16], layouts[half.BFloat16])
}

func layouts[T dense.Float](c *gputest.Case) {
	all, two := gputest.Layouts(), []int{2}
	for i, layout := range all {
		check[T](c, problem{m: 24, n: 16, k: 40, alpha: 1, c: layout, a: layout, b: layout, batch: two, aBatch: two, bBatch: two})
		check[T](c, problem{m: 19, n: 70, k: 5, alpha: -0.5, beta: 2, c: layout, a: all[(i+1)%len(all)], b: all[(i+3)%len(all)]})
	}
}

func TestShapes(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, p := range []problem{
			{m: 1, n: 1, k: 1},
			{m: 2708, n: 7, k: 16},
			{m: 2708, n: 16, k: 7, b: gputest.Transposed},
			{m: 16, n: 7, k: 2708, a: gputest.Transposed},
			{m: 16, n: 1433, k: 20, a: gputest.Transposed},
			{m: 300, n: 1, k: 300},
			{m: 1, n: 300, k: 300},
			{m: 1, n: 1, k: 100_000},
			{m: 0, n: 3, k: 2},
			{m: 3, n: 0, k: 2},
			{m: 3, n: 2, k: 2, batch: []int{0}},
		} {
			p.alpha = 1
			check[float32](c, p)
		}
	})
}

func TestBroadcasting(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, batches := range [][3][]int{
			{{2, 3}, {2, 3}, nil},
			{{2, 3}, nil, {2, 3}},
			{{2, 3}, {2, 3}, {2, 1}},
			{{2, 3}, {2, 1}, {3}},
			{{2, 3}, nil, nil},
			{{2, 1, 2, 1, 2, 2}, {2, 1, 1, 1, 2, 1}, {2, 1, 1, 2}},
		} {
			p := problem{m: 5, n: 4, k: 3, alpha: 2, beta: 1, batch: batches[0], aBatch: batches[1], bBatch: batches[2]}
			check[float32](c, p)
			p.c = gputest.Permuted
			check[half.Float16](c, p)
		}
	})
}

func TestBroadcastWithinAMatrix(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		a := gputest.Input[half.Float16](c, gputest.Contiguous, []float64{1, 2}, 2, 1).Broadcast(2, 8)
		b := gputest.Input[half.Float16](c, gputest.Contiguous, []float64{1, 10, 100}, 3).Broadcast(8, 3)
		dst := gputest.Output[half.Float16](c, gputest.Contiguous, nil, 2, 3)
		c.Call(func(h *handle.Handle) error { return blas.Gemm(h, dst, 1, a, b, 0) })
		gputest.Equal(c, dst, []float64{8, 80, 800, 16, 160, 1600})
	})
}

func TestMoreBatchesThanAGridAxis(t *testing.T) {
	if testing.Short() {
		t.Skip("70,000 blocks are slow under a sanitizer")
	}
	many := []int{70_000}
	gputest.Run(t, func(c *gputest.Case) {
		check[float32](c, problem{m: 1, n: 2, k: 2, alpha: 1, batch: many, aBatch: many, bBatch: many})
	})
}

func TestEdges(t *testing.T) {
	gputest.RunFloats(t, edges[float32], edges[float64], edges[half.Float16], edges[half.BFloat16])
}

func edges[T dense.Float](c *gputest.Case) {
	type list = []float64
	nan, inf := math.NaN(), math.Inf(1)
	for _, e := range []struct {
		name          string
		alpha, beta   float64
		a, b, c, want list
	}{
		{"beta 0 does not read c", 1, 0, list{2}, list{3}, list{nan}, list{6}},
		{"beta scales c", 1, 0.5, list{2}, list{3}, list{8}, list{10}},
		{"alpha 0 does not read a or b", 0, 0.5, list{nan}, list{inf}, list{8}, list{4}},
		{"both 0 clear c", 0, 0, list{nan}, list{nan}, list{nan}, list{0}},
		{"an empty sum leaves beta", inf, 0.5, list{}, list{}, list{4, 6}, list{2, 3}},
		{"an infinity stays in its column", 1, 0, list{1, 0}, list{inf, 1, 1, 1}, list{0, 0}, list{inf, 1}},
		{"zero times NaN is NaN", 1, 0, list{0}, list{nan}, list{0}, list{nan}},
		{"operands keep their bits", 1, 0, list{1 + 0x1p-12}, list{1}, list{0}, list{1 + 0x1p-12}},
		{"sums outgrow the digits of a half", 1, 0, ones(3000), ones(3000), list{0}, list{3000}},
		{"sums outgrow the range of a half", 0.5, 0, list{40960, 40960}, ones(2), list{0}, list{40960}},
		{"c is added before rounding", 1, -1, list{2048, 1}, ones(2), list{2048}, list{1}},
	} {
		c.Run(e.name, func(c *gputest.Case) {
			k, n := len(e.a), len(e.c)
			a, b := gputest.Input[T](c, gputest.Contiguous, e.a, 1, k), gputest.Input[T](c, gputest.Contiguous, e.b, k, n)
			dst := gputest.Output[T](c, gputest.Contiguous, e.c, 1, n)
			c.Call(func(h *handle.Handle) error { return blas.Gemm(h, dst, e.alpha, a, b, e.beta) })
			gputest.Equal(c, dst, e.want)
		})
	}
}

func ones(n int) []float64 { return slices.Repeat([]float64{1}, n) }

func TestViewsOfOneMatrix(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		a := gputest.Input[float32](c, gputest.Contiguous, []float64{1, 2, 0, 3}, 2, 2)
		both := gputest.Output[float32](c, gputest.Contiguous, []float64{1, 2, 3, 0, 0, 4, 5, 6, 0, 0}, 2, 5)
		c.Call(func(h *handle.Handle) error { return blas.Gemm(h, both.Slice(1, 3, 5), 1, a, both.Slice(1, 1, 3), 0) })
		gputest.Equal(c, both, []float64{1, 2, 3, 12, 15, 4, 5, 6, 15, 18})
	})
}

func TestErrors(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		type tensor = *dense.Tensor[float32]
		in := func(shape ...int) tensor { return gputest.Input[float32](c, gputest.Contiguous, nil, shape...) }
		dst, square := gputest.Output[float32](c, gputest.Contiguous, ones(4), 2, 2), in(2, 2)
		closed, err := dense.Zeros[float32](c.H, 2, 2)
		c.Must(errors.Join(err, closed.Close()))
		for _, e := range []struct {
			c, a, b tensor
			kind    error
			text    string
		}{
			{dst, in(2, 3), in(4, 2), handle.ErrShape, "a is 2x3, b is 4x2"},
			{dst, in(2, 3), in(3, 5), handle.ErrShape, "c is 2x2, a is 2x3, b is 3x5"},
			{dst, in(1, 3), in(3, 2), handle.ErrShape, "c is 2x2, a is 1x3, b is 3x2"},
			{dst, square, in(2), handle.ErrShape, "b is 2, and a matrix has two axes"},
			{dst, in(3, 2, 2), square, handle.ErrShape, "a is 3x2x2, and its batch does not broadcast to c, which is 2x2"},
			{dst, square, dst.T(), handle.ErrArgument, "c overlaps b"},
			{dst.Broadcast(2, 2, 2), square, square, handle.ErrArgument, "c overlaps itself"},
			{dst, nil, square, handle.ErrArgument, "a: the tensor is nil"},
			{dst, square, square.Slice(0, 1, 3), handle.ErrShape, "b: Tensor.Slice: axis 0 of 2x2 has no range 1:3"},
			{dst, closed, square, handle.ErrClosed, "a is closed"},
		} {
			err := blas.Gemm(c.H, e.c, 1, e.a, e.b, 0)
			if want := "blas.Gemm: " + e.text + ": " + e.kind.Error(); !errors.Is(err, e.kind) || err.Error() != want {
				c.Errorf("got %v, want %s", err, want)
			}
		}
		gputest.Equal(c, dst, ones(4))
	})
}
