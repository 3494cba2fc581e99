package autograd_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

func testScaledRotary[T dense.Float](c *gputest.Case) {
	const gain = 1.25
	size, factors := shape{2, 3, 6}, []float64{4, 0.5, math.Inf(1)}
	frequencies := []float64{0.25, 0.25, 0} // at a base of 8³
	for i, layout := range gputest.Layouts() {
		interleaved, places := i%2 == 0, []float64{0, 1, 2}
		var positions *dense.Tensor[int32]
		switch i % 3 {
		case 1:
			places = []float64{1<<24 + 1, -5, 100_000}
			positions = gputest.Input[int32](c, layout, places, 3)
		case 2:
			places = []float64{9, 8, 7, 1000, 0, 3}
			positions = gputest.Input[int32](c, layout, places, 2, 3)
		}
		x, dy, y, grads := runFormula(c, layout, size, []shape{size}, nil, func(t tape, x []*autograd.Var[T]) *autograd.Var[T] {
			return autograd.Rotary(t, x[0], positions, autograd.RotaryOptions{Base: 512, Interleaved: interleaved, Scaling: autograd.PairScaling(factors, gain)})
		})
		turn := func(x []float64, sign float64) gputest.Want {
			want := gputest.Want{Values: make([]float64, len(x)), Magnitudes: make([]float64, len(x)), Slack: make([]float64, len(x)), Terms: 4}
			for k := range len(x) / 2 {
				row, pair := k/3, k%3
				a, b := 6*row+pair, 6*row+pair+3
				if interleaved {
					a, b = 2*k, 2*k+1
				}
				angle := sign * places[row%len(places)] * frequencies[pair]
				sin, cos := math.Sincos(angle)
				want.Values[a], want.Values[b] = gain*(x[a]*cos-x[b]*sin), gain*(x[a]*sin+x[b]*cos)
				for _, i := range []int{a, b} {
					want.Magnitudes[i] = gain * (math.Abs(x[a]) + math.Abs(x[b]))
					want.Slack[i] = 0x1p-50 * math.Abs(angle) * want.Magnitudes[i] // A frequency is a rounded power.
				}
			}
			return want
		}
		gputest.Expect(c, y, turn(x[0], 1))
		gputest.Expect(c, grads[0], turn(dy, -1))
	}
}

func TestScaledRotary(t *testing.T) {
	gputest.RunFloats(t, testScaledRotary[float32], testScaledRotary[float64], testScaledRotary[half.Float16], testScaledRotary[half.BFloat16])
}

// The frequencies and gains are those of transformers 5.17, in float32, for a width of 16.
func TestScalingsMatchTransformers(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for i, test := range []struct {
			base        float64
			scaling     *autograd.RotaryScaling
			gain        float64
			frequencies []float64
		}{
			{10000, autograd.LinearScaling(8), 1,
				[]float64{0.125, 0.03952847, 0.0125, 0.0039528473, 0.00125, 0.00039528473, 0.00012500001, 3.9528473e-05}},
			{500000, autograd.Llama3Scaling(8, 1, 4, 8192), 1,
				[]float64{1, 0.19392276, 0.037606031, 0.0072926651, 0.00052484602, 3.4281024e-05, 6.6478697e-06, 1.2891732e-06}},
			{1000000, autograd.YaRNScaling(4, 32768, autograd.YaRNOptions{}), 1.13862944,
				[]float64{1, 0.17782794, 0.031622779, 0.0042175599, 0.00050000002, 4.4456985e-05, 7.9056936e-06, 1.4058534e-06}},
			{150000, autograd.YaRNScaling(32, 4096, autograd.YaRNOptions{NoTruncate: true}), 1.34657359,
				[]float64{1, 0.225418, 0.050813273, 0.0067949593, 0.00045648392, 1.8188337e-05, 4.0999785e-06, 9.2420896e-07}},
			{20, autograd.YaRNScaling(2, 300, autograd.YaRNOptions{Slow: 2, Fast: 64, Gain: 1.5}), 1.5,
				[]float64{1, 0.64945292, 0.4203296, 0.27097702, 0.1739164, 0.11105219, 0.070491418, 0.044434361}},
		} {
			t := newTape(c, inference)
			x := autograd.Const(t, input(c, slices.Repeat([]float64{1, 0}, 8), 1, 16))
			y := autograd.Rotary(t, x, indices(c, 1), autograd.RotaryOptions{Base: test.base, Interleaved: true, Scaling: test.scaling})
			c.Must(t.Err())
			got := gputest.Values(c, y.Value())
			for pair, want := range test.frequencies {
				frequency, gain := math.Atan2(got[2*pair+1], got[2*pair]), math.Hypot(got[2*pair], got[2*pair+1])
				if near := math.Abs(frequency/want-1) < 1e-6 && math.Abs(gain-test.gain) < 1e-7; !near {
					c.Errorf("scaling %d gives pair %d the frequency %v and the gain %v, want %v and %v", i, pair, frequency, gain, want, test.gain)
				}
			}
		}
	})
}

func TestScalingRefusals(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for want, scaling := range map[string]*autograd.RotaryScaling{
			"none of its constructors":   {},
			"factor of Scaling is 0":     autograd.LinearScaling(0),
			"factor of Scaling is NaN":   autograd.PairScaling([]float64{1, math.NaN()}, 1),
			"gain of Scaling is 0":       autograd.PairScaling([]float64{1, 1}, 0),
			"3 factors, for 2 pairs":     autograd.PairScaling([]float64{1, 1, 1}, 1),
			"from 4 to 1 turns":          autograd.Llama3Scaling(8, 4, 1, 8192),
			"context of Scaling is 0":    autograd.YaRNScaling(4, 0, autograd.YaRNOptions{}),
			"pairs apart at a Base of 1": autograd.YaRNScaling(4, 4096, autograd.YaRNOptions{}),
		} {
			t := newTape(c, inference)
			autograd.Rotary(t, autograd.Full[float32](t, 1, 2, 4), nil, autograd.RotaryOptions{Base: 1, Scaling: scaling})
			if err := t.Err(); !errors.Is(err, handle.ErrShape) && !errors.Is(err, handle.ErrArgument) || !strings.Contains(err.Error(), want) {
				c.Errorf("got %v, want %q", err, want)
			}
		}
	})
}
