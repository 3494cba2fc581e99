package attention_test

import (
	"fmt"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/handle"
)

// One recording serves any packing of four tokens. The scores are equal, so a token gets the mean of
// its document's values so far.
func ExampleFromRanges() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	q, out := must(dense.Zeros[float32](h, 4, 1)), must(dense.Zeros[float32](h, 4, 1))
	v, ranges := must(dense.FromSlice(h, []float32{2, 4, 6, 8}, 4, 1)), must(dense.Zeros[int32](h, 4, 2))

	step := must(h.Capture(func(h *handle.Handle) error {
		mask, err := attention.FromRanges(h, ranges, 4)
		if err != nil {
			return err
		}
		defer mask.Close()
		return attention.Forward(h, out, mask, q, v, v, attention.Options[float32]{})
	}))
	defer step.Close()
	for _, packing := range [][]int32{
		{0, 1, 0, 2, 2, 3, 2, 4}, // two documents of two tokens
		{0, 1, 0, 2, 0, 3, 0, 0}, // one of three, and padding
	} {
		check(ranges.SetSlice(h, packing))
		check(step.Replay())
		fmt.Printf("%.1f\n", must(out.ToSlice(h)))
	}
	// Output:
	// [2.0 3.0 6.0 7.0]
	// [2.0 3.0 4.0 0.0]
}

// Two sequences of 2 and 3 tokens lie in a cache of 4, and each has one query, at its last token. The
// formula lets a query see only the token before itself.
func ExampleFromRangesAt() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	q, out := must(dense.Zeros[float32](h, 2, 1, 1, 1)), must(dense.Zeros[float32](h, 2, 1, 1, 1))
	cache := must(dense.FromSlice(h, []float32{1, 2, 0, 0, 10, 20, 30, 0}, 2, 1, 4, 1))

	ranges, positions := must(dense.FromSlice(h, []int32{0, 2, 0, 3}, 2, 1, 1, 2)), must(dense.FromSlice(h, []int32{1, 2}, 2, 1, 1))
	mask := must(attention.FromRangesAt(h, ranges, positions, 4))
	defer mask.Close()
	previous := formula.MustParse(`func(score) { return where(query-key == 1, score, -inf) }`)
	check(attention.Forward(h, out, mask, q, cache, cache, attention.Options[float32]{Modify: previous}))
	fmt.Printf("%.1f\n", must(out.ToSlice(h)))
	// Output: [1.0 20.0]
}
