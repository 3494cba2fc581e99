package attention_test

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

func modified(m *modifier, cases ...testCase) []testCase {
	for i := range cases {
		cases[i].modify = m
	}
	return cases
}

func TestFormulas(t *testing.T) {
	grouped := testCase{mask: shortCausal, items: []int{2, 4}, keyHeads: 2, width: 24, valueWidth: 40, layout: gputest.Stepped}
	for _, m := range []*modifier{softCap, alibi, causalBias, buckets, pairs, sieve} {
		cases := []testCase{over(slidingMask, 64), grouped, over(windowOf(150, 150, 2, 0).asPattern(), 32), over(causalOf(2, 3000), 8)}
		if m != causalBias && m != sieve {
			cases = append(cases, over(scatteredMask, 32), over(causalOf(90, 50), 16))
		}
		t.Run(m.name, func(t *testing.T) { checkInTwoTypes(t, modified(m, cases...)) })
	}
}

// Between them these take every kernel that has a place for a formula.
func TestFormulaInEveryKernel(t *testing.T) {
	var cases []testCase
	for _, width := range []int{64, 128, 136} {
		plain := testCase{mask: windowOf(170, 190, 100, 0), items: []int{2}, keyHeads: 1, width: width, valueWidth: width, sinks: true, lseGrad: true}
		cases = append(cases, plain, plain.with(func(tc *testCase) { tc.bias, tc.dropout, tc.probabilities = true, 0.25, true }))
	}
	cases = append(cases, over(holedMask, 64), over(holedMask, 7).with(everything),
		over(thinMask, 1).with(func(tc *testCase) { tc.score, tc.valueWidth, tc.bias = gatScoring, 8, true }))
	checkInAllTypes(t, modified(buckets, cases...))
}

// A GPU takes seconds to compile each formula, and so has only some of them.
func TestRandomFormulas(t *testing.T) {
	checks := []func(*gputest.Case, testCase){checkNamed[half.BFloat16], checkNamed[float32], checkNamed[half.Float16], checkNamed[float64]}
	for seed := range 24 {
		tc := over([]testMask{windowOf(90, 100, 40, 10), shortCausal, thinMask}[seed%3], 16)
		tc.modify = randomModifier(uint64(seed))
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			gputest.Run(t, func(c *gputest.Case) {
				if c.H.Backend() == handle.CPU || seed < 8 {
					checks[seed%len(checks)](c, tc)
				}
			})
		})
	}
}

func TestFormulaSubsetsOfGradients(t *testing.T) {
	checkInTwoTypes(t, modified(alibi, bothKinds(
		func(tc *testCase) { tc.omit = []string{"dQ", "dK", "dV"} },
		func(tc *testCase) { tc.omit, tc.sinks = []string{"dQ", "dK", "dV"}, true },
		func(tc *testCase) { tc.mask = fullOf(0, 5) },
		func(tc *testCase) { tc.mask, tc.sinks = fullOf(5, 0), true },
		func(tc *testCase) { tc.items = []int{0, 2} },
	)...))
}

func TestFormulaGivesTheSameBits(t *testing.T) {
	cases := []testCase{over(causalOf(333, 333), 32), over(scatteredMask, 32)}
	for i := range cases {
		cases[i].mode = sparsetest.OtherThreads
	}
	checkInTwoTypes(t, append(modified(buckets, cases[0], cases[1]), modified(pairs, cases[0], cases[1])...))
}

func TestFormulaKeepsNonFiniteToItsSums(t *testing.T) {
	var cases []testCase
	for i, operand := range []string{"q", "k", "v", "dOut"} {
		for _, tc := range []testCase{{width: 24, valueWidth: 40}, {width: 128, valueWidth: 72}, {width: 8, valueWidth: 64, dropout: 0.3, bias: true}} {
			tc.mask, tc.items, tc.keyHeads = causalOf(150, 150), []int{2}, 1
			cases = append(cases, spoiled(tc, operand, []int{40, 149}[i%3%2+i%3/2], notANumber))
		}
	}
	checkInTwoTypes(t, modified(causalBias, append(cases, poisoned(over(windowOf(70, 333, 100, 0), 64)))...))
}

// A soft cap would turn −Inf into a number.
func TestFormulaLeavesAMaskingBias(t *testing.T) {
	var cases []testCase
	for _, mask := range []testMask{scatteredMask, shortCausal} {
		tc := testCase{mask: mask, width: 32, valueWidth: 32, bias: true, edit: func(name string, values []float64) {
			for i := range values {
				if name == "bias" && (mask.Row[i] == 3 || mask.Col[i] == 5) {
					values[i] = minusInf
				} else if (name == "k" || name == "v") && i/32 == 5 {
					values[i] = notANumber
				}
			}
		}}
		cases = append(cases, tc, tc)
	}
	checkInTwoTypes(t, modified(softCap, cases...))
}

