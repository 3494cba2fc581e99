package dense_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
)

// runElems is [gputest.RunFloats] with int32 too.
func runElems(t *testing.T, f32, f64, f16, bf16, i32 func(c *gputest.Case)) {
	gputest.RunFloats(t, f32, f64, f16, bf16)
	t.Run("i32", func(t *testing.T) { gputest.Run(t, i32) })
}

// whole returns n random integers from lo up to, but not including, hi.
func whole(c *gputest.Case, n, lo, hi int) []float64 {
	values := c.Random(n)
	for i, v := range values {
		values[i] = float64(lo + int((v+1)/2*float64(hi-lo)))
	}
	return values
}

// owned has the case close a tensor that a call made, unless that failed.
func owned[T dense.Elem](c *gputest.Case, t *dense.Tensor[T], err error) *dense.Tensor[T] {
	c.Helper()
	c.Must(err)
	c.Cleanup(func() { c.Must(t.Close()) })
	return t
}

func size(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

func count(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(i)
	}
	return values
}

// project returns the row-major position in small of an element of shape, to
// which small broadcasts.
func project(flat int, shape, small []int) int {
	at, stride := 0, 1
	for back := 1; back <= len(small); back++ {
		n, m := shape[len(shape)-back], small[len(small)-back]
		at += flat % n % m * stride
		flat, stride = flat/n, stride*m
	}
	return at
}

// stretch returns the values of x, broadcast to shape on the host.
func stretch[T dense.Elem](c *gputest.Case, x *dense.Tensor[T], shape []int) []float64 {
	values, small, out := gputest.Values(c, x), x.Shape(), make([]float64, size(shape))
	for i := range out {
		out[i] = values[project(i, shape, small)]
	}
	return out
}

func wantError(t testing.TB, err, kind error, text string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %q with %q", err, kind, text)
	}
}
