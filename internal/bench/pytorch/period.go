package pytorch

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

// period keeps gigabytes out of the pipes to a peer. Each operand repeats a series
// of so many random numbers, and a result is compared after folding: the elements
// that are a period apart are summed. It is prime, so that rows do not repeat.
const period = 2_097_143

// shift is how much further into the series each operand starts than the one before.
const shift = 300_007

var series = sync.OnceValue(func() []float32 {
	random, values := rand.New(rand.NewPCG(1, 3)), make([]float32, period)
	for i := range values {
		values[i] = 2*random.Float32() - 1
	}
	return values
})

// values returns a period of operand i.
func values(i int) []float32 {
	start := i * shift % period
	return slices.Concat(series()[start:], series()[:start])
}

// periods cuts a contiguous tensor into rows of a period, and what is left.
func periods[T dense.Elem](t *dense.Tensor[T]) (whole, rest *dense.Tensor[T]) {
	flat, n := t.Reshape(t.Len()), t.Len()/period
	return flat.Slice(0, 0, n*period).Reshape(n, period), flat.Slice(0, n*period, t.Len())
}

// Operand returns input i of a problem, for as long as c lasts. Its elements are between
// −1 and 1. The gradient of the result counts as one more input.
func Operand[T dense.Float](c *measure.Case, i int, shape []int) *dense.Tensor[T] {
	t := measure.Zeros[T](c, shape...)
	once, err := dense.FromSlice(c.H, values(i), period)
	whole, rest := periods(t)
	c.Check(cmp.Or(err, dense.Convert(c.H, whole, once), dense.Convert(c.H, rest, once.Slice(0, 0, rest.Len())), once.Close()))
	return t
}

// Blank returns room for a result. It holds NaN, so that an element which is not written shows.
func Blank[T dense.Float](c *measure.Case, shape []int) *dense.Tensor[T] {
	t := measure.Zeros[T](c, shape...)
	c.Check(dense.Fill(c.H, t, math.NaN()))
	return t
}

// foldedLen returns the length of a result with that shape, once it is folded.
func foldedLen(shape []int) int { return min(layout.RowMajor(shape...).Len(), period) }

// compareFolded checks a result of ours against the peer's, which is folded.
func compareFolded[T dense.Float](c *measure.Case, t *dense.Tensor[T], folded []float32) (err error) {
	// A wrong row is a smaller share of a sum, so bfloat16 gets less room than usual.
	tolerance := 1e-3
	if num.TypeOf[T]() == num.BFloat16 {
		tolerance = 0.02
	}
	wide, wideErr := dense.Zeros[float32](c.H, t.Shape()...)
	got, gotErr := dense.Zeros[float32](c.H, period)
	want, wantErr := dense.FromSlice(c.H, folded, len(folded))
	defer func() { err = errors.Join(err, wide.Close(), got.Close(), want.Close()) }()
	whole, rest := periods(wide)
	head := got.Slice(0, 0, rest.Len())
	return cmp.Or(wideErr, gotErr, wantErr,
		dense.Convert(c.H, wide, t), dense.Sum(c.H, got, whole, 0), dense.Add(c.H, head, head, rest),
		measure.CompareWithin(c.H, got.Slice(0, 0, len(folded)), want, tolerance))
}
