package sparsetest

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
)

// Count returns the number of elements of a shape.
func Count(shape ...int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}

// Shape returns the axes of items followed by inner.
func Shape(items []int, inner ...int) []int { return slices.Concat(items, inner) }

// Coarse returns n random eighths. Their sums and products are exact in float32,
// so every type agrees with the oracle on which is largest, and many tie.
func Coarse(c *gputest.Case, n int) []float64 {
	values := c.Random(n)
	for i, v := range values {
		values[i] = math.Round(8*v) / 8
	}
	return values
}

// Repeated returns the values of t, all of whose axes but the last inner are
// broadcast to items. For a nil t it returns nil.
func Repeated[T dense.Elem](c *gputest.Case, t *dense.Tensor[T], items []int, inner int) []float64 {
	c.Helper()
	if t == nil {
		return nil
	}
	values, own := gputest.Values(c, t), t.Shape()[:len(t.Shape())-inner]
	size := Count(t.Shape()[len(own):]...)
	out := make([]float64, 0, Count(items...)*size)
	for item := range Count(items...) {
		start, step := 0, size
		for axis := 1; axis <= len(own); axis++ {
			length := items[len(items)-axis]
			start += item % length % own[len(own)-axis] * step
			item, step = item/length, step*own[len(own)-axis]
		}
		out = append(out, values[start:][:size]...)
	}
	return out
}

// Sums is a result that an oracle adds terms to.
type Sums struct{ gputest.Want }

// NewSums returns n zeros, each of which will get at most the given terms.
func NewSums(n, terms int) Sums {
	return Sums{gputest.Want{Values: make([]float64, n), Magnitudes: make([]float64, n), Terms: terms}}
}

// Add adds a term to element i.
func (s Sums) Add(i int, term float64) {
	s.Values[i] += term
	s.Magnitudes[i] += math.Abs(term)
}

// Beats tells whether v takes a maximum over from an earlier best. NaN is largest.
func Beats(v, best float64) bool { return !math.IsNaN(best) && (math.IsNaN(v) || v > best) }
