package kernel_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/kernel"
)

type tensor = *dense.Tensor[float32]

var (
	onCPU, onGPU = handle.Options{Device: handle.CPU}, handle.Options{Device: handle.CUDA}

	module    = kernel.NewModule(ptx)
	axpb      = module.Kernel("axpb", axpbOnCPU)
	increment = module.Kernel("increment", func(y []float32, step int64) {
		for i := 0; i < len(y); i += int(step) {
			y[i]++
		}
	})
)

func oneBlock(threads ...int) kernel.Config { return kernel.Config{Grid: []int{1}, Block: threads} }

func in(c *gputest.Case, values ...float64) tensor {
	return gputest.Input[float32](c, gputest.Contiguous, values, len(values))
}

func out(c *gputest.Case, values ...float64) tensor {
	return gputest.Output[float32](c, gputest.Contiguous, values, len(values))
}

func wantError(t testing.TB, err, kind error, text string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %q and %q", err, text, kind)
	}
}

func TestPointersScalarsAndNull(t *testing.T) {
	for _, debug := range []bool{false, true} {
		gputest.RunWith(t, handle.Options{Debug: debug}, func(c *gputest.Case) {
			y, b := out(c, 0, 0, 0), in(c, 10, 20, 30)
			x := gputest.Input[float32](c, gputest.Misaligned, []float64{1, 2, 3}, 3)
			for _, test := range []struct {
				y, b any
				want []float64
			}{
				{kernel.Out(y), kernel.In(b), []float64{12, 24, 36}},
				{kernel.Out(y), nil, []float64{2, 4, 6}},
				{kernel.InOut(y), kernel.In(y), []float64{4, 8, 12}},
			} {
				c.CallAndReplay(func(h *handle.Handle) error {
					return axpb.Launch(h, kernel.Config{Grid: []int{2}, Block: []int{2}}, test.y, float32(2), kernel.In(x), test.b, int32(3))
				})
				gputest.Equal(c, y, test.want)
			}
		})
	}
}

func TestViews(t *testing.T) {
	gputest.RunFloats(t, testViews[float32], testViews[float64], testViews[half.Float16], testViews[half.BFloat16])
	gputest.Run(t, testViews[int32])
}

func testViews[T dense.Elem](c *gputest.Case) {
	twice := module.Kernel("twice_"+num.TypeOf[T]().String(), func(y, x kernel.View[T]) {
		for i := range x.Shape[0] {
			for j := range x.Shape[1] {
				y.Data[i*y.Stride[0]+j*y.Stride[1]] = num.Round[T](2 * num.Widen(x.Data[i*x.Stride[0]+j*x.Stride[1]]))
			}
		}
	})
	expect := func(layout gputest.Layout, x *dense.Tensor[T], want ...float64) {
		y := gputest.Output[T](c, layout, nil, 2, 3)
		c.CallAndReplay(func(h *handle.Handle) error {
			return twice.Launch(h, oneBlock(3, 2), kernel.Out(y).View(), kernel.In(x).View())
		})
		gputest.Equal(c, y, want)
	}
	for _, layout := range gputest.Layouts() {
		expect(layout, gputest.Input[T](c, layout, []float64{1, 2, 3, 4, 5, 6}, 2, 3), 2, 4, 6, 8, 10, 12)
		expect(layout, gputest.Input[T](c, layout, []float64{1, 2, 3}, 3).Broadcast(2, 3), 2, 4, 6, 2, 4, 6)
	}
}

func TestStridesInOtherArguments(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		y := gputest.Output[float32](c, gputest.Stepped, []float64{1, 2, 3}, 3)
		wantError(c, increment.Launch(c.H, oneBlock(3), kernel.InOut(y), int64(2)), handle.ErrArgument,
			"kernel increment: argument 1 has the shape [3] and the strides [2], which the kernel is not told")
		c.CallAndReplay(func(h *handle.Handle) error {
			return increment.Launch(h, oneBlock(3), kernel.InOut(y).Strided(), int64(2))
		})
		gputest.Equal(c, y, []float64{2, 3, 4})
	})
}

