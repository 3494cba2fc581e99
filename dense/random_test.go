package dense_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
)

func newRandom(c *gputest.Case, seed uint64) *dense.Random {
	r, err := dense.NewRandom(c.H, seed)
	c.Must(err)
	c.Cleanup(func() { c.Must(r.Close()) })
	return r
}

// units returns the numbers in [0, 1) behind the given draw of a seed.
func units(seed uint64, draw, n int) []float64 {
	out := make([]float64, n)
	for i := range out {
		block := philox.Block([4]uint32{uint32(i / 4), 0, uint32(draw), 0}, [2]uint32{uint32(seed), uint32(seed >> 32)})
		out[i] = float64(block[i%4]) / (1 << 32)
	}
	return out
}

// rewinding makes a draw repeatable, by restoring r's present state before it.
func rewinding(c *gputest.Case, r *dense.Random, draw func(h *handle.Handle) error) func(*handle.Handle) error {
	state, err := r.State().ToSlice(c.H)
	c.Must(err)
	return func(h *handle.Handle) error {
		c.Must(r.State().SetSlice(h, state))
		return draw(h)
	}
}

// These three expect r to be at the given draw of its seed.

func checkUniform[T dense.Float](c *gputest.Case, y *dense.Tensor[T], r *dense.Random, seed uint64, draw int) {
	c.Call(rewinding(c, r, func(h *handle.Handle) error { return dense.Uniform(h, y, r, -0.25, 3) }))
	want := units(seed, draw, y.Len())
	for i, u := range want {
		want[i] = -0.25 + float64(3.25*u)
	}
	gputest.Equal(c, y, want)
}

func checkDropout[T dense.Float](c *gputest.Case, y, x *dense.Tensor[T], r *dense.Random, seed uint64, draw int) {
	want := stretch(c, x, y.Shape())
	for i, u := range units(seed, draw, y.Len()) {
		if want[i] *= 4; u < 0.75 {
			want[i] = 0
		}
	}
	c.Call(rewinding(c, r, func(h *handle.Handle) error { return dense.Dropout(h, y, x, r, 0.75) }))
	gputest.Equal(c, y, want)
}

func checkNormal[T dense.Float](c *gputest.Case, y *dense.Tensor[T], r *dense.Random, seed uint64, draw int) {
	c.Call(rewinding(c, r, func(h *handle.Handle) error { return dense.Normal(h, y, r, 10, 2) }))
	want, u := gputest.Want{Values: make([]float64, y.Len()), Magnitudes: make([]float64, y.Len())}, units(seed, draw, y.Len()+1)
	for i := range want.Values {
		sin, cos := math.Sincos(2 * math.Pi * u[i|1])
		radius := 2 * math.Sqrt(-2*math.Log(u[i&^1]+0x1p-32))
		want.Values[i], want.Magnitudes[i] = 10+radius*[]float64{cos, sin}[i%2], 10+2*math.Pi*radius // The angle is rounded.
	}
	gputest.Expect(c, y, want)
}

func TestDrawsFollowTheSeed(t *testing.T) {
	gputest.RunFloats(t, testDraws[float32], testDraws[float64], testDraws[half.Float16], testDraws[half.BFloat16])
}

func testDraws[T dense.Float](c *gputest.Case) {
	const seed, rows, cols = 0xfedcba9876543210, 103, 41
	for _, layout := range []gputest.Layout{gputest.Contiguous, gputest.Transposed, gputest.Misaligned} {
		c.Run(fmt.Sprint(layout), func(c *gputest.Case) {
			r, y := newRandom(c, seed), gputest.Output[T](c, layout, nil, rows, cols)
			checkUniform(c, y, r, seed, 0)
			c.Must(dense.Normal(c.H, y.Slice(0, 0, 0), r, 0, 1)) // An empty draw counts too.
			for i, x := range []*dense.Tensor[T]{y, gputest.Input[T](c, gputest.Contiguous, nil, rows, cols), gputest.Input[T](c, layout, nil, cols)} {
				checkDropout(c, y, x, r, seed, 2+i)
			}
		})
	}
}

