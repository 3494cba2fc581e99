package attention_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// On Hopper these take every kernel for float32, with rows of one to four slabs.
var float32Widths = [][2]int{{64, 64}, {128, 72}, {256, 136}, {20, 100}, {130, 17}}

func TestFloat32OnTiles(t *testing.T) {
	t.Parallel()
	var cases []testCase
	for i, change := range []func(*testCase){
		func(tc *testCase) { tc.mask, tc.items, tc.keyHeads = windowOf(200, 270, 70, 10), []int{4}, 2 },
		func(tc *testCase) { tc.dropout, tc.sinks, tc.lseGrad, tc.layout = 0.25, true, true, gputest.Stepped },
		func(tc *testCase) { *tc = spoiled(*tc, "v", 70, -minusInf) },
		func(tc *testCase) {
			tc.mask, tc.sinks, tc.score = causalOf(200, 130), true, scoring{"dot", -0.1}
			*tc = poisoned(*tc)
		},
	} {
		for j, w := range float32Widths {
			if !testing.Short() || i == 0 && j < 3 || i+1 == j {
				cases = append(cases, testCase{mask: causalOf(140, 140), width: w[0], valueWidth: w[1]}.with(change))
			}
		}
	}
	gputest.Run(t, checkEach[float32](cases))
}

// The scores are the same in each case. Some magnitudes are too large for the tensor cores, and some are subnormal.
func TestFloat32OfAnyMagnitude(t *testing.T) {
	t.Parallel()
	var cases []testCase
	for _, exponents := range sparsetest.Stepping(2, []map[string]int{
		{"q": 30, "k": -30, "v": 35, "dOut": 35}, {"v": -120, "dOut": 20}, {"v": 30, "dOut": -130}, {"q": -100, "k": 100}, {"v": 110, "dOut": -110},
	}) {
		tc := over(shortCausal, 32)
		tc.note = fmt.Sprint(exponents)
		tc.edit = func(name string, values []float64) {
			for i, v := range values {
				values[i] = math.Ldexp(v, exponents[name])
			}
		}
		cases = append(cases, tc)
	}
	gputest.Run(t, checkEach[float32](cases))
}
