package gputest

import (
	"math"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Want is an exact result, with what decides how closely it can be computed.
type Want struct {
	// Values are the result, in row-major order.
	Values []float64
	// Magnitudes are, for each value, the sum of the absolute values of its
	// terms. Nil stands for the absolute values of Values.
	Magnitudes []float64
	// Terms is the length of the longest sum.
	Terms int
	// Slack is, for each value, a further error that a result of several steps
	// inherits from the earlier ones. Nil stands for none.
	Slack []float64
}

// Expect fails the test unless got is as near to want as rounding allows. That
// is one rounding to T, and (4 + 2·√Terms) roundings of the magnitude in the
// type that T accumulates in, and the slack. A NaN or an infinity must be matched
// exactly.
func Expect[T dense.Float](c *Case, got *dense.Tensor[T], want Want) {
	c.Helper()
	if want.Magnitudes == nil {
		want.Magnitudes = want.Values
	}
	if len(want.Magnitudes) != len(want.Values) {
		c.Fatalf("want has %d values and %d magnitudes", len(want.Values), len(want.Magnitudes))
	}
	if want.Slack == nil {
		want.Slack = make([]float64, len(want.Values))
	}
	if len(want.Slack) != len(want.Values) {
		c.Fatalf("want has %d values and slack for %d", len(want.Values), len(want.Slack))
	}
	stored := num.TypeOf[T]()
	summing := sumError(stored, want.Terms)
	compare(c, got, want.Values, func(i int) float64 {
		return roundoff[stored]*(math.Abs(want.Values[i])+want.Slack[i]) + summing*math.Abs(want.Magnitudes[i]) + underflow[stored] + want.Slack[i]
	})
}

// sumError is the error allowed to a sum of terms of type t, relative to its magnitude.
func sumError(t num.Type, terms int) float64 {
	return (4 + 2*math.Sqrt(float64(terms))) * roundoff[t.Compute()]
}

// Equal fails the test unless got holds exactly want, rounded to T. Any NaN
// equals any other, and 0 equals −0.
func Equal[T dense.Elem](c *Case, got *dense.Tensor[T], want []float64) {
	c.Helper()
	compare(c, got, want, func(int) float64 { return 0 })
}

// For each float type, roundoff is the largest relative error of a rounding,
// and underflow the absolute error allowed near zero.
var (
	roundoff  = [...]float64{num.Float32: 0x1p-24, num.Float64: 0x1p-53, num.Float16: 0x1p-11, num.BFloat16: 0x1p-8}
	underflow = [...]float64{num.Float32: 0x1p-126, num.Float64: 0x1p-1022, num.Float16: 0x1p-24, num.BFloat16: 0x1p-126}
)

func compare[T dense.Elem](c *Case, t *dense.Tensor[T], want []float64, tolerance func(i int) float64) {
	c.Helper()
	got := Values(c, t)
	if len(got) != len(want) {
		c.Fatalf("got %d values, want %d", len(got), len(want))
	}
	wrong, first := 0, 0
	for i, rounded := range widen(Round[T](want)) {
		same := got[i] == rounded || math.IsNaN(got[i]) && math.IsNaN(rounded)
		near := !math.IsInf(tolerance(i), 0) && math.Abs(got[i]-want[i]) < tolerance(i)
		if !same && !near {
			if wrong++; wrong == 1 {
				first = i
			}
		}
	}
	if wrong > 0 {
		c.Errorf("element %v is %v, want %v ± %.2g (%d of %d are wrong)",
			index(t.Shape(), first), got[first], want[first], tolerance(first), wrong, len(want))
	}
}
