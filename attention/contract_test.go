package attention_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

var notANumber, minusInf = math.NaN(), math.Inf(-1)

// namedValues are the values of tensors, by name.
type namedValues map[string][]float64

// worked runs a case of width 1 on the given inputs, and zeros for the others.
// The results must be those given, to the six digits of 0.268941.
func worked[T dense.Float](c *gputest.Case, name string, tc testCase, inputs, results namedValues) {
	c.Run(name, func(c *gputest.Case) {
		tc.width, tc.valueWidth, tc.bias, tc.probabilities = 1, 1, inputs["bias"] != nil, results["probabilities"] != nil
		tc.edit = func(name string, values []float64) {
			clear(values)
			copy(values, inputs[name])
		}
		tensors := map[string]*dense.Tensor[T]{}
		checkOn(c, tc, tensors)
		for name, want := range results {
			slack := slices.Repeat([]float64{1e-6}, len(want))
			if num.TypeOf[T]().Size() == 2 { // Probabilities may be rounded before their products.
				for i, v := range want {
					slack[i] += math.Abs(v) * 0x1p-8
				}
			}
			gputest.Expect(labelled(c, name), tensors[name], gputest.Want{Values: want, Slack: slack})
		}
	})
}

func TestWorkedExamples(t *testing.T) {
	gputest.RunFloats(t, workedExamples[float32], workedExamples[float64], workedExamples[half.Float16], workedExamples[half.BFloat16])
}

func workedExamples[T dense.Float](c *gputest.Case) {
	both := []int32{0, 1}
	worked[T](c, "empty and masked rows", testCase{mask: ofGraph("", sparsetest.Listed(2, both, nil, both, both))},
		namedValues{"v": {2, 6}, "k": {1, 2}, "bias": {0, 0, minusInf, minusInf, minusInf, 0}, "dOut": {1, 1, 1, 1}},
		namedValues{"out": {4, 0, 0, 6}, "probabilities": {0.5, 0.5, 0, 0, 0, 1}, "dQ": {1, 0, 0, 0}, "dV": {0.5, 1.5}, "dBias": {-1, 1, 0, 0, 0, 0}})
	// A bfloat16 cannot hold 1001, so the scores are sums.
	worked[T](c, "own maximum", testCase{mask: fullOf(2, 2)},
		namedValues{"q": {1000, -1000}, "k": {1, 1}, "bias": {0, 1, -1, 0}, "v": {0, 1}},
		namedValues{"out": {0.731059, 0.731059}, "probabilities": {0.268941, 0.731059, 0.268941, 0.731059}})
	// A float32 of 10⁹ cannot hold the logarithm of a sum beside the maximum.
	worked[T](c, "ties among very large scores", testCase{mask: fullOf(4, 3)},
		namedValues{"q": {30000, 41000, 52000, 63000}, "k": {30000, 30000, 20000}, "v": {2, 6, 100}, "dOut": {1, 1, 1, 1}},
		namedValues{"out": {4, 4, 4, 4}, "dV": {2, 2, 0}})
	worked[T](c, "ties among very small scores", testCase{mask: fullOf(4, 3)},
		namedValues{"q": {30000, 41000, 52000, 63000}, "k": {-30000, -30000, -40000}, "bias": {0}, "v": {2, 6, 100}, "dOut": {1, 1, 1, 1}},
		namedValues{"out": {4, 4, 4, 4}, "dV": {2, 2, 0}})
	worked[T](c, "unattended key", testCase{mask: ofGraph("", sparsetest.Listed(3, both))},
		namedValues{"v": {2, 6, notANumber}, "k": {0, 0, notANumber}, "dOut": {1}},
		namedValues{"out": {4}, "dQ": {0}, "dK": {0, 0, 0}, "dV": {0.5, 0.5, 0}})
	worked[T](c, "a key outside the ranges, and an empty range", testCase{mask: ofRanges("", nil, 2, 3, func(_, query int) (lo, hi int) { return 2 * query, 2 })},
		namedValues{"q": {0, notANumber}, "v": {2, 6, notANumber}, "k": {0, 0, notANumber}, "dOut": {1, notANumber}},
		namedValues{"out": {4, 0}, "dQ": {0, 0}, "dK": {0, 0, 0}, "dV": {0.5, 0.5, 0}})
	worked[T](c, "a window for each head of a group", testCase{mask: ofRanges("", []int{2}, 2, 2, windows(1, 2)), items: []int{2}, keyHeads: 1},
		namedValues{"v": {10, 20}, "dOut": {1, 1, 1, 1}}, namedValues{"out": {10, 20, 10, 15}, "dV": {2.5, 1.5}})
	worked[T](c, "NaN under a bias of −Inf", testCase{mask: fullOf(1, 2)},
		namedValues{"v": {1, notANumber}, "k": {0, notANumber}, "bias": {0, minusInf}, "dOut": {1}},
		namedValues{"out": {1}, "probabilities": {1, 0}, "dQ": {0}, "dK": {0, 0}, "dV": {1, 0}, "dBias": {0, 0}})
	worked[T](c, "groups", testCase{mask: fullOf(1, 1), items: []int{6}, keyHeads: 2},
		namedValues{"v": {10, 20}, "dOut": {1, 1, 1, 1, 1, 1}},
		namedValues{"out": {10, 10, 10, 20, 20, 20}, "dV": {3, 3}})
	worked[T](c, "causal", testCase{mask: causalOf(2, 3)}, namedValues{"v": {3, 6, 12}}, namedValues{"out": {4.5, 7}})
	fromFirst := ofRule("", 2, 3, attention.Causal().FromFirstKey(), func(at, key int) bool { return key < at })
	worked[T](c, "causal from the first key", testCase{mask: fromFirst}, namedValues{"v": {3, 6, 12}}, namedValues{"out": {3, 4.5}})
	worked[T](c, "the derivative of GAT at zero", testCase{mask: fullOf(1, 2), score: scoring{"gat", 0.25}},
		namedValues{"v": {2, 6}, "dOut": {1}}, namedValues{"out": {4}, "dK": {-0.25, 0.25}})
}

