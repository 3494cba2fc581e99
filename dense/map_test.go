package dense_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/layout"
)

// The tests of package formula cover the language.

var affine = formula.MustParse(`func(x, w) { return x*w + 1 }`)

func TestMapAndMapSumBroadcast(t *testing.T) {
	gputest.RunFloats(t, testMapSum[float32], testMapSum[float64], testMapSum[half.Float16], testMapSum[half.BFloat16])
}

func testMapSum[T dense.Float](c *gputest.Case) {
	type shape = []int
	layouts := gputest.Layouts()
	for i, s := range []struct{ dst, x, w shape }{
		{nil, nil, nil},
		{nil, shape{1001}, nil},
		{nil, shape{40, 200}, shape{40, 200}},
		{nil, shape{70, 24}, shape{24}},
		{shape{1}, shape{9, 7}, shape{9, 1}},
		{shape{24}, shape{700, 24}, shape{700, 1}},
		{shape{1, 1031}, shape{37, 1031}, shape{1031}},
		{shape{3}, shape{9000, 3}, nil},
		{shape{300, 1}, shape{300, 8}, shape{8}},
		{shape{5, 1}, shape{5, 1544}, shape{5, 1}},
		{shape{50, 1}, shape{50, 41}, shape{50, 41}},
		{shape{6, 1}, shape{6, 1}, shape{16}},
		{shape{4, 8}, shape{30, 4, 8}, shape{4, 8}},
		{shape{4, 1}, shape{5, 4, 8}, shape{5, 1, 8}},
		{shape{2, 3, 8}, shape{3, 1}, shape{8}},
		{shape{47}, shape{22_403, 47}, shape{47}},
		{shape{1}, shape{150_001, 7}, shape{150_001, 1}},
		{shape{3}, shape{0, 3}, nil},
		{shape{0}, shape{3, 0}, nil},
	} {
		for _, form := range []gputest.Layout{gputest.Contiguous, layouts[1+i%(len(layouts)-1)]} {
			c.Run(fmt.Sprint(s, form), func(c *gputest.Case) {
				// With small integers every term and sum is exact, until the last rounding.
				x := gputest.Input[T](c, form, whole(c, size(s.x), -4, 5), s.x...)
				w := gputest.Input[T](c, gputest.Contiguous, whole(c, size(s.w), -2, 3), s.w...)
				all := layout.Common(s.dst, s.x, s.w)
				terms, ws, sums := stretch(c, x, all), stretch(c, w, all), make([]float64, size(s.dst))
				for at := range terms {
					terms[at] = terms[at]*ws[at] + 1
					sums[project(at, all, s.dst)] += terms[at]
				}
				y, total := gputest.Output[T](c, form, nil, all...), gputest.Output[T](c, form, nil, s.dst...)
				c.CallAndReplay(func(h *handle.Handle) error { return dense.Map(h, y, affine, x, w) })
				c.CallAndReplay(func(h *handle.Handle) error { return dense.MapSum(h, total, affine, x, w) })
				gputest.Equal(c, y, terms)
				gputest.Equal(c, total, sums)
			})
		}
	}
}

func TestMapSumRoundsOnlyItsSums(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		product := formula.MustParse(`func(x, w) { return x*w }`)
		for _, form := range gputest.Layouts() {
			for _, test := range []struct{ x, w, sums []float64 }{
				{[]float64{512, -511, 3, 1}, []float64{256, 256, 1, 1}, []float64{256, 4}}, // Two terms are beyond float16.
				{[]float64{0x1p-13, 0x1p-13, 3, 1}, []float64{0x1p-12, 0x1p-12, 1, 1}, []float64{0x1p-24, 4}},
			} {
				x, w := gputest.Input[half.Float16](c, form, test.x, 2, 2), gputest.Input[half.Float16](c, gputest.Contiguous, test.w, 2, 2)
				sums := gputest.Output[half.Float16](c, form, nil, 2, 1)
				c.CallAndReplay(func(h *handle.Handle) error { return dense.MapSum(h, sums, product, x, w) })
				gputest.Equal(c, sums, test.sums)
			}
		}
	})
}

func TestMapSumOfShortRowsKeepsItsDigits(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const rows, term = 20_000, 1.1
		x, w := gputest.Input[float32](c, gputest.Contiguous, make([]float64, 2*rows), rows, 2), gputest.Input[float32](c, gputest.Contiguous, []float64{term, term}, 2)
		sums := gputest.Output[float32](c, gputest.Contiguous, nil, 2)
		c.Must(dense.MapSum(c.H, sums, formula.MustParse(`func(x, w) { return x + w }`), x, w))
		if got := gputest.Values(c, sums)[0]; !(math.Abs(got/(rows*term)-1) < 2e-6) {
			c.Errorf("the sum is %v, want %v", got, rows*term)
		}
	})
}

func TestMapWithoutOperandsAndInPlace(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x := gputest.Output[float64](c, gputest.Transposed, nil, 2, 2)
		c.Must(dense.Map(c.H, x, formula.MustParse(`func() { return pi }`)))
		c.Must(dense.Map(c.H, x, formula.MustParse(`func(a, b, c) { return a + c }`), x, x, x))
		gputest.Equal(c, x, []float64{2 * math.Pi, 2 * math.Pi, 2 * math.Pi, 2 * math.Pi})
	})
}

func TestMapRefusals(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		y, x := gputest.Output[float32](c, gputest.Contiguous, []float64{1, 2, 3, 4}, 2, 2), gputest.Input[float32](c, gputest.Contiguous, nil, 3)
		wantError(c, dense.Map(c.H, y, affine, y), handle.ErrArgument, "dense.Map: there are 1 operands for the 2 parameters [x w]")
		wantError(c, dense.Map(c.H, y, nil), handle.ErrArgument, "the formula is nil")
		wantError(c, dense.MapSum(c.H, y, &formula.Formula{}), handle.ErrArgument, "not made by Parse")
		wantError(c, dense.Map(c.H, y, affine, y, nil), handle.ErrArgument, "w")
		wantError(c, dense.Map(c.H, y, affine, y, x), handle.ErrShape, "w is 3, which does not broadcast")
		wantError(c, dense.Map(c.H, y, affine, y.T(), y), handle.ErrArgument, "dst overlaps x")
		wantError(c, dense.MapSum(c.H, y, affine, x, x), handle.ErrShape, "x is 3, which does not broadcast")
		wantError(c, dense.MapSum(c.H, y, affine, y, y), handle.ErrArgument, "dst overlaps x")
		gputest.Equal(c, y, []float64{1, 2, 3, 4})
	})
}
