package dense_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

type operation[T dense.Float] struct {
	name  string
	call  func(h *handle.Handle, dst, a, b *dense.Tensor[T]) error
	value func(a, b float64) float64
	exact bool // it is rounded once
}

func formulas[T dense.Float]() []operation[T] {
	type tensor = *dense.Tensor[T]
	unary := func(name string, call func(h *handle.Handle, dst, x tensor) error, value func(float64) float64, exact bool) operation[T] {
		return operation[T]{name, func(h *handle.Handle, dst, a, _ tensor) error { return call(h, dst, a) },
			func(a, _ float64) float64 { return value(a) }, exact}
	}
	return []operation[T]{
		{"Sub", dense.Sub[T], func(a, b float64) float64 { return a - b }, true},
		{"Add", dense.Add[T], func(a, b float64) float64 { return a + b }, true},
		{"Mul", dense.Mul[T], func(a, b float64) float64 { return a * b }, true},
		{"Div", dense.Div[T], func(a, b float64) float64 { return a / b }, true},
		{"Fill", func(h *handle.Handle, dst, _, _ tensor) error { return dense.Fill(h, dst, 0.3) },
			func(_, _ float64) float64 { return 0.3 }, true},
		{"Copy", func(h *handle.Handle, dst, _, b tensor) error { return dense.Copy(h, dst, b) },
			func(_, b float64) float64 { return b }, true},
		{"ReLU", func(h *handle.Handle, dst, a, _ tensor) error { return dense.ReLU(h, dst, a) },
			func(a, _ float64) float64 { return max(a, 0) }, true},
		{"Scale", func(h *handle.Handle, dst, a, _ tensor) error { return dense.Scale(h, dst, -0.7, a) },
			func(a, _ float64) float64 { return -0.7 * a }, false},
		{"AddScaled", func(h *handle.Handle, dst, a, b tensor) error { return dense.AddScaled(h, dst, 0.3, a, -0.6, b) },
			func(a, b float64) float64 { return 0.3*a - 0.6*b }, false},
		unary("Abs", dense.Abs[T], math.Abs, true),
		unary("Sqrt", dense.Sqrt[T], math.Sqrt, true),
		unary("Exp", dense.Exp[T], math.Exp, false),
		unary("Log", dense.Log[T], math.Log, false),
		unary("Sin", dense.Sin[T], math.Sin, false),
		unary("Cos", dense.Cos[T], math.Cos, false),
		unary("Clamp", func(h *handle.Handle, dst, x tensor) error { return dense.Clamp(h, dst, x, -0.3, 0.6) },
			func(x float64) float64 { return min(max(x, -0.3), 0.6) }, true),
	}
}

func (f operation[T]) check(c *gputest.Case, dst, a, b *dense.Tensor[T]) {
	c.Helper()
	want, right := stretch(c, a, dst.Shape()), stretch(c, b, dst.Shape())
	for i := range want {
		want[i] = f.value(want[i], right[i])
	}
	c.Call(func(h *handle.Handle) error { return f.call(h, dst, a, b) })
	if f.exact {
		gputest.Equal(c, dst, want)
	} else {
		magnitudes := make([]float64, len(want))
		for i, v := range want {
			magnitudes[i] = max(math.Abs(v), 1)
		}
		gputest.Expect(c, dst, gputest.Want{Values: want, Magnitudes: magnitudes})
	}
}

func TestFormulas(t *testing.T) {
	gputest.RunFloats(t, testFormulas[float32], testFormulas[float64], testFormulas[half.Float16], testFormulas[half.BFloat16])
}

func testFormulas[T dense.Float](c *gputest.Case) {
	for _, f := range formulas[T]() {
		for _, layout := range []gputest.Layout{gputest.Contiguous, gputest.OddPitch} {
			c.Run(fmt.Sprint(f.name, "/", layout), func(c *gputest.Case) {
				special := append([]float64{math.NaN(), math.Inf(1), math.Inf(-1), 0}, c.Random(70*72-4)...)
				f.check(c, gputest.Output[T](c, layout, nil, 70, 72),
					gputest.Input[T](c, layout, special, 70, 72), gputest.Input[T](c, layout, nil, 70, 72))
			})
		}
	}
}

func TestLayoutsAndBroadcasts(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		c.Run("f32", testLayoutsAndBroadcasts[float32])
		c.Run("bf16", testLayoutsAndBroadcasts[half.BFloat16])
	})
}

