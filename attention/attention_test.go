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

// bothKinds returns the trials that each change makes of one on a scattered mask,
// and of one on a clustered mask.
func bothKinds(changes ...func(*trial)) (trials []trial) {
	for _, base := range []trial{over(thinMask, 32), over(shortCausal, 64)} {
		for _, change := range changes {
			trials = append(trials, base.with(change))
		}
	}
	return trials
}

func TestGraphMasks(t *testing.T) {
	var trials []trial
	for i, mask := range graphSpecimens() {
		trials = append(trials, over(mask, []int{8, 32, 20}[i%3]),
			over(mask, 1).with(func(tr *trial) { tr.score, tr.valueWidth, tr.bias, tr.probabilities = gatScoring, 8, true, true }),
			over(mask, 4).with(func(tr *trial) { tr.score, tr.keyHeads, tr.dropout = gatv2Scoring, 1, 0.25 }))
	}
	tryAll(t, trials)
}

func TestSequenceMasks(t *testing.T) {
	var trials []trial
	for _, mask := range sequenceSpecimens() {
		trials = append(trials, over(mask, 64), over(mask, 128).with(func(tr *trial) { tr.items = nil }))
	}
	tryInTurns(t, trials)
}

func TestWidths(t *testing.T) {
	var trials []trial
	widths := [][2]int{{0, 8}, {8, 0}, {3, 256}, {256, 1}, {64, 128}, {128, 64}, {40, 24}, {192, 128}, {32, 256}}
	for _, width := range []int{0, 1, 3, 8, 16, 20, 32, 40, 64, 72, 128, 136, 255, 256} {
		widths = append(widths, [2]int{width, width})
	}
	for _, w := range widths {
		for _, mask := range []specimen{thinMask, slidingMask} {
			trials = append(trials, trial{mask: mask, width: w[0], valueWidth: w[1]})
		}
		trials = append(trials, over(thinMask, w[0]).with(func(tr *trial) { tr.score, tr.valueWidth = gatv2Scoring, w[1] }))
		if w[0] == w[1] {
			trials = append(trials, over(thinMask, 1).with(func(tr *trial) { tr.score, tr.valueWidth = gatScoring, w[1] }))
		}
	}
	tryAll(t, trials)
}

func TestHeadsAndBatches(t *testing.T) {
	heads := func(keyHeads int, items ...int) func(*trial) {
		return func(tr *trial) { tr.items, tr.keyHeads = items, keyHeads }
	}
	changes := []func(*trial){heads(0), heads(0, 1), heads(0, 5), heads(2, 4), heads(1, 3), heads(2, 6), heads(1, 8), heads(2, 2, 4), heads(1, 2, 1, 2, 2)}
	for _, axes := range []map[string][]int{
		{"q": {4}}, {"q": {2, 1}, "dOut": {}}, {"k": {2}, "v": {1, 2}}, {"k": {2, 1}}, {"v": {}, "dOut": {2, 1}},
		{"bias": {}}, {"bias": {4}}, {"bias": {2, 1}}, {"weights": {}}, {"weights": {4}},
	} {
		changes = append(changes, func(tr *trial) {
			tr.items, tr.keyHeads, tr.axes, tr.note = []int{2, 4}, 2, axes, fmt.Sprint("broadcast", axes)
			if tr.bias = axes["bias"] != nil; axes["weights"] != nil {
				tr.score, tr.width = gatv2Scoring, 8
			}
		})
	}
	tryInTurns(t, bothKinds(changes...))
}

func TestManyHeads(t *testing.T) {
	sparsetest.Long(t)
	t.Parallel()
	pair := trial{mask: ofGraph("pair", sparsetest.Listed(2, []int32{0, 1})), items: []int{70_000}, width: 1, valueWidth: 1}
	gputest.Run(t, func(c *gputest.Case) {
		c.Run("f32", tryEach[float32]([]trial{pair.with(func(tr *trial) { tr.score, tr.bias, tr.dropout = gatv2Scoring, true, 0.5 })}))
		c.Run("bf16", tryEach[half.BFloat16]([]trial{{mask: causalOf(2, 2), items: []int{70_000, 1}, width: 8, valueWidth: 8}}))
	})
}

var (
	tensorNames   = []string{"q", "k", "v", "bias", "weights", "dOut", "out", "lse", "probabilities", "dQ", "dK", "dV", "dBias", "dWeights"}
	gradientNames = tensorNames[9:]
)

// everything turns on all that a trial can have.
func everything(tr *trial) {
	tr.score, tr.width, tr.bias, tr.probabilities, tr.dropout = gatv2Scoring, 8, true, true, 0.25
}

func TestLayouts(t *testing.T) {
	var changes []func(*trial)
	for _, layout := range gputest.Layouts()[1:] {
		changes = append(changes, func(tr *trial) { tr.layout = layout }, func(tr *trial) { everything(tr); tr.layout = layout })
	}
	// One tensor that wide loads or stores cannot take must be noticed.
	for i, name := range []string{"q", "k", "v", "dOut", "out", "lse", "dQ", "dK", "dV"} {
		layout := []gputest.Layout{gputest.Misaligned, gputest.OddPitch, gputest.Stepped}[i%3]
		changes = append(changes, func(tr *trial) {
			tr.layouts, tr.note = map[string]gputest.Layout{name: layout}, fmt.Sprint(name, "-", layout)
		})
	}
	tryInTurns(t, bothKinds(changes...))
}

func TestPacked(t *testing.T) {
	gputest.RunFloats(t, packed[float32], packed[float64], packed[half.Float16], packed[half.BFloat16])
}

