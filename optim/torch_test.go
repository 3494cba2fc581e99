package optim_test

import (
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
)

// fromTorch is what PyTorch 2.10 gives in float64 for the steps of testTorch, with
// clip_grad_norm_, clip_grad_value_, LinearLR, StepLR and CosineAnnealingLR.
var fromTorch = map[string][]float64{
	"SGD":                    {0.9899982534984144, -2.0029999993440777, 0.5059999999999999},
	"momentum":               {-0.5442298830366199, -2.572957848396841, 1.443463325},
	"Nesterov":               {-1.8413607130887644, -2.911718684378138, 2.0991169925},
	"Adam":                   {1.0016687641028095, -1.999031554045996, 0.49902662876462556},
	"Adam with options":      {0.4600345087691017, -2.588384480533131, 1.0910461401747937},
	"AdamW":                  {0.997736351124461, -2.2591161894972243, 0.37832859557819376},
	"clipped by norm":        {0.25470654042946883, -2.1484921862017123, 0.9457082526326188},
	"clipped by value":       {0.568751463199078, -2.070909902018684, 0.78125},
	"clipped by both":        {1.0289202591300066, -2.267619905411157, 0.33618716222650114},
	"step decay":             {0.8347124632538723, -2.0778973293488576, 0.640625},
	"warm-up and cosine":     {1.0866014792346144, -2.1907097122230947, 0.3565890484578472},
	"warm-up and step decay": {0.35300602555605565, -2.200010374798012, 0.9010416666666666},
}

func testTorch[T dense.Float](c *gputest.Case) {
	const rate, steps = 0.125, 8
	for name, create := range map[string]maker[T]{
		"SGD":                    sgd[T](optim.SGDOptions{}),
		"momentum":               sgd[T](optim.SGDOptions{Rate: rate, Momentum: 0.9}),
		"Nesterov":               sgd[T](optim.SGDOptions{Rate: rate, Momentum: 0.9, Nesterov: true}),
		"Adam":                   adam[T](optim.AdamOptions{}),
		"Adam with options":      adam[T](optim.AdamOptions{Rate: rate, Betas: [2]float64{0, 0.75}, Epsilon: 0.05}),
		"AdamW":                  adamW[T](optim.AdamOptions{Rate: rate}),
		"clipped by norm":        sgd[T](optim.SGDOptions{Rate: rate, Clip: optim.Clip{Norm: 2.5}}),
		"clipped by value":       sgd[T](optim.SGDOptions{Rate: rate, Clip: optim.Clip{Value: 0.75}}),
		"clipped by both":        adamW[T](optim.AdamOptions{Rate: rate, Clip: optim.Clip{Norm: 2.5, Value: 0.75}}),
		"step decay":             sgd[T](optim.SGDOptions{Rate: rate, Schedule: optim.Schedule{DecayEvery: 3, DecayBy: 0.5}}),
		"warm-up and cosine":     adamW[T](optim.AdamOptions{Rate: rate, Schedule: optim.Schedule{Warmup: 3, Cosine: 4, CosineFloor: 0.25}}),
		"warm-up and step decay": sgd[T](optim.SGDOptions{Rate: rate, Schedule: optim.Schedule{Warmup: 3, DecayEvery: 2, DecayBy: 0.5}}),
	} {
		c.Run(name, func(c *gputest.Case) {
			w := newParam[T](c, gputest.Contiguous, []float64{1, -2, 0.5})
			piece := func(lo, hi int) []*nn.Param[T] {
				return []*nn.Param[T]{{Name: "w", Value: w.Value.Slice(0, lo, hi), Grad: w.Grad.Slice(0, lo, hi)}}
			}
			step := capture(c, create.on(c, optim.Group[T]{Params: piece(0, 2), WeightDecay: 0.25}, optim.Group[T]{Params: piece(2, 3)}))
			for n := 0.0; n < steps; n++ {
				grad := []float64{n - 2.5, n / 4, 1 - n/2}
				c.Must(w.Grad.SetSlice(c.H, gputest.Round[T](grad)))
				step()
				gputest.Equal(c, w.Grad, grad)
			}
			gputest.Expect(c, w.Value, gputest.Want{Values: fromTorch[name], Magnitudes: []float64{4, 4, 4}, Terms: steps})
		})
	}
}

func TestReplaysMatchPyTorch(t *testing.T) {
	gputest.RunFloats(t, testTorch[float32], testTorch[float64], testTorch[half.Float16], testTorch[half.BFloat16])
}
