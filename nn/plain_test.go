package nn_test

import (
	"math"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
)

type var64 = *autograd.Var[float64]

// plainLayer is a layer of one input, with its formula for a row.
type plainLayer struct {
	forward func(*autograd.Tape, var64) var64
	formula func(row []float64, position int) []float64
}

// standardized is (v − centre)/√(mean square + 0.5), times weight, plus bias.
func standardized(v []float64, centred bool, weight, bias []float64) (y []float64) {
	var mean, square float64
	for _, x := range v {
		if centred {
			mean += x / float64(len(v))
		}
	}
	for _, x := range v {
		square += (x - mean) * (x - mean) / float64(len(v))
	}
	for i, x := range v {
		y = append(y, (x-mean)/math.Sqrt(square+0.5)*weight[i]+bias[i])
	}
	return y
}

func TestPlainLayers(t *testing.T) {
	const batch, rows, width = 2, 3, 6
	finish := nn.Finish{Activation: activation.LeakyReLU(0.25)}
	gputest.Run(t, func(c *gputest.Case) {
		values := func(p *nn.Param[float64]) []float64 { return biasOf(c, p, width) }
		for name, build := range map[string]func(m *nn.Model[float64]) plainLayer{
			"linear": func(m *nn.Model[float64]) plainLayer {
				l := nn.NewLinear(m, "l", width, 4, nn.LinearOptions{Finish: finish})
				return plainLayer{l.Forward, func(v []float64, _ int) []float64 { return leaky(0.25, linearOf(c, l)(v)...) }}
			},
			"layer norm": func(m *nn.Model[float64]) plainLayer {
				l := nn.NewLayerNorm(m, "l", width, nn.NormOptions{Epsilon: 0.5, Finish: finish})
				return plainLayer{l.Forward, func(v []float64, _ int) []float64 {
					return leaky(0.25, standardized(v, true, values(l.Weight), values(l.Bias))...)
				}}
			},
			"RMS norm": func(m *nn.Model[float64]) plainLayer {
				l := nn.NewRMSNorm(m, "l", width, nn.NormOptions{Epsilon: 0.5})
				return plainLayer{l.Forward, func(v []float64, _ int) []float64 { return standardized(v, false, values(l.Weight), values(nil)) }}
			},
			"partial rotary": func(m *nn.Model[float64]) plainLayer {
				l, rotary := nn.NewLinear(m, "l", width, width, nn.LinearOptions{}), nn.NewRotary(m, nn.RotaryOptions{Width: 4})
				return plainLayer{
					func(t *autograd.Tape, x var64) var64 { return rotary.Forward(t, l.Forward(t, x), nil) },
					func(v []float64, position int) []float64 {
						y := linearOf(c, l)(v)
						return slices.Concat(turned(y[:4], 4, position), y[4:])
					},
				}
			},
		} {
			c.Run(name, func(c *gputest.Case) {
				m, x := newModel(c, 1), gputest.Input[float64](c, gputest.Contiguous, nil, batch, rows, width)
				layer := build(m)
				checkLayer(c, m, func(t *autograd.Tape) var64 { return layer.forward(t, autograd.Const(t, x)) }, func() (y []float64) {
					for i, row := range slices.Collect(slices.Chunk(gputest.Values(c, x), width)) {
						y = append(y, layer.formula(row, i%rows)...)
					}
					return y
				})
			})
		}
	})
}

func TestBatchNormLearnsItsStatisticsOnlyInTraining(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		m, x := newModel(c, 1), gputest.Input[float64](c, gputest.Contiguous, []float64{1, 5}, 2, 1)
		l := nn.NewBatchNorm(m, "l", 1, nn.BatchNormOptions{Epsilon: 4.5, Momentum: 0.5})
		// The mean is 3, and the variance 4, or 8 without bias. Half of each joins 0 and 1.
		for _, pass := range []struct {
			options autograd.Options
			want    []float64
		}{{autograd.Options{}, []float64{-2 / math.Sqrt(8.5), 2 / math.Sqrt(8.5)}}, {autograd.Options{Inference: true}, []float64{-0.5 / 3, 3.5 / 3}}} {
			tape := newTape(c, pass.options)
			y := l.Forward(tape, autograd.Const(tape, x))
			c.Must(tape.Err())
			expectNear[float64](c, "y", gputest.Values(c, y.Value()), pass.want)
			gputest.Equal(c, l.Mean.Value, []float64{1.5})
			gputest.Equal(c, l.Variance.Value, []float64{4.5})
		}
	})
}

func TestFinishDropsOnlyInTraining(t *testing.T) {
	const n = 4000
	gputest.Run(t, func(c *gputest.Case) {
		m, x := newModel(c, 1), gputest.Input[float64](c, gputest.Contiguous, slices.Repeat([]float64{3}, n), n, 1)
		l := nn.NewFinisher(m, nn.Finish{Dropout: 0.25})
		count := func(options autograd.Options, v float64) int {
			tape := newTape(c, options)
			y := l.Forward(tape, autograd.Const(tape, x), nil)
			c.Must(tape.Err())
			return len(slices.DeleteFunc(gputest.Values(c, y.Value()), func(got float64) bool { return got != v }))
		}
		if kept := count(autograd.Options{}, 4); kept < 2900 || kept > 3100 {
			c.Errorf("training keeps %d of %d", kept, n)
		}
		if kept := count(autograd.Options{Inference: true}, 3); kept != n {
			c.Errorf("inference keeps %d of %d", kept, n)
		}
		nn.NewFinisher(m, nn.Finish{Dropout: 2})
		expectRefusal(c, m.Err(), handle.ErrArgument, "2")
	})
}

func TestLayersTakeNoRows(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		m, tape := newModel(c, 1), newTape(c, autograd.Options{})
		linear := nn.NewLinear(m, "linear", 3, 4, nn.LinearOptions{Finish: nn.Finish{Activation: activation.GELU(), Dropout: 0.5}})
		layerNorm, rmsNorm := nn.NewLayerNorm(m, "layer", 4, nn.NormOptions{}), nn.NewRMSNorm(m, "rms", 4, nn.NormOptions{})
		for _, p := range m.Params() {
			c.Must(p.Grad.SetSlice(c.H, c.Random(p.Grad.Len())))
		}
		x := autograd.Const(tape, gputest.Input[float64](c, gputest.Contiguous, nil, 0, 3))
		c.Must(tape.Backward(autograd.Sum(tape, rmsNorm.Forward(tape, layerNorm.Forward(tape, linear.Forward(tape, x))))))
		for _, p := range m.Params() {
			gputest.Equal(c, p.Grad, make([]float64, p.Grad.Len()))
		}
	})
}
