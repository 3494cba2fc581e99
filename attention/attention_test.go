package attention_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// bothKinds returns the cases that each change makes of one on a scattered mask,
// and of one on a clustered mask.
func bothKinds(changes ...func(*testCase)) (cases []testCase) {
	for _, base := range []testCase{over(thinMask, 32), over(shortCausal, 64)} {
		for _, change := range changes {
			cases = append(cases, base.with(change))
		}
	}
	return cases
}

func TestGraphMasks(t *testing.T) {
	var cases []testCase
	for i, mask := range graphMasks() {
		cases = append(cases, over(mask, []int{8, 32, 20}[i%3]),
			over(mask, 1).with(func(tc *testCase) { tc.score, tc.valueWidth, tc.bias, tc.probabilities = gatScoring, 8, true, true }),
			over(mask, 4).with(func(tc *testCase) { tc.score, tc.keyHeads, tc.dropout = gatv2Scoring, 1, 0.25 }))
	}
	checkInAllTypes(t, cases)
}

func TestSequenceMasks(t *testing.T) {
	var cases []testCase
	for _, mask := range sequenceMasks() {
		cases = append(cases, over(mask, 64), over(mask, 128).with(func(tc *testCase) { tc.items = nil }))
	}
	checkInTwoTypes(t, cases)
}

func TestWidths(t *testing.T) {
	var cases []testCase
	widths := [][2]int{{0, 8}, {8, 0}, {3, 256}, {256, 1}, {64, 128}, {128, 64}, {40, 24}, {192, 128}, {32, 256}}
	for _, width := range []int{0, 1, 3, 8, 16, 20, 32, 40, 64, 72, 128, 136, 255, 256} {
		widths = append(widths, [2]int{width, width})
	}
	for _, w := range widths {
		for _, mask := range []testMask{thinMask, slidingMask} {
			cases = append(cases, testCase{mask: mask, width: w[0], valueWidth: w[1]})
		}
		cases = append(cases, over(thinMask, w[0]).with(func(tc *testCase) { tc.score, tc.valueWidth = gatv2Scoring, w[1] }))
		if w[0] == w[1] {
			cases = append(cases, over(thinMask, 1).with(func(tc *testCase) { tc.score, tc.valueWidth = gatScoring, w[1] }))
		}
	}
	checkInAllTypes(t, cases)
}

func TestHeadsAndBatches(t *testing.T) {
	heads := func(keyHeads int, items ...int) func(*testCase) {
		return func(tc *testCase) { tc.items, tc.keyHeads = items, keyHeads }
	}
	changes := []func(*testCase){heads(0), heads(0, 1), heads(0, 5), heads(2, 4), heads(1, 3), heads(2, 6), heads(1, 8), heads(2, 2, 4), heads(1, 2, 1, 2, 2)}
	for _, axes := range []map[string][]int{
		{"q": {4}}, {"q": {2, 1}, "dOut": {}}, {"k": {2}, "v": {1, 2}}, {"k": {2, 1}}, {"v": {}, "dOut": {2, 1}},
		{"bias": {}}, {"bias": {4}}, {"bias": {2, 1}}, {"weights": {}}, {"weights": {4}},
	} {
		changes = append(changes, func(tc *testCase) {
			tc.items, tc.keyHeads, tc.axes, tc.note = []int{2, 4}, 2, axes, fmt.Sprint("broadcast", axes)
			if tc.bias = axes["bias"] != nil; axes["weights"] != nil {
				tc.score, tc.width = gatv2Scoring, 8
			}
		})
	}
	checkInTwoTypes(t, bothKinds(changes...))
}

func TestManyHeads(t *testing.T) {
	sparsetest.Long(t)
	t.Parallel()
	pair := testCase{mask: ofGraph("pair", sparsetest.Listed(2, []int32{0, 1})), items: []int{70_000}, width: 1, valueWidth: 1}
	gputest.Run(t, func(c *gputest.Case) {
		c.Run("f32", checkEach[float32]([]testCase{pair.with(func(tc *testCase) { tc.score, tc.bias, tc.dropout = gatv2Scoring, true, 0.5 })}))
		c.Run("bf16", checkEach[half.BFloat16]([]testCase{{mask: causalOf(2, 2), items: []int{70_000, 1}, width: 8, valueWidth: 8}}))
	})
}

var (
	tensorNames   = []string{"q", "k", "v", "bias", "weights", "dOut", "out", "lse", "probabilities", "dQ", "dK", "dV", "dBias", "dWeights"}
	gradientNames = tensorNames[9:]
)

// everything turns on all that a case can have.
func everything(tc *testCase) {
	tc.score, tc.width, tc.bias, tc.probabilities, tc.dropout = gatv2Scoring, 8, true, true, 0.25
}

func TestLayouts(t *testing.T) {
	var changes []func(*testCase)
	for _, layout := range gputest.Layouts()[1:] {
		changes = append(changes, func(tc *testCase) { tc.layout = layout }, func(tc *testCase) { everything(tc); tc.layout = layout })
	}
	// One tensor that wide loads or stores cannot take must be noticed.
	for i, name := range []string{"q", "k", "v", "dOut", "out", "lse", "dQ", "dK", "dV"} {
		layout := []gputest.Layout{gputest.Misaligned, gputest.OddPitch, gputest.Stepped}[i%3]
		changes = append(changes, func(tc *testCase) {
			tc.layouts, tc.note = map[string]gputest.Layout{name: layout}, fmt.Sprint(name, "-", layout)
		})
	}
	checkInTwoTypes(t, bothKinds(changes...))
}

func TestPacked(t *testing.T) {
	gputest.RunFloats(t, packed[float32], packed[float64], packed[half.Float16], packed[half.BFloat16])
}

