package formula_test

import (
	"math"
	"sync"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
)

var inf, nan, negativeZero = math.Inf(1), math.NaN(), math.Copysign(0, -1)

func TestFunctionsAreAccurateOverTheirWholeRange(t *testing.T) {
	t.Run("f32", func(t *testing.T) { gputest.Run(t, accurate[float32](0x1p-23, 0x1p-149)) })
	t.Run("f64", func(t *testing.T) { gputest.Run(t, accurate[float64](0x1p-52, 0x1p-1074)) })
}

func accurate[T float32 | float64](ulp, least float64) func(c *gputest.Case) {
	return func(c *gputest.Case) {
		values := []float64{0, negativeZero, inf, -inf, nan, 1, -1, 1e-42, -1e-42, 65536, 65537, 3e38, -3e38, 88.7, -103}
		for i, v := range c.Random(2000) {
			values = append(values, math.Ldexp(v, i%50-25))
		}
		x := gputest.Input[T](c, gputest.Contiguous, values, len(values))
		for name, f := range map[string]struct {
			exact func(float64) float64
			ulps  float64
		}{
			"abs": {math.Abs, 0}, "floor": {math.Floor, 0}, "sqrt": {math.Sqrt, 0}, "-": {func(x float64) float64 { return -x }, 0},
			"exp": {math.Exp, 2}, "expm1": {math.Expm1, 2}, "log": {math.Log, 2}, "log1p": {math.Log1p, 2},
			"sin": {math.Sin, 2}, "cos": {math.Cos, 2}, "tanh": {math.Tanh, 2}, "erf": {math.Erf, 2}, "erfc": {math.Erfc, 5},
		} {
			y := gputest.Output[T](c, gputest.Contiguous, nil, len(values))
			c.Must(dense.Map(c.H, y, formula.MustParse("func(x) { return "+name+"(x) }"), x))
			results := gputest.Values(c, y)
			for i, v := range gputest.Values(c, x) {
				got, want := results[i], float64(T(f.exact(v)))
				// Near their zeros package math's sine and cosine have only an absolute accuracy.
				slack := f.ulps * max(ulp*math.Abs(want), least)
				if name == "sin" || name == "cos" {
					slack += 1e-22 * math.Abs(v)
				}
				same := math.Float64bits(got) == math.Float64bits(want) || math.IsNaN(got) && math.IsNaN(want)
				if near := v != 0 && !math.IsInf(want, 0) && math.Abs(got-want) <= slack; !same && !near {
					c.Errorf("%s(%v) is %v, want %v", name, v, got, want)
					break
				}
			}
		}
	}
}

func TestTheLogarithmOfASubnormalNumber(t *testing.T) {
	log, x, want := formula.MustParse(`func(x) { return log(x) }`), 0x1p-1060, -1060*math.Ln2
	gputest.Run(t, func(c *gputest.Case) {
		y := gputest.Output[float64](c, gputest.Contiguous, []float64{x})
		c.Must(dense.Map(c.H, y, log, y))
		evaluated, _, err := log.Eval(x)
		c.Must(err)
		if got := gputest.Values(c, y)[0]; !(max(math.Abs(got-want), math.Abs(evaluated-want)) < 1e-12) {
			c.Errorf("Map gives %v and Eval %v, want %v", got, evaluated, want)
		}
	})
}

func TestAPowerOfASubnormalNumber(t *testing.T) {
	root := formula.MustParse(`func(x) { return pow(x, 0.25) }`)
	gputest.Run(t, func(c *gputest.Case) {
		y := gputest.Output[float64](c, gputest.Contiguous, []float64{0x1p-1060})
		c.Must(dense.Map(c.H, y, root, y))
		evaluated, _, err := root.Eval(0x1p-1060)
		c.Must(err)
		if got := gputest.Values(c, y)[0]; !near(got*0x1p265, 1, 1e-13) || !near(evaluated*0x1p265, 1, 1e-13) {
			c.Errorf("Map gives %v and Eval %v, want %v", got, evaluated, 0x1p-265)
		}
	})
}