func TestNormal(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const n = 20001
		r, y := newRandom(c, 5), gputest.Output[float32](c, gputest.Contiguous, nil, n)
		checkNormal(c, y, r, 5, 0)
		got := gputest.Values(c, y)
		if r := stat.Correlation(got[1:], got[:n-1], nil); math.Abs(r) > 0.03 {
			c.Errorf("neighbours have correlation %v", r)
		}
		slices.Sort(got)
		for i, v := range got { // Kolmogorov–Smirnov, at a level of 0.001.
			if p := (distuv.Normal{Mu: 10, Sigma: 2}).CDF(v); math.Abs(p-float64(i)/n) > 1.95/math.Sqrt(n) {
				c.Fatalf("%d of %d numbers are below %v", i, n, v)
			}
		}
	})
}

func TestReplaysDrawFreshNumbers(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const n = 300001 // more than a small GPU's grid takes in one round
		r, y := newRandom(c, 9), gputest.Output[float64](c, gputest.Contiguous, nil, n)
		recording, err := c.H.Capture(func(h *handle.Handle) error { return dense.Uniform(h, y, r, 0, 1) })
		c.Must(err)
		for draw := range 3 {
			c.Must(recording.Replay())
			gputest.Equal(c, y, units(9, draw, n))
		}
		c.Must(recording.Close())
		gputest.Equal(c, r.State(), []float64{9, 0, 3, 0})
	})
}

func TestDropoutAtItsEnds(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		values := []float64{1, math.NaN(), math.Inf(1)}
		r, x := newRandom(c, 1), gputest.Input[float32](c, gputest.Contiguous, values, 3)
		y := gputest.Output[float32](c, gputest.Contiguous, nil, 3)
		c.Must(dense.Dropout(c.H, y, x, r, 0))
		gputest.Equal(c, y, values)
		c.Must(dense.Dropout(c.H, y, x, r, 1))
		gputest.Equal(c, y, []float64{0, 0, 0})
	})
}

func TestRefusedDrawsKeepTheState(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		r, y := newRandom(c, 1), gputest.Input[float32](c, gputest.Contiguous, nil, 3)
		c.Call(func(h *handle.Handle) error {
			wantError(c, dense.Uniform(h, y, r, 1, 0), handle.ErrArgument, "dense.Uniform: the range from 1 to 0")
			wantError(c, dense.Uniform(h, y, r, 0, math.Inf(1)), handle.ErrArgument, "+Inf")
			wantError(c, dense.Normal(h, y, r, 0, -1), handle.ErrArgument, "sd is -1")
			wantError(c, dense.Normal(h, y, nil, 0, 1), handle.ErrArgument, "r: the generator is nil")
			wantError(c, dense.Dropout(h, y, y, r, 1.5), handle.ErrArgument, "rate is 1.5")
			wantError(c, dense.Dropout(h, y, y, r, math.NaN()), handle.ErrArgument, "rate is NaN")
			return r.State().Close()
		})
		gputest.Equal(c, r.State(), []float64{1, 0, 0, 0})
		c.Must(r.Close())
		wantError(c, dense.Uniform(c.H, y, r, 0, 1), handle.ErrClosed, "r is closed")
		c.Must((*dense.Random)(nil).Close())
	})
}

func BenchmarkDropoutOnTheCPU(b *testing.B) {
	h := must(handle.New(handle.Options{Device: handle.CPU}))
	defer func() { check(h.Close()) }()
	x, r := must(dense.Zeros[float32](h, 1<<20)), must(dense.NewRandom(h, 1))
	for b.Loop() {
		check(dense.Dropout(h, x, x, r, 0.5))
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*x.Len()), "ns/element")
}