func TestStructsAndSmallScalars(t *testing.T) {
	type mixed struct {
		a int8
		b float64
		c [3]int16
		d float32
	}
	values := module.Kernel("values", func(y []float64, p bool, m mixed, q uint8, r half.Float16, s uint64) {
		copy(y, []float64{0, float64(m.a), m.b, float64(m.c[0]), float64(m.c[2]), float64(m.d), float64(q), num.Widen(r), float64(s)})
		if p {
			y[0] = 1
		}
	})
	gputest.Run(t, func(c *gputest.Case) {
		y := gputest.Output[float64](c, gputest.Contiguous, nil, 9)
		c.CallAndReplay(func(h *handle.Handle) error {
			config := oneBlock(1)
			args := []any{kernel.Out(y), true, mixed{-2, 0.1, [3]int16{3, 4, -5}, 6.5}, uint8(200), num.Round[half.Float16](1.5), uint64(1 << 40)}
			defer clear(args) // A recording has its own copies.
			defer clear(config.Grid)
			return values.Launch(h, config, args...)
		})
		gputest.Equal(c, y, []float64{1, -2, 0.1, 3, -5, 6.5, 200, 1.5, 1 << 40})
	})
}

func TestAnEmptyGridRunsNothing(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		y := out(c, 1)
		for _, grid := range [][]int{{0}, {1, 0}, {1, 1, 0}} {
			c.Must(increment.Launch(c.H, kernel.Config{Grid: grid, Block: []int{1}}, kernel.InOut(y), int64(1)))
		}
		gputest.Equal(c, y, []float64{1})
	})
}

func TestThreeDimensionsAndNoArguments(t *testing.T) {
	gputest.RunWith(t, onGPU, func(c *gputest.Case) {
		y := gputest.Output[int32](c, gputest.Contiguous, nil, 6)
		c.CallAndReplay(func(h *handle.Handle) error {
			return errors.Join(module.Kernel("nothing", nil).Launch(h, oneBlock(1024)),
				module.Kernel("dimensions", nil).Launch(h, kernel.Config{Grid: []int{2, 3, 65535}, Block: []int{4, 1, 64}}, kernel.Out(y)))
		})
		gputest.Equal(c, y, []float64{2, 3, 65535, 4, 1, 64})
	})
}

func TestABlockCanHaveAllTheSharedMemory(t *testing.T) {
	gputest.RunWith(t, onGPU, func(c *gputest.Case) {
		config := oneBlock(128)
		config.Shared = must(cuda.Open(0)).Shared
		values, want := make([]float64, config.Shared/4), make([]float64, config.Shared/4)
		for i := range values {
			values[i], want[len(want)-1-i] = float64(i), float64(i)
		}
		y := out(c, values...)
		reverse := func(h *handle.Handle) error {
			return module.Kernel("reverse", nil).Launch(h, config, kernel.InOut(y), int32(y.Len()))
		}
		c.CallAndReplay(reverse)
		gputest.Equal(c, y, want)
		config.Shared++
		wantError(c, reverse(c.H), handle.ErrArgument, "the kernel can have")
	})
}

func TestBadConfigs(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		one := []int{1}
		for text, config := range map[string]kernel.Config{
			"Grid is [], and needs 1 to 3 sizes":     {Block: one},
			"Block is [1 1 1 1], and needs 1 to 3":   {Grid: one, Block: []int{1, 1, 1, 1}},
			"Grid is [-1], and its x must be from 0": {Grid: []int{-1}, Block: one},
			"its x must be from 0 to 2147483647":     {Grid: []int{1 << 31}, Block: one},
			"its y must be from 0 to 65535":          {Grid: []int{1, 65536}, Block: one},
			"Block is [0], and its x must be from 1": {Grid: one, Block: []int{0}},
			"its z must be from 1 to 64":             {Grid: one, Block: []int{1, 1, 65}},
			"1056 threads, and the limit is 1024":    {Grid: one, Block: []int{32, 33}},
			"Shared is -1":                           {Grid: one, Block: one, Shared: -1},
		} {
			wantError(c, module.Kernel("nothing", func() {}).Launch(c.H, config), handle.ErrArgument, text)
		}
	})
}