// packed has q, k and v, and their gradients, in [batch, nodes, heads of all three, width].
func packed[T dense.Float](c *gputest.Case) {
	for _, mask := range []specimen{ofGraph("square", sparsetest.Scattered(90, sparsetest.Cycle(90, 3, 0, 40, 1)...)), causalOf(90, 90)} {
		tr := trial{mask: mask, items: []int{2, 4}, keyHeads: 2, width: 32, valueWidth: 32, layout: gputest.Permuted}
		c.Run(tr.String(), func(c *gputest.Case) {
			x, dx := gputest.Input[T](c, gputest.Permuted, nil, 2, 8, 90, 32), gputest.Output[T](c, gputest.Permuted, nil, 2, 8, 90, 32)
			tryOn(c, tr, map[string]*dense.Tensor[T]{
				"q": x.Slice(1, 0, 4), "k": x.Slice(1, 4, 6), "v": x.Slice(1, 6, 8),
				"dQ": dx.Slice(1, 0, 4), "dK": dx.Slice(1, 4, 6), "dV": dx.Slice(1, 6, 8),
			})
		})
	}
}

func TestScores(t *testing.T) {
	var changes []func(*trial)
	for _, score := range []scoring{{"dot", 0.3}, {"dot", -0.2}, {"dot", 0}, gatScoring, {"gat", 0}, {"gat", -1.5}, gatv2Scoring, {"gatv2", 0}, {"gatv2", 2}} {
		for _, bias := range []bool{false, true} {
			changes = append(changes, func(tr *trial) {
				tr.score, tr.bias = score, bias
				tr.width = map[string]int{"dot": tr.width, "gat": 1, "gatv2": 8}[score.name]
			})
		}
	}
	tryInTurns(t, bothKinds(changes...))
}

func TestBiasDropoutAndProbabilities(t *testing.T) {
	var trials []trial
	for _, mask := range []specimen{scatteredMask, scatteredMask.asView(), slidingMask, slidingMask.asView()} {
		base := over(mask, 64).with(func(tr *trial) { tr.keyHeads = 1 })
		trials = append(trials,
			base.with(func(tr *trial) { tr.bias = true }),
			base.with(func(tr *trial) { tr.dropout = 0.3 }),
			base.with(func(tr *trial) { tr.probabilities, tr.omit = true, []string{"lse"} }),
			base.with(func(tr *trial) { tr.bias, tr.dropout, tr.probabilities = true, 0.6, true }))
	}
	trials = append(trials, over(slidingMask, 128).with(func(tr *trial) { tr.dropout = 0.1 }), over(holedMask, 32).with(func(tr *trial) { tr.dropout = 0.5 }))
	tryInTurns(t, append(trials, bothKinds(func(tr *trial) { tr.dropout = 1 }, func(tr *trial) { tr.omit = []string{"lse"} })...))
}

func TestSubsetsOfGradients(t *testing.T) {
	var trials []trial
	for subset := 1; subset < 1<<len(gradientNames); subset++ {
		var omit []string
		for i, name := range gradientNames {
			if subset>>i&1 == 1 {
				omit = append(omit, name)
			}
		}
		trials = append(trials, over(thinMask, 8).with(everything).with(func(tr *trial) { tr.omit = omit }))
		if !slices.Contains(omit, "dWeights") {
			trials = append(trials, over(thinMask, 1).with(func(tr *trial) { tr.score, tr.valueWidth, tr.bias, tr.omit = gatScoring, 8, true, omit }))
		}
		if subset < 8 {
			trials = append(trials, bothKinds(func(tr *trial) { tr.omit, tr.keyHeads = omit, 1 })...)
		}
	}
	tryInTurns(t, trials)
}

func TestEmptyShapes(t *testing.T) {
	var trials []trial
	for _, mask := range []specimen{
		ofGraph("no-queries", sparsetest.Scattered(5)), ofGraph("no-keys", sparsetest.Scattered(0, 0, 0, 0)),
		ofGraph("no-entries", sparsetest.Scattered(70, sparsetest.Cycle(90, 0)...)), fullOf(0, 40), fullOf(40, 0), fullOf(0, 0),
		predicateOf("nothing", 70, func(_, _ int) bool { return false }),
	} {
		trials = append(trials, over(mask, 64), over(mask, 8).with(everything))
	}
	tryAll(t, append(trials, bothKinds(
		func(tr *trial) { tr.items = []int{0} },
		func(tr *trial) { tr.items, tr.keyHeads = []int{0}, 2 },
		func(tr *trial) { everything(tr); tr.items = []int{0, 2} },
	)...))
}

// The first run of each call is direct or captured, on one thread or on several.
func TestSameBits(t *testing.T) {
	var trials []trial
	names := []string{sparsetest.CapturedFirst: "captured-first", sparsetest.Replayed: "replayed", sparsetest.OtherThreads: "other-threads"}
	for mode := sparsetest.CapturedFirst; mode <= sparsetest.OtherThreads; mode++ {
		for _, tr := range []trial{
			over(scatteredMask, 40), over(scatteredMask.asView(), 8).with(everything), over(causalOf(2, 3000), 16),
			over(slidingMask, 64).with(func(tr *trial) { tr.keyHeads, tr.dropout = 1, 0.25 }),
			over(shortCausal, 32).with(func(tr *trial) { tr.bias = true }), over(shortCausal.asPattern(), 64),
		} {
			trials = append(trials, tr.with(func(tr *trial) { tr.mode, tr.note = mode, names[mode] }))
		}
	}
	tryInTurns(t, trials)
}
