package attention_test

import (
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparsetest"
	"github.com/edgewise-go/edgewise/sddmm"
	"github.com/edgewise-go/edgewise/spmm"
)

func TestAnyTrial(t *testing.T) {
	sparsetest.Property(t, drawTrial, tryNamed[float32], tryNamed[half.BFloat16], tryNamed[float64], tryNamed[half.Float16])
}

func drawSpecimen(r *rapid.T) specimen {
	if rapid.Bool().Draw(r, "scattered") {
		return ofGraph("graph", sparsetest.DrawGraph(r))
	}
	size := rapid.OneOf(rapid.IntRange(0, 70), rapid.IntRange(60, 140))
	s := windowOf(size.Draw(r, "queries"), size.Draw(r, "keys"), size.Draw(r, "before"), rapid.SampledFrom([]int{0, 0, 5, 200}).Draw(r, "after"))
	return rapid.SampledFrom([]specimen{s, s, s.asPattern(), s.asView()}).Draw(r, "form")
}

func drawTrial(r *rapid.T) trial {
	result := sparsetest.DrawResult(r)
	tr := trial{
		mask: drawSpecimen(r), items: result.Items, width: sparsetest.DrawWidth(r), valueWidth: sparsetest.DrawWidth(r),
		score:   rapid.SampledFrom([]scoring{{}, {}, {"dot", -0.3}, gatScoring, gatv2Scoring}).Draw(r, "score"),
		bias:    rapid.Bool().Draw(r, "bias"),
		dropout: rapid.SampledFrom([]float64{0, 0, 0.4}).Draw(r, "dropout"), probabilities: rapid.Bool().Draw(r, "probabilities"),
		omit:    rapid.SliceOfNDistinct(rapid.SampledFrom(gradientNames), 0, 3, rapid.ID).Draw(r, "omit"),
		mode:    sparsetest.Mode(rapid.IntRange(0, int(sparsetest.OtherThreads)).Draw(r, "mode")),
		layouts: map[string]gputest.Layout{}, axes: map[string][]int{},
	}
	if tr.score == gatScoring {
		tr.width = 1
	}
	if last := len(tr.items) - 1; last >= 0 && tr.items[last] > 0 {
		tr.keyHeads = tr.items[last]
		tr.items = sparsetest.Shape(tr.items[:last], tr.keyHeads*rapid.IntRange(1, 3).Draw(r, "group"))
	}
	if rapid.Bool().Draw(r, "views") {
		for _, name := range tensorNames {
			items, _ := tr.shapeOf(name)
			operand := sparsetest.DrawOperand(r, sparsetest.Of(items...))
			if tr.layouts[name] = operand.Layout; name != "k" { // k keeps the number of key heads.
				tr.axes[name] = operand.Items
			}
		}
		tr.note = "views"
	}
	return poisoned(tr)
}

func tryNamed[T dense.Float](c *gputest.Case, tr trial) {
	c.Run(num.TypeOf[T]().String()+","+tr.String(), func(c *gputest.Case) {
		c.Log(tr.layouts, tr.axes)
		try[T](c, tr)
	})
}

func TestAgreesWithThreeCalls(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, mask := range []specimen{scatteredMask, slidingMask} {
			c.Run(mask.name+",f32", func(c *gputest.Case) { threeCalls[float32](c, mask) })
			c.Run(mask.name+",f64", func(c *gputest.Case) { threeCalls[float64](c, mask) })
		}
	})
}

// threeCalls allows both ways the error that the oracle allows one.
func threeCalls[T dense.Float](c *gputest.Case, mask specimen) {
	const scale = 0.25
	tr := over(mask, 20).with(func(tr *trial) { tr.score, tr.probabilities = scoring{"dot", scale}, true })
	fused := prepare(c, tr, map[string]*dense.Tensor[T]{})
	c.Call(fused.forward())
	c.Call(fused.backward())

	pattern, err := fused.made.Pattern(c.H)
	sparsetest.Own(c, pattern, err)
	in, apart := fused.tensors, &attempt[T]{trial: tr, c: c, tensors: map[string]*dense.Tensor[T]{}}
	p, d := sparsetest.On(c, pattern, apart.output("probabilities")), sparsetest.On(c, pattern, apart.output("dBias"))
	c.Must(unfused(c.H, apart.output("out"), p, scale, in["q"], in["k"], in["v"]))
	c.Must(spmm.Mul(c.H, apart.output("dV"), p.T(), in["dOut"]))
	c.Must(sddmm.Mul(c.H, d, in["dOut"], in["v"].T()))
	c.Must(csr.SoftmaxGrad(c.H, d, p, d))
	c.Must(spmm.MulAdd(c.H, apart.output("dQ"), scale, d, in["k"], 0))
	c.Must(spmm.MulAdd(c.H, apart.output("dK"), scale, d.T(), in["q"], 0))

	wants := fused.oracle()
	for name, t := range apart.tensors {
		copy(wants[name].Values, gputest.Values(c, t))
		floats.Scale(2, wants[name].Slack)
	}
	fused.expect(wants, "out", "probabilities", "dQ", "dK", "dV")
}