func TestBadArguments(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		y, x, a, n := out(c, 1, 2), kernel.In(in(c, 3, 4)), float32(1), int32(2)
		dst, ints := kernel.Out(y), gputest.Input[int32](c, gputest.Contiguous, nil, 2)
		for text, args := range map[string][]any{
			"4 arguments are given, and the twin takes 5":         {dst, a, x, nil},
			"argument 5 has the type int: use int32":              {dst, a, x, nil, 2},
			"argument 2 is float64, and the twin takes float32":   {dst, 1.0, x, nil, n},
			"argument 2 is int32, and the twin takes float32":     {dst, n, x, nil, n},
			"argument 2 is nil, and the twin takes float32":       {dst, nil, x, nil, n},
			"argument 3 is []int32, and the twin takes []float32": {dst, a, kernel.In(ints), nil, n},
			"argument 3 is kernel.View[float32], and the twin":    {dst, a, x.View(), nil, n},
			"argument 1 has the type *dense.Tensor[float32], and": {y, a, x, nil, n},
			"argument 3 has the type []float32, and":              {dst, a, []float32{1, 2}, nil, n},
			"an element of the field P of argument 2 has":         {dst, struct{ P [1]*float32 }{}, x, nil, n},
			"argument 3 is an Operand that was not made by":       {dst, a, kernel.Operand{}, nil, n},
			"argument 1 overlaps argument 3":                      {dst, a, kernel.In(y), nil, n},
			"argument 1 overlaps argument 4":                      {kernel.InOut(y), a, x, kernel.InOut(y), n},
		} {
			wantError(c, axpb.Launch(c.H, oneBlock(2), args...), handle.ErrArgument, text)
		}
		for _, twin := range []any{7, func() error { return nil }, func(...int32) {}, (func())(nil)} {
			wantError(c, module.Kernel("nothing", twin).Launch(c.H, oneBlock(1)), handle.ErrArgument, "must be a function with fixed parameters and no result")
		}
		gputest.Equal(c, y, []float64{1, 2})
	})
}

func TestWhatOnlyTheDriverKnows(t *testing.T) {
	gputest.RunWith(t, onGPU, func(c *gputest.Case) {
		y := kernel.InOut(out(c, 1, 2))
		refuses := func(text, name string, threads int, args ...any) {
			c.Helper()
			wantError(c, module.Kernel(name, nil).Launch(c.H, oneBlock(threads), args...), handle.ErrArgument, text)
		}
		refuses("kernel mangled: the module has no such kernel, but has [_Z7mangledi axpb count", "mangled", 1, int32(1))
		refuses("1 arguments are given, and the kernel takes 2", "reverse", 1, y)
		refuses("1 arguments are given, and the kernel takes 0", "nothing", 1, y)
		refuses("argument 2 has 8 bytes, and the kernel takes 4", "reverse", 1, y, int64(2))
		refuses("argument 1 has 24 bytes, and the kernel takes 40", "twice_f32", 1, y.View(), nil)
		refuses("Block has 129 threads, and the kernel's registers and launch bounds allow 128", "reverse", 129, y, int32(2))
	})
}

func TestFrozenValuesCannotBeWritten(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		a := must(csr.Upload(c.H, must(hostcsr.FromCOO(1, 1, []int{0}, []int{0}, []float32{5}))))
		defer a.Close()
		change := func(h *handle.Handle) error {
			return increment.Launch(h, oneBlock(1), kernel.InOut(a.Values()), int64(1))
		}
		recording := must(c.H.Capture(change))
		defer recording.Close()
		c.Must(a.Freeze(c.H))
		wantError(c, change(c.H), handle.ErrArgument, "argument 1 is a frozen part")
		wantError(c, recording.Replay(), handle.ErrArgument, "argument 1 is a frozen part")
		y := out(c, 0)
		c.Must(axpb.Launch(c.H, oneBlock(1), kernel.Out(y), float32(2), kernel.In(a.Values()), nil, int32(1)))
		gputest.Equal(c, y, []float64{10})
	})
}

// backwardAfter runs a pass of x², with a step between its two halves.
func backwardAfter(c *gputest.Case, step func(x tensor)) error {
	t := autograd.NewTape(c.H, autograd.Options{})
	defer t.Close()
	x := out(c, 2)
	v := autograd.Watch(t, x, out(c, 0))
	loss := autograd.Sum(t, autograd.Mul(t, v, v))
	step(x)
	return t.Backward(loss)
}

func TestAWriteBeforeBackwardIsNoticed(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		copyTo := func(y, x tensor) {
			c.Must(axpb.Launch(c.H, oneBlock(1), kernel.Out(y), float32(1), kernel.In(x), nil, int32(1)))
		}
		c.Must(backwardAfter(c, func(x tensor) { copyTo(out(c, 0), x) }))
		wantError(c, backwardAfter(c, func(x tensor) { copyTo(x, in(c, 5)) }), handle.ErrArgument, "has been written since")
	})
}
