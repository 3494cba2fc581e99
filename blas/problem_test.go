package blas_test

import (
	"fmt"
	"slices"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
)

// problem is a product of random matrices.
type problem struct {
	m, n, k               int
	alpha, beta           float64
	c, a, b               gputest.Layout
	batch, aBatch, bBatch []int
}

func (p problem) String() string {
	return fmt.Sprintf("%dx%dx%d,%v=%v*%v", p.m, p.n, p.k, p.c, p.a, p.b)
}

// operands makes the tensors of p, and the result. With beta 0, dst holds NaN.
func operands[T dense.Float](c *gputest.Case, p problem) (dst, a, b *dense.Tensor[T], want gputest.Want) {
	items := count(p.batch)
	var start []float64
	if p.beta != 0 {
		start = c.Random(items * p.m * p.n)
	}
	dst = gputest.Output[T](c, p.c, start, slices.Concat(p.batch, []int{p.m, p.n})...)
	a = gputest.Input[T](c, p.a, nil, slices.Concat(p.aBatch, []int{p.m, p.k})...)
	b = gputest.Input[T](c, p.b, nil, slices.Concat(p.bBatch, []int{p.k, p.n})...)

	cs, as, bs := gputest.Values(c, dst), gputest.Values(c, a), gputest.Values(c, b)
	want.Terms = p.k
	for i := range items {
		one := gputest.Gemm(p.m, p.n, p.k,
			p.alpha, p.item(as, p.aBatch, i, p.m*p.k), p.item(bs, p.bBatch, i, p.k*p.n), p.beta, p.item(cs, p.batch, i, p.m*p.n))
		want.Values, want.Magnitudes = append(want.Values, one.Values...), append(want.Magnitudes, one.Magnitudes...)
	}
	return dst, a, b, want
}

// item returns the matrix that item i of the result takes from an operand.
func (p problem) item(values []float64, batch []int, i, size int) []float64 {
	start, step := 0, size
	for back := 1; back <= len(batch); back++ {
		own, full := batch[len(batch)-back], p.batch[len(p.batch)-back]
		start += i % full % own * step
		i, step = i/full, step*own
	}
	return values[start:][:size]
}

func count(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}

// check runs p, and replays it, against the oracle.
func check[T dense.Float](c *gputest.Case, p problem) {
	c.Run(p.String(), func(c *gputest.Case) {
		dst, a, b, want := operands[T](c, p)
		c.CallAndReplay(func(h *handle.Handle) error { return blas.Gemm(h, dst, p.alpha, a, b, p.beta) })
		gputest.Expect(c, dst, want)
	})
}
