package optim_test

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/optim"
)

func copyAll[T dense.Elem](c *gputest.Case, dst, src map[string]*dense.Tensor[T]) {
	for name := range src {
		c.Must(dense.Copy(c.H, dst[name], src[name]))
	}
}

func testResume[T dense.Float](c *gputest.Case) {
	const n = 300
	schedule, clip := optim.Schedule{Warmup: 2, Cosine: 9}, optim.Clip{Norm: 1}
	for _, create := range []maker[T]{
		sgd[T](optim.SGDOptions{Rate: 0.1, Momentum: 0.9, Schedule: schedule, Clip: clip}),
		adamW[T](optim.AdamOptions{Rate: 0.1, Schedule: schedule, Clip: clip}),
	} {
		p, q := newParam[T](c, gputest.Contiguous, c.Random(n)), newParam[T](c, gputest.Contiguous, c.Random(n))
		first, resumed := create.on(c, group(p)), create.on(c, group(q))
		c.Must(first.Rate().SetSlice(c.H, []float64{0.07}))
		for step := range 6 {
			if step == 3 {
				from, to := first.State(), resumed.State()
				copyAll(c, to.Int32, from.Int32)
				copyAll(c, to.Float32, from.Float32)
				copyAll(c, to.Float64, from.Float64)
				c.Must(dense.Copy(c.H, q.Value, p.Value))
			}
			c.Must(p.Grad.SetSlice(c.H, gputest.Round[T](c.Random(n))))
			if c.Must(first.Step(c.H)); step >= 3 {
				c.Must(dense.Copy(c.H, q.Grad, p.Grad))
				c.Must(resumed.Step(c.H))
			}
		}
		gputest.Equal(c, q.Value, gputest.Values(c, p.Value))
	}
}

func TestResumingGivesTheSameBits(t *testing.T) {
	gputest.RunFloats(t, testResume[float32], testResume[float64], testResume[half.Float16], testResume[half.BFloat16])
}

// The names are in checkpoints, so they must not change.
func TestStateNames(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		p, q := newParam[half.BFloat16](c, gputest.Contiguous, c.Random(6)), newParam[half.BFloat16](c, gputest.Contiguous, c.Random(1))
		p.Value, p.Grad = p.Value.Reshape(2, 3), p.Grad.Reshape(2, 3)
		s := adam[half.BFloat16](optim.AdamOptions{}).on(c, group(p, q)).State()
		got := slices.Concat(slices.Sorted(maps.Keys(s.Int32)), slices.Sorted(maps.Keys(s.Float64)), slices.Sorted(maps.Keys(s.Float32)))
		want := []string{"idle_steps", "steps", "rate", "loss_scale_boost", "w#2.first_moment", "w#2.master", "w#2.second_moment", "w.first_moment", "w.master", "w.second_moment"}
		if shape := s.Float32["w.second_moment"].Shape(); !slices.Equal(got, want) || !slices.Equal(shape, []int{2, 3}) {
			c.Errorf("got %q, and a moment of %v", got, shape)
		}
		gputest.Equal(c, s.Float32["w.master"], gputest.Values(c, p.Value))
	})
}

func TestEarlyStopping(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, c := range []struct {
		start  optim.EarlyStopping
		values []float64
		want   string // for each value: + improved, . did not, ! stop
	}{
		{optim.EarlyStopping{Patience: 2}, []float64{5, 5, 4, 6, 4}, "+.+.!"},
		{optim.EarlyStopping{Patience: 2, Maximize: true}, []float64{-5, -6, -4, -4, -9}, "+.+.!"},
		{optim.EarlyStopping{Patience: 3, MinDelta: 1}, []float64{5, 4.5, 4, 3.5, 3}, "+..+."},
		{optim.EarlyStopping{Patience: 3}, []float64{nan, inf, 7, nan, -inf, nan}, "..+..!"},
		{optim.EarlyStopping{Patience: 2}, []float64{nan, nan}, ".!"},
		{optim.EarlyStopping{}, []float64{1, 2, 3}, "+.."},
	} {
		e, got := c.start, ""
		for _, v := range c.values {
			switch {
			case e.Observe(v):
				got += "+"
			case e.Stop():
				got += "!"
			default:
				got += "."
			}
			saved := must(json.Marshal(e))
			e = optim.EarlyStopping{}
			if err := json.Unmarshal(saved, &e); err != nil {
				t.Fatal(err)
			}
		}
		if got != c.want {
			t.Errorf("%+v on %v: got %s, want %s", c.start, c.values, got, c.want)
		}
	}
}
