package optim_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/testing/property"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
)

// descent is a few steps on parameters of the given sizes, of which every other decays.
type descent struct {
	rule   string
	clip   optim.Clip
	sizes  []int
	layout gputest.Layout
}

var rules = []string{"SGD", "momentum", "Nesterov", "Adam", "AdamW"}

const momentum, beta2, epsilon = 0.5, 0.75, 0.05

func makerOf[T dense.Float](p descent, rate float64) maker[T] {
	moments := optim.AdamOptions{Rate: rate, Betas: [2]float64{momentum, beta2}, Epsilon: epsilon, Clip: p.clip}
	return map[string]maker[T]{
		"SGD":      sgd[T](optim.SGDOptions{Rate: rate, Clip: p.clip}),
		"momentum": sgd[T](optim.SGDOptions{Rate: rate, Clip: p.clip, Momentum: momentum}),
		"Nesterov": sgd[T](optim.SGDOptions{Rate: rate, Clip: p.clip, Momentum: momentum, Nesterov: true}),
		"Adam":     adam[T](moments),
		"AdamW":    adamW[T](moments),
	}[p.rule]
}

// oracle is one parameter, with its moments.
type oracle struct {
	decay   float64
	w, m, v []float64
}

// step is the nth, as the papers write it.
func (o *oracle) step(p descent, n int, rate, scale float64, grad []float64) {
	bias1, bias2 := 1-math.Pow(momentum, float64(n)), 1-math.Pow(beta2, float64(n))
	for i, g := range grad {
		if g *= scale; p.clip.Value > 0 {
			g = min(max(g, -p.clip.Value), p.clip.Value)
		}
		if p.rule == "AdamW" {
			o.w[i] *= 1 - rate*o.decay
		} else {
			g += o.decay * o.w[i]
		}
		switch o.m[i] = momentum*o.m[i] + g; p.rule {
		case "momentum":
			g = o.m[i]
		case "Nesterov":
			g += momentum * o.m[i]
		case "Adam", "AdamW":
			o.v[i] = beta2*o.v[i] + (1-beta2)*g*g
			g = (1 - momentum) * o.m[i] / bias1 / (math.Sqrt(o.v[i]/bias2) + epsilon)
		}
		o.w[i] -= rate * g
	}
}

// replaySteps holds a captured step against the oracle, under a rate that is set from Go.
func replaySteps[T dense.Float](c *gputest.Case, p descent) {
	const steps, firstRate = 3, 0.1
	groups := []optim.Group[T]{{WeightDecay: 0.25}, {}}
	var params []*nn.Param[T]
	var oracles []oracle
	for i, n := range p.sizes {
		param, group := newParam[T](c, p.layout, c.Random(n)), &groups[i%2]
		params, group.Params = append(params, param), append(group.Params, param)
		oracles = append(oracles, oracle{group.WeightDecay, gputest.Values(c, param.Value), make([]float64, n), make([]float64, n)})
	}
	o := makerOf[T](p, firstRate).on(c, groups[:min(len(params), 2)]...)
	step := capture(c, o)
	for n, rate := 1, firstRate; n <= steps; n, rate = n+1, rate/2 {
		grads, scale := make([][]float64, len(params)), 1.0
		for i, param := range params {
			c.Must(param.Grad.SetSlice(c.H, gputest.Round[T](c.Random(p.sizes[i]))))
			grads[i] = gputest.Values(c, param.Grad)
		}
		if all := slices.Concat(grads...); p.clip.Norm > 0 {
			scale = min(1, p.clip.Norm/(math.Sqrt(floats.Dot(all, all))+1e-6))
		}
		for i := range oracles {
			oracles[i].step(p, n, rate, scale, grads[i])
		}
		step()
		c.Must(o.Rate().SetSlice(c.H, []float64{rate / 2}))
	}
	gputest.Equal(c, o.Steps(), []float64{steps})
	for i, param := range params {
		gputest.Expect(c, param.Value, gputest.Want{Values: oracles[i].w, Magnitudes: slices.Repeat([]float64{4}, p.sizes[i]), Terms: steps})
	}
}

func TestRandomSteps(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, func(r *rapid.T) descent {
		budget, sizes := property.Budget(r), make([]int, 1+property.Below(r, property.OneOf(r, 3, 10, 140)))
		for i := range sizes {
			sizes[i] = property.Sizes(r, 1, max(budget/4, property.Small)/len(sizes))[0]
		}
		clip := optim.Clip{Norm: property.OneOf(r, 0, 0, 0.5, 1e4), Value: property.OneOf(r, 0, 0, 0.25)}
		return descent{property.OneOf(r, rules...), clip, sizes, property.OneOf(r, gputest.Contiguous, gputest.Misaligned)}
	}, replaySteps[float32], replaySteps[float64], replaySteps[half.Float16], replaySteps[half.BFloat16])
}
