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
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
)

func testSizes[T dense.Float](c *gputest.Case) {
	for _, sizes := range [][]int{{0}, {1024, 0, 1025, 1, 9000}, slices.Repeat([]int{2, 0, 7}, 23), append(make([]int, 64), 3, 0)} {
		for _, norm := range []float64{0, 0.5} {
			p := descent{"Adam", optim.Clip{Norm: norm}, sizes, gputest.Misaligned}
			c.Run(fmt.Sprint(len(sizes), " parameters, norm ", norm), func(c *gputest.Case) { replaySteps[T](c, p) })
		}
	}
}

func TestSizes(t *testing.T) {
	gputest.RunFloats(t, testSizes[float32], testSizes[float64], testSizes[half.Float16], testSizes[half.BFloat16])
}

// The squares of these gradients are past float32, and they fill more blocks than
// a block has threads.
func TestClippingAHugeNorm(t *testing.T) {
	const side = 520
	gputest.Run(t, func(c *gputest.Case) {
		p := newParam[float32](c, gputest.Contiguous, make([]float64, side*side))
		c.Must(dense.Fill(c.H, p.Grad, 0x1p80))
		c.Must(sgd[float32](optim.SGDOptions{Rate: 1, Clip: optim.Clip{Norm: side}}).on(c, group(p)).Step(c.H))
		gputest.Equal(c, p.Value, slices.Repeat([]float64{-1}, side*side))
	})
}

func TestClippingKeepsNaN(t *testing.T) {
	nan := math.NaN()
	gputest.Run(t, func(c *gputest.Case) {
		for clip, want := range map[optim.Clip][]float64{{Value: 1}: {nan, -1}, {Norm: 1}: {nan, nan}} {
			p := newParam[float64](c, gputest.Contiguous, []float64{0, 0})
			c.Must(p.Grad.SetSlice(c.H, []float64{nan, 5}))
			c.Must(sgd[float64](optim.SGDOptions{Rate: 1, Clip: clip}).on(c, group(p)).Step(c.H))
			gputest.Equal(c, p.Value, want)
		}
	})
}

func testMaster[T dense.Float](c *gputest.Case) {
	p := newParam[T](c, gputest.Contiguous, []float64{1, 1})
	o := sgd[T](optim.SGDOptions{Rate: 0x1p-14}).on(c, group(p))
	replay := capture(c, o)
	step := func() {
		c.Must(dense.Fill(c.H, p.Grad, 1))
		replay()
	}
	for range 64 { // Each alone is rounded away.
		step()
	}
	gputest.Equal(c, p.Value, []float64{1 - 0x1p-8, 1 - 0x1p-8})

	step()
	c.Must(dense.Fill(c.H, p.Value.Slice(0, 0, 1), 3))
	step()
	gputest.Equal(c, o.State().Float32["w.master"], []float64{3 - 0x1p-14, 1 - 66*0x1p-14})
	gputest.Equal(c, p.Value, []float64{3, 1 - 0x1p-8})
}

func TestMasterWeightsAddUpAndFollowTheParameter(t *testing.T) {
	t.Run("float16", func(t *testing.T) { gputest.Run(t, testMaster[half.Float16]) })
	t.Run("bfloat16", func(t *testing.T) { gputest.Run(t, testMaster[half.BFloat16]) })
}

func TestParametersWithoutGradientAreSkipped(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		learned, fixed := newParam[float32](c, gputest.Contiguous, []float64{4}), newParam[float32](c, gputest.Contiguous, []float64{4})
		fixed.Grad = nil
		c.Must(dense.Fill(c.H, learned.Grad, 1))
		o := sgd[float32](optim.SGDOptions{Rate: 1}).on(c, optim.Group[float32]{Params: []*nn.Param[float32]{fixed, learned}, WeightDecay: 0.5})
		c.Must(o.Step(c.H))
		gputest.Equal(c, learned.Value, []float64{1})
		gputest.Equal(c, fixed.Value, []float64{4})
	})
}

func TestMistakes(t *testing.T) {
	type groups = []optim.Group[float32]
	gputest.Run(t, func(c *gputest.Case) {
		expect := func(err, kind error, want string) {
			if !errors.Is(err, kind) || !strings.Contains(err.Error(), want) {
				c.Errorf("got %v, want %q and %v", err, want, kind)
			}
		}
		refusal := func(_ *optim.Optimizer, err error) error { return err }
		p := newParam[float32](c, gputest.Contiguous, c.Random(4))
		fine := groups{group(p)}
		withAdam := func(o optim.AdamOptions) error { return refusal(optim.NewAdam(c.H, fine, o)) }
		withSGD := func(o optim.SGDOptions) error { return refusal(optim.NewSGD(c.H, fine, o)) }
		withSchedule := func(s optim.Schedule) error { return withSGD(optim.SGDOptions{Schedule: s}) }
		withGroups := func(g ...optim.Group[float32]) error { return refusal(optim.NewAdamW(c.H, g, optim.AdamOptions{})) }
		for want, err := range map[string]error{
			"NewAdam: Rate is -1":    withAdam(optim.AdamOptions{Rate: -1}),
			"Betas are [0.9 1]":      withAdam(optim.AdamOptions{Betas: [2]float64{0.9, 1}}),
			"Epsilon is NaN":         withAdam(optim.AdamOptions{Epsilon: math.NaN()}),
			"Clip is {Norm:-1":       withAdam(optim.AdamOptions{Clip: optim.Clip{Norm: -1}}),
			"NewSGD: Momentum is 1":  withSGD(optim.SGDOptions{Momentum: 1}),
			"needs a Momentum":       withSGD(optim.SGDOptions{Nesterov: true}),
			"Warmup:-1":              withSchedule(optim.Schedule{Warmup: -1}),
			"set both or neither":    withSchedule(optim.Schedule{DecayEvery: 5}),
			"CosineFloor 2":          withSchedule(optim.Schedule{Cosine: 5, CosineFloor: 2}),
			"WeightDecay of group 0": withGroups(optim.Group[float32]{Params: fine[0].Params, WeightDecay: -1}),
			"no parameters":          withGroups(group(&nn.Param[float32]{Name: "w", Value: p.Value})),
			"group 1 has no":         withGroups(group(p), group[float32]()),
			"is nil":                 withGroups(group[float32](nil)),
			"w overlaps":             withGroups(group(p), group(p)),
			"not contiguous":         withGroups(group(newParam[float32](c, gputest.Stepped, c.Random(4)))),
			"the optimiser is nil":   (*optim.Optimizer)(nil).Step(c.H),
			"not made by":            new(optim.Optimizer).Step(c.H),
		} {
			expect(err, handle.ErrArgument, want)
		}
		expect(withGroups(group(&nn.Param[float32]{Name: "w", Value: p.Value, Grad: p.Grad.Slice(0, 0, 3)})), handle.ErrShape, "w is 4, its gradient is 3")

		o, err := optim.NewAdam(c.H, fine, optim.AdamOptions{})
		c.Must(errors.Join(err, o.Close(), o.Close()))
		expect(o.Step(c.H), handle.ErrClosed, "Optimizer.Step: the optimiser is closed")
	})
}