func TestFormulaWithLargeScores(t *testing.T) {
	far := &modifier{"far", `func(score, gain) { return gain*score - 2e6*(query == 50) }`, func(extent) [][]int { return [][]int{{1}} }, func(p *point) float64 {
		if p.query == 50 {
			return p.read(0)*p.score - 2e6
		}
		return p.read(0) * p.score
	}}
	gputest.Run(t, func(c *gputest.Case) {
		// Row 50 has only the sum of its probabilities to go by.
		a := prepare(c, modified(far, over(shortCausal, 64))[0], map[string]*dense.Tensor[half.BFloat16]{})
		c.Must(cmp.Or(dense.Fill(c.H, a.tensors["v"], 1), dense.Fill(c.H, a.tensors["dOut"], 1), a.forward()(c.H), a.backward()(c.H)))
		var sum float64
		for _, v := range gputest.Values(c, a.tensors["dV"]) {
			sum += v
		}
		if want := float64(2 * shortCausal.Rows * 64); !(math.Abs(sum-want) < want/500) {
			c.Errorf("dV sums to %v, want %v", sum, want)
		}
	})
}

func TestSinksAndTheGradientOfTheLogSumExp(t *testing.T) {
	var cases []testCase
	decoding := testCase{mask: causalOf(2, 3000), items: []int{2, 6}, keyHeads: 2, width: 64, valueWidth: 64, axes: map[string][]int{"sinks": {6}}}
	for _, tc := range []testCase{over(scatteredMask, 32), over(holedMask, 64), over(causalOf(90, 50), 128), decoding, over(thinMask, 8).with(everything), {mask: shortCausal, width: 8, valueWidth: 8}} {
		cases = append(cases, tc.with(func(tc *testCase) { tc.sinks = true }), tc.with(func(tc *testCase) { tc.lseGrad, tc.layout = true, gputest.Stepped }))
	}
	extremes := func(name string, values []float64) {
		if name == "sinks" {
			copy(values, []float64{minusInf, 200})
		}
	}
	for _, mask := range []testMask{scatteredMask, holedMask} {
		cases = append(cases, over(mask, 32).with(func(tc *testCase) { tc.sinks, tc.lseGrad, tc.edit, tc.note = true, true, extremes, "extremes" }))
	}
	checkInAllTypes(t, cases)
}

func TestQueriesAreWhereTheRulesPutThem(t *testing.T) {
	position := formula.MustParse(`func(score) { return where(key == query, 0, -inf) }`)
	gputest.Run(t, func(c *gputest.Case) {
		pattern := sparsetest.Pattern(c, fullOf(2, 3).Graph)
		ofPattern, err := attention.FromPattern(c.H, pattern)
		sparsetest.Own(c, ofPattern, err)
		of := func(rule attention.Rule) *attention.Mask {
			mask, err := attention.NewMask(c.H, 2, 3, rule)
			return sparsetest.Own(c, mask, err)
		}
		q, v := sparsetest.Zeros[float32](c, 2, 1), gputest.Input[float32](c, gputest.Contiguous, []float64{10, 11, 12}, 3, 1)
		attend := func(mask *attention.Mask) (*dense.Tensor[float32], error) {
			out := sparsetest.Zeros[float32](c, 2, 1)
			return out, attention.Forward(c.H, out, mask, q, v, v, attention.Options[float32]{Modify: position})
		}
		fromFirst := attention.Causal().FromFirstKey()
		for mask, first := range map[*attention.Mask]float64{
			of(attention.Causal()): 1, of(attention.Full()): 1, of(fromFirst): 0, of(attention.Full().FromFirstKey()): 0, ofPattern: 0,
			of(attention.Intersection(attention.Full(), attention.Entries(pattern), fromFirst)): 0,
		} {
			out, err := attend(mask)
			c.Must(err)
			gputest.Equal(c, out, []float64{10 + first, 11 + first})
		}
		if _, err := attend(of(attention.Union(attention.Causal(), fromFirst))); !errors.Is(err, handle.ErrArgument) {
			c.Errorf("rules that disagree: the error is %v", err)
		}
	})
}

func TestABadIndexIsReported(t *testing.T) {
	gputest.RunFloats(t, badIndex[float32], badIndex[float64], badIndex[half.Float16], badIndex[half.BFloat16])
}

