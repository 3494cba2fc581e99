package attention_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/property"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

func TestInvariantCallsAndTheirGradients(t *testing.T) {
	cases := append(rangeCases(), over(windowOf(70, 333, 40, 3), 0), testCase{mask: causalOf(90, 40)}, testCase{mask: fullOf(3, 0)},
		testCase{mask: causalOf(5, 300), items: []int{2, 3, 2}, axes: map[string][]int{"q": {3, 2}, "k": {2, 1, 2}, "v": {1}}})
	for i := range cases {
		tc := &cases[i]
		tc.invariant, tc.width, tc.valueWidth, tc.layout = true, 24, 16, gputest.Layouts()[i%len(gputest.Layouts())]
		if tc.axes == nil {
			*tc = poisoned(*tc)
		}
	}
	checkInTwoTypes(t, cases)
}

// Scores of 10¹² differ by thousands from one order of summation to another.
func TestInvariantGradientsOfHugeScores(t *testing.T) {
	const tokens, width = 100, 40
	gputest.Run(t, func(c *gputest.Case) {
		zeros := func() *dense.Tensor[float32] { return sparsetest.Zeros[float32](c, tokens, width) }
		q, k, v := sparsetest.Randomize(c, zeros(), 1), sparsetest.Randomize(c, zeros(), 2), sparsetest.Randomize(c, zeros(), 3)
		mask, err := attention.NewMask(c.H, tokens, tokens, attention.Causal())
		sparsetest.Own(c, mask, err)
		gradients := func(invariant bool) attention.Grads[float32] {
			out, grads := zeros(), attention.Grads[float32]{Q: zeros(), K: zeros(), V: zeros()}
			options := attention.Options[float32]{Invariant: invariant, Score: attention.Dot(1e12), LogSumExp: sparsetest.Zeros[float64](c, tokens)}
			c.Must(attention.Forward(c.H, out, mask, q, k, v, options))
			c.Must(attention.Backward(c.H, grads, v, out, mask, q, k, v, options))
			return grads
		}
		got, want := gradients(true), gradients(false)
		gputest.Equal(c, got.V, gputest.Values(c, want.V))
		gputest.Equal(c, got.Q, gputest.Values(c, want.Q))
		gputest.Equal(c, got.K, gputest.Values(c, want.K))
	})
}

// textCase is one sequence, some of whose queries are computed again in other company.
type textCase struct {
	tokens, window, heads, keyHeads, width int
	modify                                 *modifier
	steps                                  []stepCase // all of whose sequences are the start of this one
	offset                                 int        // at which it lies among other documents
}

func checkInvariance[T dense.Float](c *gputest.Case, tc textCase) {
	window := cmp.Or(tc.window, tc.tokens)
	mask, err := attention.NewMask(c.H, tc.tokens, tc.tokens, attention.Window(window-1, 0))
	sparsetest.Own(c, mask, err)
	random := func(heads int, seed uint64) *dense.Tensor[T] {
		return sparsetest.Randomize(c, sparsetest.Zeros[T](c, 1, heads, tc.offset+tc.tokens+9, tc.width), seed)
	}
	own := func(t *dense.Tensor[T]) *dense.Tensor[T] { return t.Slice(2, tc.offset, tc.offset+tc.tokens) }
	q, k, v := random(tc.heads, 1), random(tc.keyHeads, 2), random(tc.keyHeads, 3)
	options := attention.Options[T]{Invariant: true, Score: attention.Dot(0.7), Sinks: gputest.Input[T](c, gputest.Contiguous, nil, tc.heads)}
	if tc.modify != nil {
		options.Modify, options.Tables = tc.modify.make(c, testCase{items: []int{tc.heads}})
	}

	// run returns a row for each query, of its result and then its log-sum-exp.
	run := func(sequences, tokens int, call func(out *dense.Tensor[T]) error) (rows [][]float64) {
		out := sparsetest.Zeros[T](c, sequences, tc.heads, tokens, tc.width)
		options.LogSumExp = sparsetest.Zeros[float64](c, sequences, tc.heads, tokens)
		c.Must(call(out))
		values := gputest.Values(c, out)
		for i, logSumExp := range gputest.Values(c, options.LogSumExp) {
			rows = append(rows, append(slices.Clone(values[i*tc.width:][:tc.width]), logSumExp))
		}
		return rows
	}
	want := run(1, tc.tokens, func(out *dense.Tensor[T]) error {
		return attention.Forward(c.H, out, mask, own(q), own(k), own(v), options)
	})
	// expect compares n of a sequence's rows, from first on, with those from a position on.
	expect := func(how string, rows [][]float64, first, position, n int) {
		for i := range tc.heads * n {
			head, token := i/n, i%n
			got, want := rows[head*len(rows)/tc.heads+first+token], want[head*tc.tokens+position+token]
			if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }) {
				c.Fatalf("%s, head %d at %d is\n%v, and alone it is\n%v", how, head, position+token, got, want)
			}
		}
	}

	all, inDocuments := q.Size(2), documents([]int{tc.offset, tc.offset + tc.tokens, q.Size(2)})
	bounds := ranger(func(_, query int) (lo, hi int) {
		lo, hi = inDocuments(0, query)
		return max(lo, hi-window), hi
	}).values(1, all)
	packed, err := attention.FromRanges(c.H, gputest.Input[int32](c, gputest.Contiguous, bounds, all, 2), all)
	sparsetest.Own(c, packed, err)
	expect("packed", run(1, all, func(out *dense.Tensor[T]) error { return attention.Forward(c.H, out, packed, q, k, v, options) }), tc.offset, 0, tc.tokens)

	last, err := attention.NewMask(c.H, 1, tc.tokens, attention.Window(window-1, 0))
	sparsetest.Own(c, last, err)
	expect("as the one query", run(1, 1, func(out *dense.Tensor[T]) error {
		return attention.Forward(c.H, out, last, own(q).Slice(2, tc.tokens-1, tc.tokens), own(k), own(v), options)
	}), 0, tc.tokens-1, 1)

	for i, s := range tc.steps {
		s.window = tc.window
		sequences := len(s.lengths)
		each := func(t *dense.Tensor[T]) *dense.Tensor[T] {
			return own(t).Broadcast(sequences, tc.keyHeads, tc.tokens, tc.width)
		}
		p := newPaged(c, s, []gputest.Layout{gputest.Contiguous, gputest.Misaligned}[i%2], each(k), each(v))
		queries := sparsetest.Zeros[T](c, sequences, tc.heads, s.tokens, tc.width)
		for j, length := range s.lengths {
			c.Must(dense.Copy(c.H, queries.Slice(0, j, j+1), own(q).Slice(2, length, length+s.tokens)))
		}
		rows := run(sequences, s.tokens, func(out *dense.Tensor[T]) error { return p.decode(out, queries, options)(c.H) })
		for j, length := range s.lengths {
			expect(fmt.Sprintf("in step %+v", s), rows[j*tc.heads*s.tokens:][:tc.heads*s.tokens], 0, length, s.count(j))
		}
	}
}