// A compiler may know that each of these holds for every number.
func TestNoOrderHoldsForNaN(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, condition := range []string{"abs(x) >= 0", "abs(x) > -1", "-abs(x) < 1", "exp(x) >= 0", "tanh(x) >= -1"} {
			y := gputest.Output[float32](c, gputest.Contiguous, []float64{-2, math.NaN()}, 2)
			c.Must(dense.Map(c.H, y, formula.MustParse("func(x) { return where("+condition+", 3, 5) }"), y))
			gputest.Equal(c, y, []float64{3, 5})
		}
	})
}

func TestGradientsAtTheEdges(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, test := range []struct {
			text            string
			a, b, y, da, db []float64
		}{
			{ // The branch that is not taken is NaN or infinite, and so is its derivative.
				`func(a, b) { return where(a > 0, b*sqrt(a) + log(a), b) }`,
				[]float64{0, -1, 1, nan}, []float64{3, inf, 2, 5}, []float64{3, inf, 2, 5}, []float64{0, 0, 2, 0}, []float64{1, 1, 1, 1},
			},
			{ // A step that both branches share.
				`func(a, b) { r := 1/a; return where(b > 0, r, where(b < 0, -r, 7)) }`,
				[]float64{0, 2, 2, nan}, []float64{0, 1, -1, 0}, []float64{7, 0.5, -0.5, 7}, []float64{0, -0.25, 0.25, 0}, []float64{0, 0, 0, 0},
			},
			{ // Ties, NaN, and an infinite derivative that is passed over.
				`func(a, b) { return max(a, sqrt(b)) }`,
				[]float64{2, 1, nan, 1}, []float64{4, 0, 4, 4}, []float64{2, 1, nan, 2}, []float64{1, 1, 1, 0}, []float64{0, 0, 0, 0.25},
			},
			{
				`func(a, b) { return pow(a, b) }`,
				[]float64{0, 0, 1, 0}, []float64{0, 2, 3, 1}, []float64{1, 0, 1, 0}, []float64{0, 0, 3, 1}, []float64{0, 0, 0, 0},
			},
			{
				`func(a, b) { return relu(log(a)) + abs(b) }`,
				[]float64{0, 1, 0, 1}, []float64{0, -2, inf, 2}, []float64{0, 2, inf, 2}, []float64{0, 0, 0, 0}, []float64{0, -1, 1, 1},
			},
		} {
			in := func(values []float64) *dense.Tensor[float32] {
				return gputest.Input[float32](c, gputest.Contiguous, values, 4)
			}
			out := func() *dense.Tensor[float32] { return gputest.Output[float32](c, gputest.Contiguous, nil, 4) }
			y, da, db := out(), out(), out()
			c.Must(differentiate(c.H, y, formula.MustParse(test.text), []*dense.Tensor[float32]{in(test.a), in(test.b)}, []*dense.Tensor[float32]{da, db}, in([]float64{1, 1, 1, 1})))
			gputest.Equal(c, y, test.y)
			gputest.Equal(c, da, test.da)
			gputest.Equal(c, db, test.db)
		}
	})
}

func TestAReplayReadsAScalarAgain(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x, rate := gputest.Output[float32](c, gputest.Stepped, []float64{1, 2}, 2), gputest.Output[float32](c, gputest.Contiguous, nil)
		decay := formula.MustParse(`func(x, rate) { return x - rate*x }`)
		recording, err := c.H.Capture(func(h *handle.Handle) error { return dense.Map(h, x, decay, x, rate) })
		c.Must(err)
		defer recording.Close()
		for _, v := range []float64{0.5, 0.75} {
			c.Must(dense.Fill(c.H, rate, v))
			c.Must(recording.Replay())
		}
		gputest.Equal(c, x, []float64{0.125, 0.25})
	})
}

func TestManyGoroutinesAtAFirstUse(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x := gputest.Input[float32](c, gputest.Contiguous, []float64{1, 2}, 2)
		var results []*dense.Tensor[float32]
		var running sync.WaitGroup
		for range 16 {
			y := gputest.Output[float32](c, gputest.Contiguous, nil, 2)
			results = append(results, y)
			running.Go(func() {
				if err := dense.Map(c.H, y, formula.MustParse(`func(x) { return 17*x*x }`), x); err != nil {
					c.Error(err)
				}
			})
		}
		running.Wait()
		for _, y := range results {
			gputest.Equal(c, y, []float64{17, 68})
		}
	})
}
