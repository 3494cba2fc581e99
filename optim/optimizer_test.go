package optim_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
)

func newParam[T dense.Float](c *gputest.Case, layout gputest.Layout, n int) *nn.Param[T] {
	return &nn.Param[T]{Name: "w", Value: gputest.Output[T](c, layout, c.Random(n), n), Grad: gputest.Output[T](c, layout, nil, n)}
}

// oracle is Adam for one parameter, as its paper writes it.
type oracle struct {
	decay   float64
	w, m, v []float64
}

func (o *oracle) step(n int, rate float64, options optim.AdamOptions, grad []float64) {
	beta1, beta2 := options.Betas[0], options.Betas[1]
	for i, g := range grad {
		g += o.decay * o.w[i]
		o.m[i] = beta1*o.m[i] + (1-beta1)*g
		o.v[i] = beta2*o.v[i] + (1-beta2)*g*g
		m, v := o.m[i]/(1-math.Pow(beta1, float64(n))), o.v[i]/(1-math.Pow(beta2, float64(n)))
		o.w[i] -= rate * m / (math.Sqrt(v) + options.Epsilon)
	}
}

// replaySteps holds a captured step against the oracle, under a falling rate.
func replaySteps[T dense.Float](c *gputest.Case, given, meant optim.AdamOptions, sizes []int) {
	const steps = 3
	groups := []optim.Group[T]{{WeightDecay: 0.25}, {}}
	var params []*nn.Param[T]
	var oracles []oracle
	for i, n := range sizes {
		p, group := newParam[T](c, gputest.Misaligned, n), &groups[i%2]
		params, group.Params = append(params, p), append(group.Params, p)
		oracles = append(oracles, oracle{group.WeightDecay, gputest.Values(c, p.Value), make([]float64, n), make([]float64, n)})
	}
	adam, err := optim.NewAdam(c.H, groups, given)
	c.Must(err)
	defer adam.Close()
	step, err := c.H.Capture(adam.Step)
	c.Must(err)
	defer step.Close()

	for n, rate := 1, meant.Rate; n <= steps; n, rate = n+1, rate/2 {
		for i, p := range params {
			c.Must(p.Grad.SetSlice(c.H, gputest.Round[T](c.Random(sizes[i]))))
			oracles[i].step(n, rate, meant, gputest.Values(c, p.Grad))
		}
		c.Must(step.Replay())
		c.Must(adam.Rate().SetSlice(c.H, []float64{rate / 2}))
	}
	gputest.Equal(c, adam.Steps(), []float64{steps})
	for i, p := range params {
		gputest.Expect(c, p.Value, gputest.Want{Values: oracles[i].w, Magnitudes: slices.Repeat([]float64{4}, sizes[i]), Terms: steps})
	}
}

func testAdam[T dense.Float](c *gputest.Case) {
	defaults := optim.AdamOptions{Rate: 1e-3, Betas: [2]float64{0.9, 0.999}, Epsilon: 1e-8}
	replaySteps[T](c, optim.AdamOptions{}, defaults, []int{5, 3})
	options := optim.AdamOptions{Rate: 0.1, Betas: [2]float64{0, 0.75}, Epsilon: 0.05}
	for _, sizes := range [][]int{{0}, {1024, 0, 1025, 1, 9000}, slices.Repeat([]int{2, 0, 7}, 23)} {
		c.Run(fmt.Sprint(len(sizes), " parameters"), func(c *gputest.Case) { replaySteps[T](c, options, options, sizes) })
	}
}

func TestAdam(t *testing.T) {
	t.Run("float32", func(t *testing.T) { gputest.Run(t, testAdam[float32]) })
	t.Run("float64", func(t *testing.T) { gputest.Run(t, testAdam[float64]) })
}

func TestMistakes(t *testing.T) {
	type (
		params = []*nn.Param[float32]
		groups = []optim.Group[float32]
	)
	gputest.Run(t, func(c *gputest.Case) {
		expect := func(err, kind error, want string) {
			if !errors.Is(err, kind) || !strings.Contains(err.Error(), want) {
				c.Errorf("got %v, want %q and %v", err, want, kind)
			}
		}
		refusal := func(groups groups, options optim.AdamOptions) error {
			_, err := optim.NewAdam(c.H, groups, options)
			return err
		}
		p := newParam[float32](c, gputest.Contiguous, 4)
		fine, none := groups{{Params: params{p}}}, optim.AdamOptions{}
		for want, err := range map[string]error{
			"Rate is -1":             refusal(fine, optim.AdamOptions{Rate: -1}),
			"Betas are [0.9 1]":      refusal(fine, optim.AdamOptions{Betas: [2]float64{0.9, 1}}),
			"Epsilon is NaN":         refusal(fine, optim.AdamOptions{Epsilon: math.NaN()}),
			"WeightDecay of group 0": refusal(groups{{Params: params{p}, WeightDecay: -1}}, none),
			"no parameters":          refusal(groups{{}}, none),
			"is nil":                 refusal(groups{{Params: params{nil}}}, none),
			"w overlaps w":           refusal(slices.Concat(fine, fine), none),
			"not contiguous":         refusal(groups{{Params: params{newParam[float32](c, gputest.Stepped, 4)}}}, none),
			"the optimiser is nil":   (*optim.Optimizer)(nil).Step(c.H),
		} {
			expect(err, handle.ErrArgument, want)
		}
		short := &nn.Param[float32]{Name: "w", Value: p.Value, Grad: p.Grad.Slice(0, 0, 3)}
		expect(refusal(groups{{Params: params{short}}}, none), handle.ErrShape, "w is 4, its gradient is 3")

		adam, err := optim.NewAdam(c.H, fine, none)
		c.Must(errors.Join(err, adam.Close(), adam.Close()))
		expect(adam.Step(c.H), handle.ErrClosed, "Optimizer.Step: the optimiser is closed")
	})
}
