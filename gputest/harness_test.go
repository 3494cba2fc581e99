package gputest_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/layout"
)

// witness is a test that keeps its failures to itself.
type witness struct {
	testing.TB
	report   string
	cleanups []func()
}

func (w *witness) Failed() bool                      { return w.report != "" }
func (w *witness) Cleanup(f func())                  { w.cleanups = append(w.cleanups, f) }
func (w *witness) Errorf(format string, args ...any) { w.report += fmt.Sprintf(format, args...) }
func (w *witness) Fatal(args ...any)                 { w.Fatalf("%s", fmt.Sprint(args...)) }

func (w *witness) Fatalf(format string, args ...any) {
	w.Errorf(format, args...)
	runtime.Goexit()
}

// catches checks that body fails with the given text, or if that is empty, passes.
func catches(c *gputest.Case, text string, body func(c *gputest.Case)) {
	c.Helper()
	w, done := &witness{TB: c.TB}, make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			for _, cleanup := range slices.Backward(w.cleanups) {
				cleanup()
			}
		}()
		body(c.Under(w))
	}()
	<-done
	if !strings.Contains(w.report, text) || text == "" && w.Failed() {
		c.Errorf("the harness reported %q, want %q", w.report, text)
	}
}

type tensor = *dense.Tensor[float32]

// stray returns the element at an offset from the start of t, inside it or not.
func stray(t tensor, offset int) tensor {
	a := core.Unwrap(t)
	return tensor(core.Wrap[float32](a.Borrow(layout.Layout{Offset: a.Offset + offset})))
}

func TestPlantedBugsAreCaught(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		type bug func(h *handle.Handle, y, x tensor) error
		// plant tests y = 2·x, 3×5 with a pitch of 8, followed by a bug.
		plant := func(text string, b bug) {
			c.Helper()
			catches(c, text, func(c *gputest.Case) {
				x, y := gputest.Input[float32](c, gputest.Padded, nil, 3, 5), gputest.Output[float32](c, gputest.Padded, nil, 3, 5)
				c.Call(func(h *handle.Handle) error { return errors.Join(dense.Scale(h, y, 2, x), b(h, y, x)) })
				gputest.Expect(c, y, gputest.Gemm(15, 1, 1, 1, gputest.Values(c, x), []float64{2}, 0, nil))
			})
		}
		plant("", func(*handle.Handle, tensor, tensor) error { return nil })
		plant("dense.Fill: dst", func(h *handle.Handle, _, _ tensor) error { return dense.Fill[float32](h, nil, 0) })
		plant("element [1 2] is", func(h *handle.Handle, y, _ tensor) error { return dense.Scale(h, stray(y, 10), 1.000002, stray(y, 10)) })
		plant("element [0 0] is NaN", func(h *handle.Handle, y, x tensor) error { return dense.Add(h, y, y, stray(x, 5)) })
		for _, offset := range []int{-1, 5, 21} {
			plant(fmt.Sprintf("changed the guard at offset %d of tensor 2 (output, 3x5, padded)", offset), func(h *handle.Handle, y, x tensor) error {
				return dense.Add(h, stray(y, offset), stray(y, offset), stray(x, 0))
			})
		}
		plant("changed element [2 0] of tensor 1 (input", func(h *handle.Handle, _, x tensor) error { return dense.Fill(h, stray(x, 16), 7) })
		runs := 0.0
		plant("the second run gave other bits in element [0 1]", func(h *handle.Handle, y, _ tensor) error {
			runs++
			return dense.Fill(h, stray(y, 1), 1+runs*0x1p-23)
		})
		var cache tensor
		keep := func(h *handle.Handle, _, _ tensor) (err error) {
			made, err := dense.Zeros[float32](h, 1)
			cache = made
			c.Cleanup(func() { c.Must(made.Close()) })
			return err
		}
		plant("the case leaks 512 bytes", func(h *handle.Handle, y, x tensor) error {
			if cache != nil {
				return nil
			}
			return keep(h, y, x)
		})
		plant("the second run leaks 512 bytes", keep)
	})
}