// packed has q, k and v, and their gradients, in [batch, nodes, heads of all three, width].
func packed[T dense.Float](c *gputest.Case) {
	for _, mask := range []testMask{ofGraph("square", sparsetest.Scattered(90, sparsetest.Cycle(90, 3, 0, 40, 1)...)), causalOf(90, 90)} {
		tc := testCase{mask: mask, items: []int{2, 4}, keyHeads: 2, width: 32, valueWidth: 32, layout: gputest.Permuted}
		c.Run(tc.String(), func(c *gputest.Case) {
			x, dx := gputest.Input[T](c, gputest.Permuted, nil, 2, 8, 90, 32), gputest.Output[T](c, gputest.Permuted, nil, 2, 8, 90, 32)
			checkOn(c, tc, map[string]*dense.Tensor[T]{
				"q": x.Slice(1, 0, 4), "k": x.Slice(1, 4, 6), "v": x.Slice(1, 6, 8),
				"dQ": dx.Slice(1, 0, 4), "dK": dx.Slice(1, 4, 6), "dV": dx.Slice(1, 6, 8),
			})
		})
	}
}

func TestScores(t *testing.T) {
	var changes []func(*testCase)
	for _, score := range []scoring{{"dot", 0.3}, {"dot", -0.2}, {"dot", 0}, gatScoring, {"gat", 0}, {"gat", -1.5}, gatv2Scoring, {"gatv2", 0}, {"gatv2", 2}} {
		for _, bias := range []bool{false, true} {
			changes = append(changes, func(tc *testCase) {
				tc.score, tc.bias = score, bias
				tc.width = map[string]int{"dot": tc.width, "gat": 1, "gatv2": 8}[score.name]
			})
		}
	}
	checkInTwoTypes(t, bothKinds(changes...))
}

func TestBiasDropoutAndProbabilities(t *testing.T) {
	var cases []testCase
	for _, mask := range []testMask{scatteredMask, scatteredMask.asView(), slidingMask, slidingMask.asView()} {
		base := over(mask, 64).with(func(tc *testCase) { tc.keyHeads = 1 })
		cases = append(cases,
			base.with(func(tc *testCase) { tc.bias = true }),
			base.with(func(tc *testCase) { tc.dropout = 0.3 }),
			base.with(func(tc *testCase) { tc.probabilities, tc.omit = true, []string{"lse"} }),
			base.with(func(tc *testCase) { tc.bias, tc.dropout, tc.probabilities = true, 0.6, true }))
	}
	cases = append(cases, over(slidingMask, 128).with(func(tc *testCase) { tc.dropout = 0.1 }), over(holedMask, 32).with(func(tc *testCase) { tc.dropout = 0.5 }))
	checkInTwoTypes(t, append(cases, bothKinds(func(tc *testCase) { tc.dropout = 1 }, func(tc *testCase) { tc.omit = []string{"lse"} })...))
}

func TestSubsetsOfGradients(t *testing.T) {
	var cases []testCase
	for subset := 1; subset < 1<<len(gradientNames); subset++ {
		var omit []string
		for i, name := range gradientNames {
			if subset>>i&1 == 1 {
				omit = append(omit, name)
			}
		}
		cases = append(cases, over(thinMask, 8).with(everything).with(func(tc *testCase) { tc.omit = omit }))
		if !slices.Contains(omit, "dWeights") {
			cases = append(cases, over(thinMask, 1).with(func(tc *testCase) { tc.score, tc.valueWidth, tc.bias, tc.omit = gatScoring, 8, true, omit }))
		}
		if subset < 8 {
			cases = append(cases, bothKinds(func(tc *testCase) { tc.omit, tc.keyHeads = omit, 1 })...)
		}
	}
	checkInTwoTypes(t, cases)
}

func TestEmptyShapes(t *testing.T) {
	var cases []testCase
	for _, mask := range []testMask{
		ofGraph("no-queries", sparsetest.Scattered(5)), ofGraph("no-keys", sparsetest.Scattered(0, 0, 0, 0)),
		ofGraph("no-entries", sparsetest.Scattered(70, sparsetest.Cycle(90, 0)...)), fullOf(0, 40), fullOf(40, 0), fullOf(0, 0),
		predicateOf("nothing", 70, func(_, _ int) bool { return false }),
	} {
		cases = append(cases, over(mask, 64), over(mask, 8).with(everything))
	}
	checkInAllTypes(t, append(cases, bothKinds(
		func(tc *testCase) { tc.items = []int{0} },
		func(tc *testCase) { tc.items, tc.keyHeads = []int{0}, 2 },
		func(tc *testCase) { everything(tc); tc.items = []int{0, 2} },
	)...))
}

// The first run of each call is direct or captured, on one thread or on several.
func TestSameBits(t *testing.T) {
	var cases []testCase
	names := []string{sparsetest.CapturedFirst: "captured-first", sparsetest.Replayed: "replayed", sparsetest.OtherThreads: "other-threads"}
	for mode := sparsetest.CapturedFirst; mode <= sparsetest.OtherThreads; mode++ {
		for _, tc := range []testCase{
			over(scatteredMask, 40), over(scatteredMask.asView(), 8).with(everything), over(causalOf(2, 3000), 16),
			over(slidingMask, 64).with(func(tc *testCase) { tc.keyHeads, tc.dropout = 1, 0.25 }),
			over(shortCausal, 32).with(func(tc *testCase) { tc.bias = true }), over(shortCausal.asPattern(), 64),
		} {
			cases = append(cases, tc.with(func(tc *testCase) { tc.mode, tc.note = mode, names[mode] }))
		}
	}
	checkInTwoTypes(t, cases)
}