// On a GPU the longest have enough tiles that the keys of the whole sequence are not split, and those of the steps are.
func TestInvariantBits(t *testing.T) {
	t.Parallel()
	steps := []stepCase{oneToken, fewTokens, oneChunk}
	gputest.Run(t, func(c *gputest.Case) {
		heads := map[handle.Backend]int{handle.CPU: 2, handle.CUDA: 40}[c.H.Backend()]
		long := textCase{tokens: 710, heads: heads, keyHeads: heads / 2, width: 32, steps: steps, offset: 37}
		c.Run("causal", func(c *gputest.Case) { checkInvariance[half.BFloat16](c, long) })
		c.Run("float32", func(c *gputest.Case) { checkInvariance[float32](c, long) })
		long.window, long.keyHeads = 300, heads/min(heads, 8)
		c.Run("window", func(c *gputest.Case) { checkInvariance[half.Float16](c, long) })
		long.modify, long.width = alibi, 72
		c.Run("formula", func(c *gputest.Case) { checkInvariance[half.BFloat16](c, long) })
		long.modify, long.width = nil, 136
		c.Run("wide", func(c *gputest.Case) { checkInvariance[half.BFloat16](c, long) })
	})
}

func TestRandomInvariantBits(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, func(r *rapid.T) textCase {
		tc := textCase{tokens: 1 + property.Below(r, max(600, property.Budget(r)>>12)), keyHeads: 1, width: drawWidth(r), offset: property.Below(r, 70)}
		tc.heads, tc.window = 1+property.Below(r, 3), property.OneOf(r, 0, 1+property.Below(r, tc.tokens))
		tc.steps = []stepCase{drawStep(r, tc.tokens), drawStep(r, tc.tokens)}
		return tc
	}, checkInvariance[half.BFloat16], checkInvariance[float32], checkInvariance[half.Float16], checkInvariance[float64])
}

func TestInvariantRefusesWhatItCannotHonour(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const plain = "Invariant takes only dot products, without Bias, Dropout or Probabilities"
		causal := over(causalOf(9, 9), 1)
		for _, test := range []struct {
			want string
			testCase
		}{
			{"one run of keys", over(predicateOf("even", 9, func(_, key int) bool { return key%2 == 0 }), 1)},
			{"NewMask and Entries", over(ofGraph("loops", sparsetest.Scattered(999, sparsetest.Cycle(99, 1)...)), 1)},
			{plain, causal.with(func(tc *testCase) { tc.score = gatScoring })},
			{plain, causal.with(func(tc *testCase) { tc.bias = true })},
			{plain, causal.with(func(tc *testCase) { tc.dropout = 0.5 })},
			{plain, causal.with(func(tc *testCase) { tc.probabilities = true })},
		} {
			test.invariant = true
			expectError(c, prepare(c, test.testCase, map[string]*dense.Tensor[float32]{}).forward()(c.H), handle.ErrArgument, test.want)
		}
	})
}