// A comparison would swallow a NaN that stood for the fault.
func badIndex[T dense.Float](c *gputest.Case) {
	f := formula.MustParse(`func(score, shift, kind) { return score + (kind[head][query - key + floor(shift)] > 0) }`)
	mask, x, out := slidingMask.make(c), sparsetest.Zeros[T](c, 2, 203, 64), sparsetest.Zeros[T](c, 2, 203, 64)
	shift := sparsetest.Zeros[float32](c)
	options := attention.Options[T]{Modify: f, Tables: []*dense.Tensor[float32]{shift, sparsetest.Zeros[float32](c, 2, 91)}}
	for _, tc := range []struct {
		shift float64
		holds string
	}{{0, ""}, {1, "91"}, {-1, "-1"}, {3e38, "2147483647"}, {notANumber, "-2147483648"}, {0, ""}} {
		c.Must(cmp.Or(dense.Fill(c.H, shift, tc.shift), attention.Forward(c.H, out, mask, x, x, x, options)))
		_, err := out.ToSlice(c.H)
		want := "attention.Forward: Modify's index into axis 1 of Tables[1] holds " + tc.holds + ", which is not in [0, 91)"
		if (err == nil) != (tc.holds == "") || err != nil && (!errors.Is(err, handle.ErrArgument) || !strings.Contains(err.Error(), want)) {
			c.Errorf("a shift of %v: the error is %v", tc.shift, err)
		}
	}
}

func TestFormulasAreRefused(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		of := func(shape ...int) *dense.Tensor[float32] { return sparsetest.Zeros[float32](c, shape...) }
		mask, q, k, out, lse := causalOf(3, 5).make(c), of(4, 3, 2), of(5, 2), of(4, 3, 2), sparsetest.Zeros[float64](c, 4, 3)
		forward := func(text string, tables ...*dense.Tensor[float32]) func() error {
			return func() error {
				return attention.Forward(c.H, out, mask, q, k, k, attention.Options[float32]{Modify: formula.MustParse(text), Tables: tables})
			}
		}
		backward := func(grads attention.Grads[float32], o attention.Options[float32]) func() error {
			o.LogSumExp = lse
			return func() error { return attention.Backward(c.H, grads, q, out, mask, q, k, k, o) }
		}
		type (
			grads   = attention.Grads[float32]
			options = attention.Options[float32]
		)
		const f, b, byHead = "attention.Forward: ", "attention.Backward: ", `func(s, t) { return s + t[head] }`
		tables := []*dense.Tensor[float32]{of(4)}
		learned := options{Modify: formula.MustParse(byHead), Tables: tables}
		long, err := attention.NewMask(c.H, 1, 1<<24+1, attention.Window(0, 0))
		sparsetest.Own(c, long, err)
		one, keys := of(1, 1), of(1).Broadcast(1<<24+1, 1)
		sparsetest.Refuse(c, handle.ErrShape, sparsetest.Refusals{
			f + "Tables[0] is 3, and Modify reads its axis 0 from 0 to 3":                 forward(byHead, of(3)),
			f + "Tables[0] is 3, and Modify reads its axis 0 from 2 to 4":                 forward(`func(s, t) { return s + t[query] }`, of(3)),
			f + "Tables[0] is 3, and Modify reads its axis 0 from -1 to -1":               forward(`func(s, t) { return s + t[-1] }`, of(3)),
			f + "Tables[0] is 4x1, and Modify gives it 1 indices":                         forward(byHead, of(4, 1)),
			f + "Tables[0] is 4, and Modify gives it no index, so it must be one element": forward(`func(s, t) { return s*t }`, of(4)),
			f + "Tables[0] is 0, and each axis of a table must be from 1 to 8388608":      forward(byHead, of(0)),
			f + "Modify reads positions from 16777216 to 16777216, and float32 tells them apart only below 16777216": func() error {
				return attention.Forward(c.H, one, long, keys.Slice(0, 0, 1), keys, keys, options{Modify: formula.MustParse(`func(s) { return query - key }`)})
			},
			b + "grads.Tables[0] is 5, Tables[0] is 4":          backward(grads{Tables: []*dense.Tensor[float32]{of(5)}}, learned),
			b + "Sinks is 3, and must broadcast to 4":           backward(grads{}, options{Sinks: of(3)}),
			b + "grads.Sinks is 1, and must be 4":               backward(grads{Sinks: of(1)}, options{Sinks: of(1)}),
			b + "LogSumExpGrad is 4, and must broadcast to 4x3": backward(grads{}, options{LogSumExpGrad: sparsetest.Zeros[float64](c, 4)}),
		})
		sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{
			f + "Modify: there are a score and 0 tables for the 2 parameters [s t]": forward(byHead),
			f + "Tables[0]: the tensor is nil":                                      forward(byHead, nil),
			f + "out overlaps Tables[0]":                                            forward(byHead, out.Index(2, 0).Index(1, 0)),
			b + "Modify: the formula is nil, or was not made by Parse":              backward(grads{}, options{Modify: new(formula.Formula)}),
			b + "Tables are given, and Modify is nil":                               backward(grads{}, options{Tables: tables}),
			b + "grads.Tables has 1 places, and there are 0 Tables":                 backward(grads{Tables: tables}, options{}),
			b + "grads.Tables[0] overlaps Tables[0]":                                backward(grads{Tables: tables}, learned),
			b + "grads.Sinks is given, and Sinks is nil":                            backward(grads{Sinks: of(4)}, options{}),
		})
	})
}
