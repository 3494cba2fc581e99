package attention_test

import (
	"math"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

const dropSide, dropHeads = 128, 4

// dropping returns a call with equal scores and the identity for v, and a function
// that reads from its result which entries were kept, as 1 or 0.
func dropping[T dense.Float](c *gputest.Case, mask testMask, rate float64, random *dense.Random) (call func(*handle.Handle) error, kept func() []float64) {
	identity := make([]float64, dropSide*dropSide)
	for i := range dropSide {
		identity[i*dropSide+i] = 1
	}
	m, zeros := mask.make(c), sparsetest.Zeros[T](c, dropSide, dropSide)
	v, out := gputest.Input[T](c, gputest.Contiguous, identity, dropSide, dropSide), sparsetest.Zeros[T](c, dropHeads, dropSide, dropSide)
	call = func(h *handle.Handle) error {
		return attention.Forward(h, out, m, zeros, zeros, v, attention.Options[T]{Dropout: rate, Random: random})
	}
	return call, func() []float64 {
		c.Helper()
		values := gputest.Values(c, out)
		want := make([]float64, len(values))
		for i, v := range values {
			if v != 0 {
				values[i], want[i] = 1, 1/(1-rate)/dropSide
			}
		}
		gputest.Expect(labelled(c, "out"), out, gputest.Want{Values: want})
		return values
	}
}

func keptOnce[T dense.Float](c *gputest.Case, mask testMask, rate float64, random *dense.Random) []float64 {
	call, kept := dropping[T](c, mask, rate, random)
	c.Must(call(c.H))
	return kept()
}

// expectShare fails the test unless the mean of x·y is within five standard deviations of share.
func expectShare(c *gputest.Case, what string, x, y []float64, share float64) {
	c.Helper()
	n, sum := min(len(x), len(y)), 0.0
	for i := range n {
		sum += x[i] * y[i]
	}
	// A product shares a factor with at most two others, which at most triples the variance.
	if got := sum / float64(n); math.Abs(got-share) > 5*math.Sqrt(3*share*(1-share)/float64(n)) {
		c.Errorf("%s: %.4f are kept, want %.4f", what, got, share)
	}
}

func TestDropoutIsIndependent(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		mask := fullOf(dropSide, dropSide)
		for _, rate := range []float64{0, 0.1, 0.5, 0.9, 1} {
			kept := keptOnce[float32](c, mask, rate, seeded(c, 1))
			expectShare(c, "alone", kept, kept, 1-rate)
			for what, distance := range map[string]int{
				"columns": 1, "columns 8 apart": 8, "rows": dropSide, "rows 8 apart": 8 * dropSide, "diagonals": 8*dropSide + 8, "heads": dropSide * dropSide,
			} {
				expectShare(c, "pairs of "+what, kept, kept[distance:], (1-rate)*(1-rate))
			}
			expectShare(c, "pairs of seeds", kept, keptOnce[float32](c, mask, rate, seeded(c, 2)), (1-rate)*(1-rate))
		}
	})
}

func TestDropoutTakesOneDraw(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		mask, random, twin := fullOf(dropSide, dropSide), seeded(c, 9), seeded(c, 9)
		keptOnce[half.BFloat16](c, mask, 0, random)
		call, kept := dropping[half.BFloat16](c, mask, 0.5, random)
		recording, err := c.H.Capture(call)
		sparsetest.Own(c, recording, err)
		var last []float64
		for draws := range 3 {
			gputest.Equal(labelled(c, "the state"), random.State(), []float64{9, 0, float64(draws), 0})
			c.Must(recording.Replay())
			now := kept()
			if !slices.Equal(now, keptOnce[half.BFloat16](c, mask, 0.5, twin)) {
				c.Errorf("replay %d drops other entries than a call does", draws)
			}
			if last != nil {
				expectShare(c, "pairs of replays", now, last, 0.25)
			}
			last = now
		}
	})
}

func TestDropoutIsTheSameEverywhere(t *testing.T) {
	var first []float64
	gputest.Run(t, func(c *gputest.Case) {
		full := fullOf(dropSide, dropSide)
		for _, mask := range []testMask{full, full.asPattern(), full.asView()} {
			for i, keptIn := range []func(*gputest.Case, testMask, float64, *dense.Random) []float64{
				keptOnce[float32], keptOnce[float64], keptOnce[half.Float16], keptOnce[half.BFloat16],
			} {
				if kept := keptIn(c, mask, 0.5, seeded(c, 3)); first == nil {
					first = kept
				} else if !slices.Equal(kept, first) {
					c.Errorf("%s in %s drops other entries than the first call", mask.name, []string{"f32", "f64", "f16", "bf16"}[i])
				}
			}
		}
	})
}

func TestDropoutByNodes(t *testing.T) {
	var cases []testCase
	for _, mask := range []testMask{scatteredMask, scatteredMask.asView(), shortCausal} {
		base := over(mask, 8).with(func(tc *testCase) { tc.dropout, tc.nodes = 0.4, true })
		cases = append(cases, base,
			base.with(func(tc *testCase) { tc.width, tc.score = 1, gatScoring }),
			base.with(func(tc *testCase) { tc.score, tc.keyHeads, tc.layout = gatv2Scoring, 1, gputest.Stepped }))
	}
	checkInTwoTypes(t, cases)
}
