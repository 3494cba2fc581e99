package attention_test

import (
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// On Hopper a mask of FromRanges takes the engine flash even at the sizes of these tests.

// flashWidths take each of its kernels, with and without padding.
var flashWidths = [][2]int{{64, 64}, {128, 128}, {256, 256}, {8, 40}, {72, 20}, {8, 136}}

// checkInHalves runs each case on a GPU, in the two half types by turns.
func checkInHalves(t *testing.T, cases []testCase) {
	t.Helper()
	t.Parallel()
	gputest.Run(t, func(c *gputest.Case) {
		if c.H.Backend() != handle.CUDA {
			c.Skip("the cases are for a GPU's kernels")
		}
		for i, tc := range cases {
			if i%2 == 0 {
				c.Run("bf16", checkEach[half.BFloat16]([]testCase{tc}))
			} else {
				c.Run("f16", checkEach[half.Float16]([]testCase{tc}))
			}
		}
	})
}

func TestFlashVariants(t *testing.T) {
	// The second has full tiles, the third blocks of queries and of keys without entries, and the
	// last has tiles without entries between those of one band.
	masks := []testMask{
		ofRanges("window", nil, 391, 391, windows(140)),
		ofRanges("chunk", nil, 130, 300, ragged(130, 300)),
		ofRanges("padded", nil, 530, 530, documents([]int{70, 71, 190})),
		ofRanges("scattered", nil, 140, 900, func(_, query int) (lo, hi int) { return query % 3 * 400, query%3*400 + query%50 }),
	}
	var cases []testCase
	for _, w := range flashWidths {
		for _, dropout := range []float64{0, 0, 0.25, 0.25} {
			i := len(cases)
			tc := testCase{mask: masks[(i+i/4)%len(masks)], width: w[0], valueWidth: w[1], dropout: dropout, lseGrad: i%3 == 0}
			if w[0] < 128 {
				tc.items, tc.keyHeads, tc.layout = []int{2}, 1+i/3%2, gputest.Layouts()[i%len(gputest.Layouts())]
			}
			cases = append(cases, tc)
		}
	}
	sinks := testCase{mask: masks[2], items: []int{2, 2}, keyHeads: 1, width: 8, valueWidth: 8, sinks: true, lseGrad: true, mode: sparsetest.Replayed}
	// Each block takes several tickets.
	many := testCase{mask: ofRanges("narrow", nil, 300, 300, windows(3)), items: []int{50, 3}, width: 8, valueWidth: 8}
	checkInHalves(t, append(cases, sinks, poisoned(sinks), many))
}

func TestFlashKeepsNonFiniteToItsSums(t *testing.T) {
	mask := ofRanges("two-documents", nil, 200, 200, documents([]int{100, 200}))
	var cases []testCase
	for i, w := range flashWidths[3:] {
		for j, operand := range []string{"q", "k", "v", "dOut"} {
			tc := testCase{mask: mask, items: []int{2}, keyHeads: 1, width: w[0], valueWidth: w[1], dropout: float64((i+j)%2) / 4}
			cases = append(cases, spoiled(tc, operand, 70+20*(j%2), []float64{notANumber, -minusInf, minusInf}[(i+j)%3]))
		}
	}
	// Two keys tie at scores too large for a float32 to hold their log-sum-exp.
	large := testCase{mask: mask, width: 1, valueWidth: 8, note: "large"}
	large.edit = editRows(large, func(name string, row int, values []float64) {
		if name == "q" && row%2 == 0 || name == "k" && (row == 3 || row == 5) {
			values[0] = 30000
		}
	})
	checkInHalves(t, append(cases, large))
}

func TestFlashKeepsTheBitsBesideNaN(t *testing.T) {
	t.Parallel()
	gputest.Run(t, func(c *gputest.Case) {
		for _, w := range flashWidths[3:] {
			for _, operand := range []string{"q", "k", "v", "dOut"} {
				tc := testCase{mask: twoRanges, width: w[0], valueWidth: w[1]}
				sameBitsBeside[half.BFloat16](c, tc, operand)
			}
		}
	})
}
