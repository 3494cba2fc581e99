package attention_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

func TestDecoding(t *testing.T) {
	t.Parallel()
	gputest.RunFloats(t, decoding[float32], decoding[float64], decoding[half.Float16], decoding[half.BFloat16])
}

// decoding takes k and v from the start of caches, whose rest is NaN.
func decoding[T dense.Float](c *gputest.Case) {
	inference := []string{"lse"}
	for _, tc := range sparsetest.Stepping(3, []testCase{
		{mask: causalOf(1, 2501), items: []int{4}, keyHeads: 1, width: 128, omit: inference},
		{mask: causalOf(1, 9001), items: []int{1}, width: 16, probabilities: true},
		{mask: causalOf(3, 2100), items: []int{6}, keyHeads: 2, width: 32, omit: inference, layout: gputest.Permuted},
		{mask: causalOf(8, 2051), items: []int{2}, keyHeads: 1, width: 64},
		{mask: causalOf(1, 1), items: []int{2, 8}, keyHeads: 2, width: 64},
		{mask: windowOf(2, 3000, 1023, 0), items: []int{2, 3}, keyHeads: 1, width: 32, dropout: 0.25},
		{mask: causalOf(5, 2200).asPattern(), items: []int{2}, width: 16, bias: true},
	}) {
		tc.valueWidth = tc.width
		c.Run(tc.String(), func(c *gputest.Case) {
			items, _ := tc.shapeOf("k")
			used, room := tc.mask.Cols*tc.width, tc.mask.Cols+37
			cache := func() *dense.Tensor[T] {
				values := c.Random(sparsetest.Count(items...) * room * tc.width)
				for i := range values {
					if i%(room*tc.width) >= used {
						values[i] = notANumber
					}
				}
				return gputest.Input[T](c, tc.layout, values, sparsetest.Shape(items, room, tc.width)...).Slice(len(items), 0, tc.mask.Cols)
			}
			checkOn(c, tc, map[string]*dense.Tensor[T]{"k": cache(), "v": cache()})
		})
	}
}

func TestDecodingCopiesNoCache(t *testing.T) {
	const keys, width = 20_000, 64
	gputest.Run(t, func(c *gputest.Case) {
		mask, cache := causalOf(1, keys).make(c), sparsetest.Zeros[float32](c, 2, keys+9, width).Slice(1, 0, keys)
		q, out := sparsetest.Zeros[float32](c, 4, 1, width), sparsetest.Zeros[float32](c, 4, 1, width)
		kept, scratch := sparsetest.Footprint(c, func() error {
			return attention.Forward(c.H, out, mask, q, cache, cache, attention.Options[float32]{})
		})
		if head := 4 * keys * width; kept+scratch > head/4 {
			c.Errorf("the call keeps %d bytes and borrows %d, and a head of the cache has %d", kept, scratch, head)
		}
	})
}

func TestFootprint(t *testing.T) {
	sparsetest.Long(t)
	t.Parallel()
	gputest.Run(t, func(c *gputest.Case) {
		const nodes = 1024
		scattered := ofGraph("scattered", sparsetest.Scattered(nodes, sparsetest.Cycle(nodes, 400)...))
		c.Run("f32", func(c *gputest.Case) { footprint[float32](c, testCase{mask: scattered, width: 1, score: gatScoring}) })
		c.Run("f16", func(c *gputest.Case) { footprint[half.Float16](c, testCase{mask: scattered, width: 8, bias: true}) })
		c.Run("bf16", func(c *gputest.Case) { footprint[half.BFloat16](c, testCase{mask: causalOf(nodes, nodes), width: 8}) })
	})
}

// footprint allows twelve float32 copies of out. A half for each score takes twice that.
func footprint[T dense.Float](c *gputest.Case, tc testCase) {
	const heads = 3
	mask := tc.mask.make(c)
	run := func(heads int) (most int) {
		tc.items, tc.valueWidth = []int{heads}, 8
		zeros := func(name string) *dense.Tensor[T] {
			items, inner := tc.shapeOf(name)
			return sparsetest.Zeros[T](c, sparsetest.Shape(items, inner...)...)
		}
		q, k, v, out := zeros("q"), zeros("k"), zeros("v"), zeros("out")
		options := attention.Options[T]{Score: tc.score.score(), LogSumExp: sparsetest.Zeros[float64](c, heads, tc.mask.Rows)}
		grads := attention.Grads[T]{Q: zeros("dQ"), K: zeros("dK"), V: zeros("dV")}
		if tc.bias {
			options.Bias, grads.Bias = zeros("bias"), zeros("dBias")
		}
		kept, scratch := sparsetest.Footprint(c, func() error {
			c.Must(attention.Forward(c.H, out, mask, q, k, v, options))
			return attention.Backward(c.H, grads, out, out, mask, q, k, v, options)
		})
		return kept + scratch
	}
	run(1) // The mask may keep its transpose, which all heads share.
	if used, limit := run(heads), 12*4*heads*tc.mask.Rows*8; used > limit {
		c.Errorf("%v takes %d bytes, and the limit is %d", tc, used, limit)
	}
}