func testLayoutsAndBroadcasts[T dense.Float](c *gputest.Case) {
	sub, layouts := formulas[T]()[0], gputest.Layouts()
	for i, shapes := range [][3][]int{
		{{}, {}, {}},
		{{0, 3}, {0, 3}, {3}},
		{{2, 0}, {1, 1}, {2, 0}},
		{{3, 5, 16}, {3, 5, 16}, {3, 5, 16}},
		{{3, 5, 16}, {3, 5, 16}, {16}},
		{{3, 5, 16}, {5, 1}, {3, 1, 16}},
		{{4, 16}, {}, {4, 16}},
		{{450, 41}, {450, 41}, {41}},
		{{2, 3, 2, 3, 2, 3, 2, 3}, {2, 1, 2, 1, 2, 1, 2, 1}, {3, 1, 3, 1, 3, 1, 3}},
	} {
		for j, layout := range layouts {
			c.Run(fmt.Sprint(shapes, layout), func(c *gputest.Case) {
				other := layouts[j*(i%3+1)%len(layouts)]
				sub.check(c, gputest.Output[T](c, layout, nil, shapes[0]...),
					gputest.Input[T](c, other, nil, shapes[1]...), gputest.Input[T](c, layout, nil, shapes[2]...))
			})
		}
	}
}

func TestInPlace(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, f := range formulas[half.Float16]() {
			c.Run(f.name, func(c *gputest.Case) {
				x := gputest.Output[half.Float16](c, gputest.Transposed, c.Random(40*33), 40, 33)
				f.check(c, x, x, gputest.Input[half.Float16](c, gputest.Contiguous, nil, 33))
			})
		}
	})
}

func TestALongOddRow(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const n = 1<<20 + 3
		formulas[float32]()[0].check(c, gputest.Output[float32](c, gputest.Contiguous, nil, n),
			gputest.Input[float32](c, gputest.Contiguous, nil, n), gputest.Input[float32](c, gputest.Contiguous, nil))
	})
}

func TestAZeroScalarHidesItsOperand(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		nan := gputest.Input[float32](c, gputest.Contiguous, []float64{math.NaN()})
		x := gputest.Input[float32](c, gputest.Contiguous, []float64{3})
		y := gputest.Output[float32](c, gputest.Contiguous, nil, 4)
		c.Must(dense.Scale(c.H, y.Index(0, 0), 0, nan))
		c.Must(dense.AddScaled(c.H, y.Index(0, 1), 0, nan, 2, x))
		c.Must(dense.AddScaled(c.H, y.Index(0, 2), 1, x, 0, nan))
		c.Must(dense.AddScaled(c.H, y.Index(0, 3), 0, nan, 0, nan))
		gputest.Equal(c, y, []float64{0, 6, 3, 0})
	})
}

func TestRefusedCallsChangeNothing(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x := gputest.Input[float32](c, gputest.Contiguous, nil, 4, 4)
		y := gputest.Input[float32](c, gputest.Contiguous, nil, 4, 4)
		c.Call(func(h *handle.Handle) error {
			wantError(c, dense.Add(h, y, x, x.Slice(1, 0, 3)), handle.ErrShape, "dense.Add: b is 4x3, which does not broadcast to dst, 4x4")
			wantError(c, dense.Copy(h, y.Index(0, 0), x), handle.ErrShape, "src is 4x4")
			wantError(c, dense.Copy(h, y, y.T()), handle.ErrArgument, "dst overlaps src")
			wantError(c, dense.Mul(h, y, y, y.Index(0, 1)), handle.ErrArgument, "dst overlaps b")
			wantError(c, dense.Fill(h, y.Broadcast(2, 4, 4), 1), handle.ErrArgument, "dst overlaps itself")
			wantError(c, dense.Scale(h, y, 0, nil), handle.ErrArgument, "x: the tensor is nil")
			wantError(c, dense.ReLU(h, y, x.Index(2, 0)), handle.ErrShape, "dense.ReLU: x: Tensor.Index: 4x4 has no axis 2")
			wantError(c, dense.ReLU(h, new(dense.Tensor[float32]), x), handle.ErrArgument, "dst")
			wantError(c, dense.ReLU(nil, y, x), handle.ErrArgument, "the handle is nil")
			_, err := dense.Clone(h, x.Step(0, 0))
			wantError(c, err, handle.ErrArgument, "dense.Clone: src")
			return nil
		})
	})
}

func TestInterleavedViewsDoNotOverlap(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x := gputest.Output[int32](c, gputest.Contiguous, count(8), 2, 4)
		c.Call(func(h *handle.Handle) error { return dense.Copy(h, x.Slice(1, 0, 2), x.Slice(1, 2, 4)) })
		gputest.Equal(c, x, []float64{2, 3, 2, 3, 6, 7, 6, 7})
	})
}