func TestAnUnwrittenOutputIsCaught(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		catches(c, "element [0] is NaN, want 0", func(c *gputest.Case) {
			gputest.Expect(c, gputest.Output[half.Float16](c, gputest.Stepped, nil, 1), gputest.Want{Values: []float64{0}})
		})
		catches(c, "want 0", func(c *gputest.Case) { gputest.Equal(c, gputest.Output[int32](c, gputest.Stepped, nil), []float64{0}) })
	})
}

func TestACallThatCannotBeCapturedIsCaught(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		catches(c, "cannot be captured", func(c *gputest.Case) { c.CallAndReplay((*handle.Handle).Sync) })
	})
}

func TestTolerancesFollowTheTypeAndTheSum(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		one, inf := []float64{1}, []float64{math.Inf(1)}
		near[float64](c, "is", 1+0x1p-40, gputest.Want{Values: one})
		near[float32](c, "", 1+0x1p-23, gputest.Want{Values: one})
		near[float32](c, "is", 1+0x1p-18, gputest.Want{Values: one})
		near[float32](c, "", 1+0x1p-18, gputest.Want{Values: one, Terms: 2000})
		near[float32](c, "", 1+0x1p-18, gputest.Want{Values: one, Magnitudes: []float64{50}})
		near[half.BFloat16](c, "", 1, gputest.Want{Values: []float64{1.003}})
		near[half.BFloat16](c, "is", 1+0x1p-7, gputest.Want{Values: one, Terms: 2000})
		near[half.Float16](c, "", inf[0], gputest.Want{Values: []float64{1e5}})
		near[float32](c, "is", 1e38, gputest.Want{Values: inf})
		near[float32](c, "is", inf[0], gputest.Want{Values: one, Magnitudes: inf})
		near[float32](c, "is", 1, gputest.Want{Values: []float64{math.NaN()}})
	})
}

func near[T dense.Float](c *gputest.Case, text string, got float64, want gputest.Want) {
	c.Helper()
	catches(c, text, func(c *gputest.Case) {
		gputest.Expect(c, gputest.Input[T](c, gputest.Contiguous, []float64{got}), want)
	})
}

func TestGradient(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		cubes[float64](c, "", 3)
		cubes[float64](c, "finite differences give", 3.001)
		cubes[float64](c, "not finite", math.NaN())
		cubes[float32](c, "", 3)
		cubes[float32](c, "finite differences give", 3.2)
	})
}

// cubes claims that the gradient of Σx³ is factor·x².
func cubes[T float32 | float64](c *gputest.Case, text string, factor float64) {
	c.Helper()
	catches(c, text, func(c *gputest.Case) {
		x := gputest.Input[T](c, gputest.Transposed, nil, 5, 8)
		before := gputest.Values(c, x)
		gradient := slices.Clone(before)
		for i, v := range before {
			gradient[i] = factor * v * v
		}
		gputest.Gradient(c, x, gradient, func() (sum float64) {
			for _, v := range gputest.Values(c, x) {
				sum += v * v * v
			}
			return sum
		})
		gputest.Equal(c, x, before)
	})
}

func TestLayoutsAreWhatTheySay(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		want := []string{"0 [12 4 1]", "0 [12 1 3]", "0 [24 8 1]", "0 [15 5 1]", "1 [12 4 1]", "0 [24 8 2]", "0 [4 8 1]"}
		for i, layout := range gputest.Layouts() {
			a := core.Unwrap(gputest.Input[float32](c, layout, nil, 2, 3, 4))
			if got := fmt.Sprint(a.Offset%64, a.Stride[:3]); got != want[i] {
				c.Errorf("%v has offset and strides %s, want %s", layout, got, want[i])
			}
		}
	})
}
