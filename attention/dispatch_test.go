package attention

import (
	"testing"

	"github.com/edgewise-go/edgewise/attention/internal/flash"
	"github.com/edgewise-go/edgewise/attention/internal/gathered"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/attention/internal/tensorcore"
	"github.com/edgewise-go/edgewise/attention/internal/thirds"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// Every kernel gives right results, so only this shows that the fast ones are used.
func TestWhichKernelServes(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		if (*core.Stream)(c.H).Config().GPU == nil {
			c.Skip("the CPU has one path")
		}
		var target int
		c.Must(inCall(c.H, func(call *core.Call) { target = tensorcore.Target(call) }))
		window, plain := Window(63, 0), Options[half.BFloat16]{}
		holed := Intersection(window, Predicate(func(_, key int) bool { return key != 40 }))
		for name, tc := range map[string][2]string{
			"window":              {kernelFor(c, window, 64, plain), "fast"},
			"narrow heads":        {kernelFor(c, window, 24, plain), "fast"},
			"dropout":             {kernelFor(c, window, 64, Options[half.BFloat16]{Dropout: 0.1}), "general"},
			"negative scale":      {kernelFor(c, window, 64, Options[half.BFloat16]{Score: Dot(-1)}), "general"},
			"an unused key":       {kernelFor(c, holed, 64, plain), map[int]string{80: "fast", 90: "general"}[target]},
			"diagonal":            {kernelFor(c, Window(0, 0), 64, plain), "entry-wise"},
			"float32":             {kernelFor(c, window, 64, Options[float32]{}), map[int]string{80: "entry-wise", 90: "thirds"}[target]},
			"float32, few keys":   {kernelFor(c, Window(7, 0), 64, Options[float32]{}), "entry-wise"},
			"float32 with a hole": {kernelFor(c, holed, 64, Options[float32]{}), "entry-wise"},
		} {
			got, want := tc[0], tc[1]
			if target < 80 {
				want = "entry-wise"
			}
			if got != want {
				c.Errorf("%s: got %s, want %s", name, got, want)
			}
		}
	})
}

func TestChosenBlocksTakeTheTensorCores(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		if (*core.Stream)(c.H).Config().GPU == nil {
			c.Skip("the CPU has one path")
		}
		mask, err := FromBlocks(c.H, gputest.Input[int32](c, gputest.Contiguous, []float64{0, 1}, 2, 1), 2, BlockOptions{})
		mask, x := sparsetest.Own(c, mask, err), sparsetest.Zeros[half.BFloat16](c, 2, 128)
		c.Must(inCall(c.H, func(call *core.Call) {
			if got := gathered.Suits(call, newProblem(call, x, mask, x, x, x, Options[half.BFloat16]{}), &problem.Gradients{}); got != (tensorcore.Target(call) >= 80) {
				c.Errorf("they do: %v", got)
			}
		}))
	})
}

func TestFlashServesLargeCallsOnHopper(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		if (*core.Stream)(c.H).Config().GPU == nil {
			c.Skip("the CPU has one path")
		}
		ranges := sparsetest.Zeros[int32](c, 200, 2)
		ofRanges, err := FromRanges(c.H, ranges, 200)
		sparsetest.Own(c, ofRanges, err)
		for name, tc := range map[string]struct {
			mask  *Mask
			heads int
			want  bool
		}{
			"causal":        {maskOfRule(c, 4096, 4096, Causal()), 16, true},
			"small":         {maskOfRule(c, 256, 256, Causal()), 2, false},
			"two runs":      {maskOfRule(c, 4096, 4096, Union(Global(0), Window(2000, 0))), 16, false},
			"on the device": {ofRanges, 2, true},
		} {
			tokens, _ := tc.mask.Dims()
			x := sparsetest.Zeros[half.BFloat16](c, tc.heads, tokens, 128)
			c.Must(inCall(c.H, func(call *core.Call) {
				p, want := newProblem(call, x, tc.mask, x, x, x, Options[half.BFloat16]{}), tc.want && tensorcore.Target(call) == 90
				d := &problem.Gradients{Q: p.Q, K: p.K, V: p.V, Out: p.Out}
				if forward, backward := flash.SuitsForward(call, p), flash.SuitsBackward(call, p, d); forward != want || backward != want {
					c.Errorf("%s: forward %v and backward %v, want %v", name, forward, backward, want)
				}
			}))
		}
	})
}

func kernelFor[T dense.Float](c *gputest.Case, rule Rule, width int, options Options[T]) string {
	mask, x, name := maskOfRule(c, 200, 200, rule), sparsetest.Zeros[T](c, 200, 2, width).Permute(1, 0, 2), "entry-wise"
	c.Must(inCall(c.H, func(call *core.Call) {
		if p := newProblem(call, x, mask, x, x, x, options); tensorcore.Suits(call, p, tensorcore.ForwardPass) {
			name = map[bool]string{false: "fast", true: "general"}[tensorcore.IsGeneral(call, p)]
		} else if thirds.Suits(call, p) {
			name = "thirds"
		}
	}))
	return name
}