// editRows returns an edit that calls f with each row of q, k, v and dOut.
func editRows(tc testCase, f func(name string, row int, values []float64)) func(string, []float64) {
	return func(name string, values []float64) {
		if _, inner := tc.shapeOf(name); len(inner) == 2 && inner[1] > 0 {
			for i := range len(values) / inner[1] {
				f(name, i%inner[0], values[i*inner[1]:][:inner[1]])
			}
		}
	}
}

// poisoned fills the rows of operands that have no entry with NaN and infinities.
func poisoned(tc testCase) testCase {
	inRow, inCol := tc.mask.Lengths(), tc.mask.T().Lengths()
	entries := map[string][]int{"q": inRow, "dOut": inRow, "k": inCol, "v": inCol}
	tc.edit = editRows(tc, func(name string, row int, values []float64) {
		if entries[name][row] == 0 {
			for j := range values {
				values[j] = []float64{notANumber, minusInf, -minusInf}[row%3]
			}
		}
	})
	return tc
}

func TestUnusedRowsHoldAnything(t *testing.T) {
	var cases []testCase
	// In the window the first keys are unattended, and the causal mask has empty rows.
	for _, mask := range []testMask{thinMask, thinMask.asView(), holedMask, holedMask.asPattern(), windowOf(70, 333, 100, 0), windowOf(2, 3000, 1500, 0), causalOf(150, 100)} {
		cases = append(cases, poisoned(over(mask, 64)),
			poisoned(testCase{mask: mask, width: 128, valueWidth: 40, bias: true, dropout: 0.25}),
			poisoned(testCase{mask: mask, width: 1, valueWidth: 8, score: gatScoring}),
			poisoned(testCase{mask: mask, width: 3, valueWidth: 3, score: gatv2Scoring}))
	}
	checkInTwoTypes(t, cases)
}

// A bias of −Inf takes out whole rows, the first or the last keys of rows, and single entries.
func TestMaskingBias(t *testing.T) {
	var cases []testCase
	for _, mask := range []testMask{scatteredMask, causalOf(100, 230), causalOf(4, 5000), causalOf(4, 5000).asPattern()} {
		edit := func(name string, values []float64) {
			for i := 0; name == "bias" && i < len(values); i++ {
				row, col := int(mask.Row[i%mask.Entries()]), int(mask.Col[i%mask.Entries()])
				if [...]bool{true, col < mask.Cols*7/8, col > mask.Cols/8, col%3 == 0, false}[row%5] {
					values[i] = minusInf
				}
			}
		}
		base := testCase{mask: mask, width: 1, valueWidth: 32, bias: true, edit: edit}
		cases = append(cases, base.with(func(tc *testCase) { tc.width = 32 }))
		for _, score := range []scoring{{"dot", -1}, {"gat", 0}, {"gat", -1}, gatv2Scoring} {
			cases = append(cases, base.with(func(tc *testCase) { tc.score, tc.probabilities, tc.valueWidth = score, true, 2 }))
		}
	}
	checkInTwoTypes(t, cases)
}

// The first column of q and k adds about ±1000 to whole rows, or makes the
// maximum of a row rise or fall by hundreds along it.
func TestLargeScores(t *testing.T) {
	var cases []testCase
	for _, mask := range []testMask{scatteredMask, causalOf(100, 330), causalOf(2, 5000)} {
		for _, rising := range []bool{false, true} {
			tc := testCase{mask: mask, width: 32, valueWidth: 32, score: scoring{"dot", 0.25}, note: fmt.Sprint("rising=", rising)}
			tc.edit = editRows(tc, func(name string, row int, values []float64) {
				switch {
				case name == "q":
					values[0] = float64(1000 - row%2*2000)
				case name == "k" && rising:
					values[0] = 4 * float64(row) / float64(mask.Cols)
				case name == "k":
					values[0] = 4
				}
			})
			cases = append(cases, tc)
		}
	}
	checkInAllTypes(t, cases)
}

// On a scattered mask a NaN reaches the rows that attend to it, and no others.
func TestNaNPassesThrough(t *testing.T) {
	var cases []testCase
	mask := ofGraph("sparse", sparsetest.Scattered(3000, sparsetest.Cycle(40, 3, 0, 1, 37)...))
	for _, spoilt := range []string{"q", "k", "v", "dOut"} {
		tc := over(mask, 8).with(func(tc *testCase) { tc.note = "in-" + spoilt })
		tc.edit = editRows(tc, func(name string, row int, values []float64) {
			if at := map[string]int32{"q": 3, "dOut": 3, "k": mask.Col[10], "v": mask.Col[10]}[name]; name == spoilt && row == int(at) {
				values[5] = notANumber
			}
		})
		cases = append(cases, tc)
	}
	checkInAllTypes(t, cases)
}
