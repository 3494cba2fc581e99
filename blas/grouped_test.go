package blas_test

import (
	"errors"
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

// checkGroup runs the problems together, and replays them, against the oracle.
// Where beta is not 0, C is in turn D, apart and like it, and apart and transposed.
func checkGroup[T dense.Float](c *gputest.Case, run func(*handle.Handle, []blas.Problem[T]) error, problems ...problem) {
	var group []blas.Problem[T]
	var wants []gputest.Want
	for i, p := range problems {
		d, a, b, want := operands[T](c, p)
		member := blas.Problem[T]{D: d, A: a, B: b, Alpha: p.alpha, Beta: p.beta}
		switch {
		case p.beta == 0:
		case i%3 == 0:
			member.C = d
		default:
			member.C = gputest.Input[T](c, []gputest.Layout{p.c, gputest.Transposed}[i%3-1], gputest.Values(c, d), p.m, p.n)
			member.D = gputest.Output[T](c, p.c, nil, p.m, p.n)
		}
		group, wants = append(group, member), append(wants, want)
	}
	c.CallAndReplay(func(h *handle.Handle) error { return run(h, group) })
	for i, member := range group {
		if gputest.Expect(c, member.D, wants[i]); c.Failed() {
			c.Fatalf("in problem %d, %v", i, problems[i])
		}
	}
}

func TestGroupedLayouts(t *testing.T) {
	gputest.RunFloats(t, groupedLayouts[float32], groupedLayouts[float64], groupedLayouts[half.Float16], groupedLayouts[half.BFloat16])
}

func groupedLayouts[T dense.Float](c *gputest.Case) {
	all := gputest.Layouts()
	problems := []problem{
		{m: 0, n: 3, k: 2, alpha: 1},
		{m: 3, n: 2, k: 0, alpha: 1, beta: 0.5},
		{m: 5, n: 7, k: 1500, alpha: 1, beta: 1, a: gputest.Transposed},
		{m: 3, n: 0, k: 2, alpha: 1},
		{m: 300, n: 1, k: 9, alpha: 1, beta: 1},
	}
	for i, layout := range all {
		problems = append(problems,
			problem{m: 24, n: 16, k: 40, alpha: 1, beta: float64(i), c: layout, a: layout, b: layout},
			problem{m: 19 + i, n: 70, k: 5 + i, alpha: -0.5, beta: 2, c: layout, a: all[(i+1)%len(all)], b: all[(i+3)%len(all)]})
	}
	checkGroup(c, blas.GroupedGemm[T], problems...)
}

func TestGroupedEdges(t *testing.T) {
	gputest.RunFloats(t, groupedEdges[float32], groupedEdges[float64], groupedEdges[half.Float16], groupedEdges[half.BFloat16])
}

func groupedEdges[T dense.Float](c *gputest.Case) {
	row := func(values ...float64) *dense.Tensor[T] {
		return gputest.Input[T](c, gputest.Contiguous, values, 1, len(values))
	}
	d, two, b, nan := gputest.Output[T](c, gputest.Contiguous, nil, 6, 2), row(2), row(3, 4), row(math.NaN(), math.NaN())
	c.Must(blas.GroupedGemm[T](c.H, nil))
	c.Call(func(h *handle.Handle) error {
		return blas.GroupedGemm(h, []blas.Problem[T]{
			{D: d.Slice(0, 0, 1), A: two, B: b, Alpha: 1, Beta: 5},
			{D: d.Slice(0, 1, 2), A: two, B: b, C: nan, Alpha: 1},
			{D: d.Slice(0, 2, 3), A: two, B: nan, C: b, Beta: 2},
			{D: d.Slice(0, 3, 5), A: b.T(), B: b, C: b.Broadcast(2, 2), Alpha: 1, Beta: 1},
			{D: d.Slice(0, 5, 6), A: two, B: nan},
		})
	})
	gputest.Equal(c, d, []float64{6, 8, 6, 8, 6, 8, 12, 16, 15, 20, 0, 0})
}

// The problems are columns of one matrix, so the memory of each spans that of all.
func TestMoreGroupsThanAGridAxis(t *testing.T) {
	if testing.Short() {
		t.Skip("70,000 blocks are slow under a sanitizer")
	}
	gputest.Run(t, func(c *gputest.Case) {
		const n = 70_000
		a, b := gputest.Input[float32](c, gputest.Contiguous, nil, 2, 3), gputest.Input[float32](c, gputest.Contiguous, nil, 3, n)
		d, problems := gputest.Output[float32](c, gputest.Contiguous, nil, 2, n), make([]blas.Problem[float32], n)
		for i := range problems {
			problems[i] = blas.Problem[float32]{D: d.Slice(1, i, i+1), A: a, B: b.Slice(1, i, i+1), Alpha: 1}
		}
		c.Must(blas.GroupedGemm(c.H, problems))
		gputest.Expect(c, d, gputest.Gemm(2, n, 3, 1, gputest.Values(c, a), gputest.Values(c, b), 0, nil))
	})
}

func TestGroupedErrors(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		type member = blas.Problem[float32]
		in := func(shape ...int) *dense.Tensor[float32] {
			return gputest.Input[float32](c, gputest.Contiguous, nil, shape...)
		}
		both, square := gputest.Output[float32](c, gputest.Contiguous, ones(8), 2, 4), in(2, 2)
		first, d := both.Slice(1, 0, 2), both.Slice(1, 2, 4)
		for _, e := range []struct {
			second member
			kind   error
			text   string
		}{
			{member{D: d, A: in(2, 3), B: square}, handle.ErrShape, "problems[1].A is 2x3, problems[1].B is 2x2"},
			{member{D: d, A: square, B: square, C: in(1, 2)}, handle.ErrShape, "problems[1].D is 2x2, problems[1].C is 1x2"},
			{member{D: d, A: in(1, 2, 2), B: square}, handle.ErrShape, "problems[1].A is 1x2x2, and must have 2 axes"},
			{member{D: d, A: square}, handle.ErrArgument, "problems[1].B: the tensor is nil"},
			{member{D: d, A: square, B: square, C: d.T()}, handle.ErrArgument, "problems[1].D overlaps problems[1].C"},
			{member{D: d, A: square, B: square, C: first}, handle.ErrArgument, "problems[0].D overlaps problems[1].C"},
			{member{D: d, A: first, B: square}, handle.ErrArgument, "problems[0].D overlaps problems[1].A"},
			{member{D: both.Slice(1, 1, 3), A: square, B: square}, handle.ErrArgument, "problems[0].D overlaps problems[1].D"},
			{member{D: d.Slice(0, 0, 1).Broadcast(2, 2), A: square, B: square}, handle.ErrArgument, "problems[1].D overlaps itself"},
		} {
			err := blas.GroupedGemm(c.H, []member{{D: first, A: square, B: square, Alpha: 1}, e.second})
			if want := "blas.GroupedGemm: " + e.text + ": " + e.kind.Error(); !errors.Is(err, e.kind) || err.Error() != want {
				c.Errorf("got %v, want %s", err, want)
			}
		}
		gputest.Equal(c, both, ones(8))
	})
}
