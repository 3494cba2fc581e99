package attention_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/testing/property"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/sddmm"
	"github.com/edgewise-go/edgewise/spmm"
)

func TestRandomCases(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, drawCase, checkNamed[float32], checkNamed[half.BFloat16], checkNamed[float64], checkNamed[half.Float16])
}

func drawMask(r *rapid.T, budget int) testMask {
	if rapid.Bool().Draw(r, "scattered") {
		return ofGraph("graph", sparsetest.DrawGraph(r, budget))
	}
	queries, keys := drawSides(r, budget)
	s := drawSequence(r, queries, keys)
	return property.OneOf(r, s, s, s.asPattern(), s.asView())
}

// drawSides draws those of a sequence's mask. A quarter of the time the queries are few, as in decoding.
func drawSides(r *rapid.T, budget int) (queries, keys int) {
	side := max(int(math.Sqrt(float64(budget)))/2, 140)
	queries, keys = property.Below(r, side), property.Below(r, side)
	if property.Below(r, 4) == 0 {
		queries, keys = queries%9, keys*max(side/140, 1)
	}
	return property.OneOf(r, queries, min(keys, side)), keys
}

// drawSequence draws a mask from a rule of any kind.
func drawSequence(r *rapid.T, queries, keys int) testMask {
	reach, step := property.Below(r, keys+1), 2+property.Below(r, 5)
	past := func(at, key int) bool { return key <= at && at-key <= reach }
	switch first := keys - queries; property.Below(r, 9) {
	case 0:
		return fullOf(queries, keys)
	case 1:
		return causalOf(queries, keys)
	case 2:
		return ofRule("causal-from-first", queries, keys, attention.Causal().FromFirstKey(), func(at, key int) bool { return key <= at-first })
	case 3:
		return ofRule(fmt.Sprint("dilated", reach, "by", step), queries, keys, attention.Dilated(reach, 0, step),
			func(at, key int) bool { return past(at, key) && (at-key)%step == 0 })
	case 4:
		return ofRule(fmt.Sprint("global", step, "window", reach), queries, keys, attention.Union(attention.Global(step), attention.Window(reach, 0)),
			func(at, key int) bool { return at == step || key == step || past(at, key) })
	case 5:
		return ofRule(fmt.Sprint("documents", reach), queries, keys, attention.Intersection(attention.Documents(reach, queries+keys), attention.Causal()).FromFirstKey(),
			func(at, key int) bool { return key <= at-first && at-first < reach == (key < reach) })
	case 6:
		side, layout := 8*step, make([][]int, max(queries, keys)/(8*step)+1)
		for i := range layout {
			layout[i] = []int{i, property.Below(r, len(layout))}[:property.Below(r, 3)]
		}
		return ofRule(fmt.Sprint("blocks", side), queries, keys, attention.Blocks(side, side, layout).FromFirstKey(),
			func(at, key int) bool { return slices.Contains(layout[(at-first)/side], key/side) })
	case 7:
		holed := func(row, key int) bool { return row%13 != step && key%11 != step && past(row+first, key) }
		return ofRule(fmt.Sprint("holed", reach, "at", step), queries, keys, attention.Predicate(holed).FromFirstKey(),
			func(at, key int) bool { return holed(at-first, key) })
	}
	return windowOf(queries, keys, reach, property.OneOf(r, 0, 0, 5, 200))
}

func drawCase(r *rapid.T) testCase {
	return drawCaseOver(r, func(r *rapid.T, budget int, _ []int, _ int) testMask { return drawMask(r, budget) })
}

// drawCaseOver gives drawMask the leading axes of the keys, and how many query heads share a key head.
func drawCaseOver(r *rapid.T, drawMask func(r *rapid.T, budget int, keyItems []int, group int) testMask) testCase {
	budget, items, group := property.Budget(r), sparsetest.DrawResult(r).Items, rapid.IntRange(1, 3).Draw(r, "group")
	mask := drawMask(r, budget/4, items, group)
	rows := group * mask.Load(items) / 2
	tc := testCase{
		mask: mask, items: items, width: sparsetest.DrawWidth(r, budget, rows), valueWidth: sparsetest.DrawWidth(r, budget, rows),
		score:   rapid.SampledFrom([]scoring{{}, {}, {"dot", -0.3}, gatScoring, gatv2Scoring}).Draw(r, "score"),
		bias:    rapid.Bool().Draw(r, "bias"),
		dropout: rapid.SampledFrom([]float64{0, 0, 0.4}).Draw(r, "dropout"), probabilities: rapid.Bool().Draw(r, "probabilities"),
		omit:    rapid.SliceOfNDistinct(rapid.SampledFrom(gradientNames), 0, 3, rapid.ID).Draw(r, "omit"),
		mode:    sparsetest.Mode(rapid.IntRange(0, int(sparsetest.OtherThreads)).Draw(r, "mode")),
		layouts: map[string]gputest.Layout{}, axes: map[string][]int{},
	}
	if rapid.Bool().Draw(r, "one width") {
		tc.valueWidth = tc.width
	}
	if mask.onDevice != nil {
		tc.bias, tc.probabilities = false, false
	}
	if tc.score == gatScoring {
		tc.width = 1
	}
	if last := len(tc.items) - 1; last >= 0 && tc.items[last] > 0 {
		tc.keyHeads = tc.items[last]
		tc.items = sparsetest.Shape(tc.items[:last], tc.keyHeads*group)
	}
	if rapid.Bool().Draw(r, "views") {
		for _, name := range tensorNames {
			items, _ := tc.shapeOf(name)
			operand := sparsetest.DrawOperand(r, sparsetest.Of(items...))
			if tc.layouts[name] = operand.Layout; name != "k" { // k keeps the number of key heads.
				tc.axes[name] = operand.Items
			}
		}
		tc.note = "views"
	}
	tc.sinks, tc.lseGrad = property.Below(r, 4) == 3, property.Below(r, 4) == 3
	tc = poisoned(tc)
	if poison := tc.edit; tc.sinks { // The gradient of a sink has a term for an empty row.
		tc.edit = func(name string, values []float64) {
			if name != "dOut" {
				poison(name, values)
			}
		}
	}
	return tc
}

func checkNamed[T dense.Float](c *gputest.Case, tc testCase) {
	c.Run(num.TypeOf[T]().String()+","+tc.String(), func(c *gputest.Case) {
		c.Log(tc.layouts, tc.axes)
		checkCase[T](c, tc)
	})
}

func TestAgreesWithThreeCalls(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, mask := range []testMask{scatteredMask, slidingMask} {
			c.Run(mask.name+",f32", func(c *gputest.Case) { threeCalls[float32](c, mask) })
			c.Run(mask.name+",f64", func(c *gputest.Case) { threeCalls[float64](c, mask) })
		}
	})
}

// threeCalls allows both ways the error that the oracle allows one.
func threeCalls[T dense.Float](c *gputest.Case, mask testMask) {
	const scale = 0.25
	tc := over(mask, 20).with(func(tc *testCase) { tc.score, tc.probabilities = scoring{"dot", scale}, true })
	fused := prepare(c, tc, map[string]*dense.Tensor[T]{})
	c.Call(fused.forward())
	c.Call(fused.backward())

	pattern, err := fused.made.Pattern(c.H)
	sparsetest.Own(c, pattern, err)
	in, apart := fused.tensors, &fixture[T]{testCase: tc, c: c, tensors: map[string]*dense.Tensor[T]{}}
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
