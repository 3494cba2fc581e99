package attention_test

import (
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// On a GPU, a graph with this many entries in all heads has the gradients of its scores kept for dQ,
// and one with this many rows has the short ones taken in turns.
func TestLargerGraphs(t *testing.T) {
	t.Parallel()
	const nodes = 12_000
	road := make([][]int32, nodes) // Its columns are short and local.
	for row := range road {
		for _, col := range []int{row - 9, row - 1, row + 1, row + 9} {
			if row%50 != 7 && col >= 0 && col < nodes && col%50 != 7 {
				road[row] = append(road[row], int32(col))
			}
		}
	}
	directed := ofGraph("directed", sparsetest.Scattered(1500, slices.Concat([]int{1400}, sparsetest.Cycle(1200, 3, 0, 1, 60, 9))...))
	base := testCase{mask: directed, items: []int{2, 4}, width: 8, valueWidth: 8}
	onRoad := testCase{mask: ofGraph("road", sparsetest.Listed(nodes, road...)), items: []int{6}, keyHeads: 3, width: 4, valueWidth: 32}
	masked := base.with(func(tc *testCase) { tc.note = "masked-key" })
	masked.edit = editRows(masked, func(name string, row int, values []float64) {
		if name == "q" || name == "k" && row%100 == 0 {
			values[0] = map[string]float64{"q": 1, "k": minusInf}[name]
		}
	})
	many := ofGraph("many-rows", sparsetest.Scattered(9000, slices.Concat([]int{1400}, sparsetest.Cycle(17_000, 1, 0, 0, 2, 0, 0, 0, 0, 0, 9))...))
	cases := []testCase{
		poisoned(onRoad), poisoned(testCase{mask: many, items: []int{8}, score: gatScoring, width: 1, valueWidth: 8, dropout: 0.25}),
		base.with(func(tc *testCase) {
			tc.mask, tc.keyHeads, tc.bias, tc.omit = directed.asView(), 2, true, []string{"dBias"}
		}),
		base.with(func(tc *testCase) { tc.score, tc.width, tc.valueWidth = gatScoring, 1, 132 }),
	}
	if !testing.Short() {
		cases = append(cases, masked, spoiled(onRoad, "dOut", 70, minusInf), base.with(func(tc *testCase) { tc.width, tc.sinks = 32, true }))
	}
	gputest.Run(t, func(c *gputest.Case) {
		if c.H.Backend() != handle.CUDA {
			c.Skip("the CPU takes these as it does small graphs")
		}
		c.Run("f32", checkEach[float32](cases))
		c.Run("bf16", checkEach[half.BFloat16](cases[1:2]))
		c.Run("f16", checkEach[half.Float16](cases[2:3]))
	})
}
