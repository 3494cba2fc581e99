package attention_test

import (
	"testing"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// A GPU takes so many queries, or keys, in two rounds.
func TestLongMasksOnTheDevice(t *testing.T) {
	t.Parallel()
	const tokens = 33_100
	scattered := anyRanges(5, tokens, 3000)
	mixed := func(plane, query int) (lo, hi int) { // Its ranges have every length, and lie anywhere.
		if query%(1500+plane) == 7 {
			return scattered(plane, query)
		}
		return query, query + query%2
	}
	cases := []testCase{
		{mask: ofRanges("mixed", []int{2}, tokens, tokens, mixed), items: []int{2}, keyHeads: 1, score: scoring{"dot", -1}},
		{mask: ofRanges("wide", nil, 70, tokens, anyRanges(6, tokens, 900)), items: []int{2}, modify: causalBias},
		{mask: ofRanges("tall", nil, tokens, 70, anyRanges(7, 70, 2)), items: []int{1}, modify: causalBias},
		{mask: choosing{queries: 8300, keys: 1000, group: 32, size: 32, k: 1}.mask(), items: []int{1}, modify: leaning},
		{mask: choosing{queries: 64, keys: tokens, group: 32, size: 32, k: 9}.mask(), items: []int{1}, modify: leaning},
	}
	for i := range cases {
		cases[i].width, cases[i].valueWidth = 8, 8
	}
	gputest.Run(t, func(c *gputest.Case) {
		if c.H.Backend() != handle.CUDA {
			c.Skip("the CPU takes these as it does short masks")
		}
		c.Run("float32", checkEach[float32](cases[:3]))
		c.Run("bfloat16", checkEach[half.BFloat16](cases))
	})
}

func TestScratchFollowsTheLengthOfAMask(t *testing.T) {
	sparsetest.Long(t)
	t.Parallel()
	gputest.Run(t, func(c *gputest.Case) {
		if c.H.Backend() != handle.CUDA {
			c.Skip("the CPU's plans are in Go memory, which package oncpu tests")
		}
		c.Run("float32", scratchFollowsTheLength[float32])
		c.Run("bfloat16", scratchFollowsTheLength[half.BFloat16])
	})
}

// At this length one bit for each tile would take 256 bytes for each token, and a list of them 16 KiB.
func scratchFollowsTheLength[T dense.Float](c *gputest.Case) {
	const tokens, width, size = 1 << 21, 8, 64
	bounds, index := make([]int32, 0, 2*tokens), make([]int32, tokens/size)
	for query := range int32(tokens) {
		bounds, index[query/size] = append(bounds, max(query-3, 0), query+1), query/size*7919%(tokens/size)
	}
	words := func(values []int32, cols int) *dense.Tensor[int32] {
		t := sparsetest.Zeros[int32](c, len(values)/cols, cols)
		c.Must(t.SetSlice(c.H, values))
		return t
	}
	zeros := func() *dense.Tensor[T] { return sparsetest.Zeros[T](c, 1, tokens, width) }
	x, out, grads := zeros(), zeros(), attention.Grads[T]{Q: zeros(), K: zeros(), V: zeros()}
	options := attention.Options[T]{LogSumExp: sparsetest.Zeros[float64](c, 1, tokens)}
	options.Modify, _ = leaning.make(c, testCase{items: []int{1}})

	check := func(name string, mask *attention.Mask, forward, backward int) {
		for limit, call := range map[int]func() error{
			forward:  func() error { return attention.Forward(c.H, out, mask, x, x, x, options) },
			backward: func() error { return attention.Backward(c.H, grads, x, out, mask, x, x, x, options) },
		} {
			if kept, scratch := sparsetest.Footprint(c, call); kept+scratch > limit*tokens {
				c.Errorf("%s: a call takes %d bytes for each token, and the limit is %d", name, (kept+scratch)/tokens, limit)
			}
		}
	}
	mask, err := attention.FromRanges(c.H, words(bounds, 2), tokens)
	check("ranges", sparsetest.Own(c, mask, err), 330, 1400)
	mask, err = attention.FromBlocks(c.H, words(index, 1), tokens, attention.BlockOptions{GroupSize: size, BlockSize: size})
	check("blocks", sparsetest.Own(c, mask, err), 16, 64)
}
