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
)

// twoDocuments has documents of 100 and 200 tokens, which share a tile.
var twoDocuments = ofRule("two-documents", 300, 300, attention.Documents(100, 200), func(at, key int) bool { return at < 100 == (key < 100) })

// These have the same entries, and those of a causal mask, and are made on the device.
var (
	twoRanges = ofRanges("two-documents", nil, 300, 300, func(_, query int) (lo, hi int) {
		if query < 100 {
			return 0, 100
		}
		return 100, 300
	})
	causalRanges = ofRanges("causal", nil, 150, 150, windows(150))
)

// spoiled puts a value in the last column of one row of an operand, in every head.
func spoiled(tc testCase, operand string, row int, value float64) testCase {
	tc.note = fmt.Sprintf("%s[%d]=%v", operand, row, value)
	tc.edit = editRows(tc, func(name string, i int, values []float64) {
		if name == operand && i == row {
			values[len(values)-1] = value
		}
	})
	return tc
}

// The oracle says which results are NaN, +Inf and −Inf, and what the others are.
func TestNonFiniteReachesOnlyItsSums(t *testing.T) {
	var cases []testCase
	// Between them these take every kernel of the tensor cores.
	shapes := []testCase{
		{width: 24, valueWidth: 40}, {width: 128, valueWidth: 72}, {width: 16, valueWidth: 8, items: []int{4}, keyHeads: 2},
		{width: 8, valueWidth: 64, dropout: 0.3}, {width: 72, valueWidth: 8, bias: true}, {width: 136, valueWidth: 136},
	}
	for i, place := range []struct {
		mask       testMask
		query, key int
	}{{twoDocuments, 99, 99}, {causalOf(150, 150), 0, 149}, {windowOf(170, 170, 40, 0), 77, 70}, {causalOf(3, 3000), 0, 2999}} {
		for j, operand := range []string{"q", "k", "v", "dOut"} {
			row := map[string]int{"q": place.query, "dOut": place.query, "k": place.key, "v": place.key}[operand]
			for k, tc := range shapes {
				tc.mask = place.mask
				cases = append(cases, spoiled(tc, operand, row, []float64{notANumber, -minusInf, minusInf}[(i+j+k)%3]))
			}
		}
	}
	checkInTwoTypes(t, cases)
}

// A NaN ends the first document, and an infinity the causal sequence. The window of one head in a group holds the NaN, and that of the other does not.
func TestNonFiniteReachesOnlyItsRanges(t *testing.T) {
	var cases []testCase
	for _, tc := range []testCase{{width: 24, valueWidth: 40}, {width: 128, valueWidth: 72}, {width: 8, valueWidth: 8, dropout: 0.3}, {width: 1, valueWidth: 8, score: gatScoring}} {
		for _, operand := range []string{"v", "k", "dOut"} {
			on := func(mask testMask) testCase { return tc.with(func(tc *testCase) { tc.mask = mask }) }
			grouped := on(ofRanges("windows", []int{2}, 99, 99, windows(5, 60))).with(func(tc *testCase) { tc.items, tc.keyHeads = []int{2}, 1 })
			cases = append(cases, spoiled(on(twoRanges), operand, 99, notANumber), spoiled(on(causalRanges), operand, 149, -minusInf), spoiled(grouped, operand, 30, notANumber))
		}
	}
	checkInTwoTypes(t, cases)
}

// Key 5 has a bias of −Inf for all queries, key 40 for the even ones, and query 3 for all keys.
func TestAnythingLiesUnderAMaskingBias(t *testing.T) {
	var cases []testCase
	for _, mask := range []testMask{shortCausal, causalOf(4, 2500), windowOf(90, 90, 1, 0).asPattern()} {
		for _, tc := range []testCase{
			{width: 32}, {width: 3, probabilities: true}, {width: 128, dropout: 0.25},
			{width: 1, score: gatScoring, probabilities: true}, {width: 8, score: gatv2Scoring},
		} {
			tc.mask, tc.valueWidth, tc.bias = mask, 8, true
			rows := editRows(tc, func(name string, row int, values []float64) {
				if ofKeys := name == "k" || name == "v"; ofKeys && row == 5 || !ofKeys && row == 3 || name == "v" && row == 40 {
					values[0] = notANumber
				}
			})
			tc.edit = func(name string, values []float64) {
				rows(name, values)
				for e := 0; name == "bias" && e < len(values); e++ {
					if row, col := mask.Row[e], mask.Col[e]; col == 5 || col == 40 && row%2 == 0 || row == 3 {
						values[e] = minusInf
					}
				}
			}
			cases = append(cases, tc)
		}
	}
	checkInTwoTypes(t, cases)
}

// With no bias, key 7 makes its own scores −Inf.
func TestAnythingLiesUnderAScoreOfMinusInfinity(t *testing.T) {
	var cases []testCase
	for _, mask := range []testMask{fullOf(64, 64), shortCausal, windowOf(90, 90, 1, 0).asPattern()} {
		tc := over(mask, 8)
		tc.edit = editRows(tc, func(name string, row int, values []float64) {
			if name == "q" || row == 7 && name != "dOut" {
				values[0] = map[string]float64{"q": 1, "k": minusInf, "v": notANumber}[name]
			}
		})
		cases = append(cases, tc)
	}
	checkInAllTypes(t, cases)
}

func TestNaNInOneDocumentChangesNoBitOfAnother(t *testing.T) {
	gputest.RunFloats(t, sameBitsBesideNaN[float32], sameBitsBesideNaN[float64], sameBitsBesideNaN[half.Float16], sameBitsBesideNaN[half.BFloat16])
}

func sameBitsBesideNaN[T dense.Float](c *gputest.Case) {
	for _, tc := range []testCase{
		{mask: twoDocuments, width: 64, valueWidth: 64}, {mask: twoDocuments, width: 128, valueWidth: 128},
		{mask: twoDocuments, width: 8, valueWidth: 8, bias: true, dropout: 0.25},
		{mask: twoRanges, width: 64, valueWidth: 64}, {mask: twoRanges, width: 8, valueWidth: 8, score: scoring{"dot", -1}},
		{mask: inTwoDocuments(1, 128), width: 8, valueWidth: 8}, {mask: inTwoDocuments(60, 64), width: 8, valueWidth: 72},
	} {
		sameBitsBeside[T](c, tc, "v")
	}
}

// sameBitsBeside puts NaN in the last row of an operand's first document, for documents of 100 and 200.
func sameBitsBeside[T dense.Float](c *gputest.Case, tc testCase, operand string) {
	a := prepare(c, tc, map[string]*dense.Tensor[T]{})
	forward, backward := a.forward(), a.backward()
	second := func() (values []float64) {
		c.Must(forward(c.H))
		c.Must(backward(c.H))
		for _, name := range []string{"out", "dQ", "dK", "dV"} {
			values = append(values, gputest.Values(c, a.tensors[name].Slice(0, 100, 300))...)
		}
		return values
	}
	want, clean := second(), a.tensors[operand]
	values := gputest.Values(c, clean)
	for j := range clean.Shape()[1] {
		values[99*clean.Shape()[1]+j] = notANumber
	}
	a.tensors[operand] = gputest.Input[T](c, gputest.Contiguous, values, clean.Shape()...)
	if !slices.Equal(second(), want) {
		c.Errorf("%v: a NaN in %s has changed the second document", tc, operand)
	}
	if !slices.ContainsFunc(gputest.Values(c, a.tensors["dQ"]), math.IsNaN) {
		c.Errorf("%v: the first document has no NaN", tc)
	}
}