func TestFarRows(t *testing.T) {
	gputest.Run(t, farApart)
}

// farApart interleaves all tensors in one allocation, so that their last row, or
// their last head, starts at or past element 2³¹.
func farApart(c *gputest.Case) {
	const width, tokens, reach = 64, 161, sparsetest.Past32Bits
	names := []string{"q", "k", "v", "dOut", "out", "dQ", "dK", "dV"}
	near := len(names) * width
	memory := sparsetest.Far[half.BFloat16](c, reach+4*tokens*near)
	far := int(math.Ceil(float64(reach)/float64(2*near*(tokens-1)))) * 2 * near
	for _, mask := range []testMask{causalOf(tokens, tokens), ofGraph("scattered", sparsetest.Scattered(tokens, sparsetest.Cycle(tokens, 3, 0, 1, 9)...))} {
		for _, strides := range [][]int{{near, far, 1}, {reach, near, 1}} {
			tc := over(mask, width).with(func(tc *testCase) { tc.note = fmt.Sprint("strides", strides) })
			c.Run(tc.String(), func(c *gputest.Case) {
				tensors := map[string]*dense.Tensor[half.BFloat16]{}
				for i, name := range names {
					tensors[name] = sparsetest.Randomize(c, memory.Strided(i*width, []int{2, tokens, width}, strides), uint64(i))
				}
				checkOn(c, tc, tensors)
			})
		}
	}
}

// Many blocks add to the same keys, and many heads take the same entries.
func TestThreadsChangeNoBit(t *testing.T) {
	graph := ofGraph("graph", sparsetest.Scattered(900, sparsetest.Cycle(700, 3, 0, 1, 12, 5)...))
	cases := []testCase{
		{mask: causalOf(500, 500), items: []int{1}, width: 16},
		{mask: windowOf(420, 450, 130, 20), items: []int{4}, keyHeads: 2, width: 8, dropout: 0.25},
		{mask: causalOf(40, 700), items: []int{5}, keyHeads: 1, width: 8, bias: true, probabilities: true},
		{mask: graph, items: []int{12}, width: 1, score: gatScoring, dropout: 0.5, sinks: true, lseGrad: true},
		{mask: graph.asView(), items: []int{6}, keyHeads: 2, width: 8, bias: true},
	}
	gputest.Run(t, func(c *gputest.Case) {
		for _, tc := range cases {
			tc.valueWidth, tc.mode = 8, sparsetest.OtherThreads
			c.Run(tc.String(), func(c *gputest.Case) { checkSideBySide[float32](c, tc) })
		}
	})
}

// checkSideBySide is checkCase with the heads of each node side by side in q, k and v, as layers have them.
func checkSideBySide[T dense.Float](c *gputest.Case, tc testCase) {
	a := &fixture[T]{testCase: tc, c: c, tensors: map[string]*dense.Tensor[T]{}}
	for _, name := range []string{"q", "k", "v"} {
		byNode := a.input(name, 2).Permute(1, 0, 2)
		a.tensors[name] = gputest.Input[T](c, gputest.Contiguous, gputest.Values(c, byNode), byNode.Shape()...).Permute(1, 0, 2)
	}
	checkOn(c, tc, a.tensors)
}

func TestGATWithHeadsSideBySide(t *testing.T) {
	t.Parallel()
	gputest.RunFloats(t, gatSideBySide[float32], gatSideBySide[float64], gatSideBySide[half.Float16], gatSideBySide[half.BFloat16])
}

func gatSideBySide[T dense.Float](c *gputest.Case) {
	long := ofGraph("long-rows", sparsetest.Scattered(4600, 4500, 1, 0, 1025))
	cases := []testCase{
		{mask: long, items: []int{2}}, {mask: long.asView(), items: []int{2}, dropout: 0.5},
		{mask: thinMask, items: []int{8}, dropout: 0.5, nodes: true},
		{mask: shortCausal, items: []int{3}, omit: []string{"dV"}},
		{mask: thinMask, items: []int{4}, dropout: 1}, {mask: thinMask, items: []int{4}, omit: []string{"dQ"}},
	}
	// Key 7 is masked in the even heads, where it holds NaN, and query 3 is NaN in the odd ones.
	for _, dropout := range []float64{0, 0.3} {
		tc := testCase{mask: windowOf(40, 40, 9, 0).asPattern(), items: []int{4}, dropout: dropout, note: "not-finite"}
		tc.edit = func(name string, values []float64) {
			for width, head := len(values)/160, 0; head < 4; head += 2 {
				if name == "q" {
					values[(head+1)*40+3] = notANumber
				} else if name != "dOut" {
					values[(head*40+7)*width] = map[string]float64{"k": minusInf, "v": notANumber}[name]
				}
			}
		}
		cases = append(cases, tc)
	}
	for _, tc := range cases {
		tc.width, tc.valueWidth, tc.score = 1, 3, gatScoring
		if tc.edit == nil {
			tc = poisoned(tc)
		}
		c.Run(tc.String(), func(c *gputest.Case) { checkSideBySide[T](c, tc) })
	}
}
