package attention_test

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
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

// stepCase is a step of some sequences. A window of 0 is none, and nil counts are all the tokens.
type stepCase struct {
	lengths, counts          []int
	tokens, pageSize, window int
}

func (s stepCase) count(sequence int) int {
	if s.counts == nil {
		return s.tokens
	}
	return s.counts[sequence]
}

func (s stepCase) capacity() int {
	return ((slices.Max(s.lengths)+s.tokens)/s.pageSize + 1) * s.pageSize
}

func (s stepCase) keysOf(sequence, token int) (lo, hi int) {
	if token >= s.count(sequence) {
		return 0, 0
	}
	hi = s.lengths[sequence] + token + 1
	return max(hi-cmp.Or(s.window, hi), 0), hi
}

// on returns tc with the mask that has the entries of s.
func (s stepCase) on(heads int, tc testCase) pagedCase {
	tc.items = []int{len(s.lengths), heads}
	tc.mask = ofRanges(fmt.Sprintf("pages%d,window%d,", s.pageSize, s.window), []int{len(s.lengths), 1}, s.tokens, s.capacity(), s.keysOf)
	return pagedCase{s, tc}
}

type pagedCase struct {
	step stepCase
	testCase
}

func indices(c *gputest.Case, list []int, shape ...int) *dense.Tensor[int32] {
	if list == nil {
		return nil
	}
	values := make([]float64, len(list))
	for i, v := range list {
		values[i] = float64(v)
	}
	return gputest.Input[int32](c, gputest.Stepped, values, shape...)
}

// paged is the cache of a step. Only the pages that it needs are in the table, in no order, and all else is NaN.
type paged[T dense.Float] struct {
	stepCase
	paging       attention.Paging
	cache, fresh [2]*dense.Tensor[T]
	filled       [2][]float64 // what the cache holds after the step
}

// newPaged takes the keys and values of whole sequences, [sequences, key heads, at least their tokens, width].
func newPaged[T dense.Float](c *gputest.Case, s stepCase, form gputest.Layout, whole ...*dense.Tensor[T]) *paged[T] {
	sequences, places := len(s.lengths), s.capacity()/s.pageSize
	table, pages := slices.Repeat([]int{-1}, sequences*places), 1
	for i := range sequences {
		if lo, _ := s.keysOf(i, 0); s.count(i) > 0 {
			for place := lo / s.pageSize; place*s.pageSize < s.lengths[i]+s.count(i); place++ {
				table[i*places+place], pages = pages, pages+1
			}
		}
	}
	order := rand.New(rand.NewPCG(1, 2)).Perm(pages)
	for i, page := range table {
		if page >= 0 {
			table[i] = order[page]
		}
	}
	p := &paged[T]{stepCase: s, paging: attention.Paging{
		Pages: pages, PageSize: s.pageSize, Table: indices(c, table, sequences, places),
		Lengths: indices(c, s.lengths, sequences), Counts: indices(c, s.counts, sequences),
	}}
	for j, t := range whole {
		heads, keys, width, values := t.Size(1), t.Size(2), t.Size(3), gputest.Values(c, t)
		nans := func(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n*heads*width) }
		before, after, fresh := nans(pages*s.pageSize), nans(pages*s.pageSize), nans(sequences*s.tokens)
		for item := range sequences * heads {
			i, head := item/heads, item%heads
			for key, _ := s.keysOf(i, 0); key < s.lengths[i]+s.count(i) && s.count(i) > 0; key++ {
				row, at := values[(item*keys+key)*width:][:width], ((table[i*places+key/s.pageSize]*heads+head)*s.pageSize+key%s.pageSize)*width
				if copy(after[at:], row); key < s.lengths[i] {
					copy(before[at:], row)
				} else {
					copy(fresh[(item*s.tokens+key-s.lengths[i])*width:], row)
				}
			}
		}
		p.cache[j], p.filled[j] = gputest.Output[T](c, form, before, pages, heads, s.pageSize, width), after
		p.fresh[j] = gputest.Input[T](c, form, fresh, sequences, heads, s.tokens, width)
	}
	return p
}

func (p *paged[T]) decode(out, q *dense.Tensor[T], options attention.Options[T]) func(*handle.Handle) error {
	return func(h *handle.Handle) error {
		step, err := attention.NewStep(h, p.paging, p.tokens)
		if err != nil {
			return err
		}
		defer step.Close()
		if err := attention.Append(h, p.cache[0], p.cache[1], step, p.fresh[0], p.fresh[1]); err != nil {
			return err
		}
		return attention.Decode(h, out, step.Window(cmp.Or(p.window, math.MaxInt)), q, p.cache[0], p.cache[1], options)
	}
}

func checkPaged[T dense.Float](c *gputest.Case, tc pagedCase) {
	a := prepare(c, tc.testCase, map[string]*dense.Tensor[T]{})
	p := newPaged(c, tc.step, tc.layout, a.tensors["k"], a.tensors["v"])
	a.mode.Call(c, p.decode(a.tensors["out"], a.tensors["q"], a.options))
	logSumExp := a.options.LogSumExp
	a.options.LogSumExp = nil // The oracle needs no gradients.
	want := a.oracle()
	if a.expect(want, "out"); logSumExp != nil {
		gputest.Expect(labelled(c, "lse"), logSumExp, want["lse"])
	}
	gputest.Equal(labelled(c, "keys"), p.cache[0], p.filled[0])
	gputest.Equal(labelled(c, "values"), p.cache[1], p.filled[1])
}

func checkEachPaged[T dense.Float](cases []pagedCase) func(*gputest.Case) {
	return func(c *gputest.Case) {
		for _, tc := range cases {
			c.Run(tc.String(), func(c *gputest.Case) { checkPaged[T](c, tc) })
		}
	}
}

// They are one token each of ragged sequences; a few tokens; a chunk, with padding; and many short sequences.
var (
	oneToken  = stepCase{lengths: []int{700, 0, 255, 256, 31}, tokens: 1, pageSize: 16}
	fewTokens = stepCase{lengths: []int{600, 90, 3}, counts: []int{5, 0, 2}, tokens: 5, pageSize: 48, window: 300}
	oneChunk  = stepCase{lengths: []int{0, 40}, counts: []int{70, 33}, tokens: 70, pageSize: 7, window: 50}
	manyShort = stepCase{lengths: sparsetest.Cycle(70, 3, 130, 0), tokens: 1, pageSize: 32}
)

func TestDecode(t *testing.T) {
	t.Parallel()
	cases := []pagedCase{
		stepCase{lengths: []int{400}, tokens: 1, pageSize: 256}.on(4, testCase{keyHeads: 1, width: 128, valueWidth: 128}),
		oneToken.on(3, testCase{keyHeads: 1, width: 8, valueWidth: 16, mode: sparsetest.Replayed}),
		stepCase{lengths: []int{300, 17}, tokens: 1, pageSize: 64}.on(2, testCase{width: 256, valueWidth: 136, sinks: true, invariant: true, layout: gputest.Permuted}),
		fewTokens.on(10, testCase{keyHeads: 2, width: 16, valueWidth: 8, sinks: true, score: scoring{"dot", -0.3}}),
		oneChunk.on(3, testCase{keyHeads: 1, width: 5, valueWidth: 67, layout: gputest.Transposed, mode: sparsetest.OtherThreads}),
		stepCase{lengths: sparsetest.Cycle(1100, 0, 2), tokens: 1, pageSize: 2}.on(1, testCase{width: 2, valueWidth: 1}),
		manyShort.on(1, testCase{width: 8, valueWidth: 8, omit: []string{"lse"}}),
	}
	gputest.RunFloats(t, checkEachPaged[float32](cases), checkEachPaged[float64](cases), checkEachPaged[half.Float16](cases), checkEachPaged[half.BFloat16](cases))
}

// The bias is by distance, and has no element for a later key.
func TestDecodeWithAFormula(t *testing.T) {
	t.Parallel()
	var cases []pagedCase
	for _, s := range []stepCase{oneToken, fewTokens, oneChunk} {
		cases = append(cases, s.on(4, testCase{keyHeads: 2, width: 16, valueWidth: 16, modify: causalBias, sinks: true}))
	}
	gputest.Run(t, func(c *gputest.Case) {
		c.Run("float32", checkEachPaged[float32](cases))
		c.Run("bfloat16", checkEachPaged[half.BFloat16](cases))
	})
}

// The last token has an infinite value and a key of NaN, and the first has a value of NaN, which leaves the window.
func TestDecodeKeepsWhatIsNotFiniteFromOtherTokens(t *testing.T) {
	t.Parallel()
	const tokens, width = 40, 8
	spoil := func(name string, values []float64) {
		switch name {
		case "k":
			values[(tokens-1)*width] = math.NaN()
		case "v":
			values[1], values[(tokens-2)*width+2], values[(tokens-3)*width+3] = math.NaN(), math.Inf(1), math.Inf(-1)
		}
	}
	s := stepCase{lengths: []int{0}, tokens: tokens, pageSize: 16, window: 9}
	tc := testCase{keyHeads: 1, width: width, valueWidth: width, edit: spoil}
	cases := []pagedCase{s.on(2, tc), s.on(2, tc.with(func(tc *testCase) { tc.invariant = true }))}
	gputest.RunFloats(t, checkEachPaged[float32](cases), checkEachPaged[float64](cases), checkEachPaged[half.Float16](cases), checkEachPaged[half.BFloat16](cases))
}

// drawStep draws one in which no sequence gets longer than longest.
func drawStep(r *rapid.T, longest int) stepCase {
	s := stepCase{tokens: 1 + property.Below(r, min(property.OneOf(r, 1, 6, 50), longest)), pageSize: property.OneOf(r, 1, 5, 16, 64, 256)}
	ragged := rapid.Bool().Draw(r, "ragged")
	for range 1 + property.Below(r, 4) {
		if s.lengths = append(s.lengths, property.Below(r, longest-s.tokens+1)); ragged {
			s.counts = append(s.counts, property.Below(r, s.tokens+1))
		}
	}
	return s
}

func drawWidth(r *rapid.T) int {
	return property.OneOf(r, property.Below(r, 20), 8*property.Below(r, 9), 8*property.Below(r, 9), property.Below(r, 257))
}

func TestRandomSteps(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, func(r *rapid.T) pagedCase {
		s := drawStep(r, property.OneOf(r, 30, 150, max(400, property.Budget(r)>>12)))
		s.window = property.OneOf(r, 0, 1+property.Below(r, 300))
		tc := testCase{
			keyHeads: 1 + property.Below(r, 2), width: drawWidth(r), valueWidth: drawWidth(r), layout: sparsetest.DrawLayout(r),
			sinks: rapid.Bool().Draw(r, "sinks"), invariant: rapid.Bool().Draw(r, "invariant"),
		}
		return s.on(tc.keyHeads*(1+property.Below(r, 1+18/s.tokens)), tc)
	}, checkPaged[half.BFloat16], checkPaged[float32], checkPaged[half.Float16], checkPaged[float64])
}

// meanDecoder has queries and keys of 0, so each token gets the mean of its sequence's values so far.
type meanDecoder struct {
	c                             *gputest.Case
	paging                        attention.Paging
	keys, values, zeros, v, means *dense.Tensor[float32]
}

// newMeanDecoder has two sequences, two tokens in a step, and four pages of two, which hold NaN.
func newMeanDecoder(c *gputest.Case) *meanDecoder {
	d := &meanDecoder{c: c, paging: attention.Paging{
		Pages: 4, PageSize: 2, Table: sparsetest.Zeros[int32](c, 2, 2), Lengths: sparsetest.Zeros[int32](c, 2), Counts: sparsetest.Zeros[int32](c, 2),
	}}
	d.keys, d.values = gputest.Output[float32](c, gputest.Contiguous, nil, 4, 1, 2, 1), gputest.Output[float32](c, gputest.Contiguous, nil, 4, 1, 2, 1)
	d.zeros, d.v, d.means = sparsetest.Zeros[float32](c, 2, 1, 2, 1), sparsetest.Zeros[float32](c, 2, 1, 2, 1), sparsetest.Zeros[float32](c, 2, 1, 2, 1)
	return d
}

func (d *meanDecoder) set(table, lengths, counts []int32, v ...float32) {
	h := d.c.H
	d.c.Must(cmp.Or(d.paging.Table.SetSlice(h, table), d.paging.Lengths.SetSlice(h, lengths), d.paging.Counts.SetSlice(h, counts), d.v.SetSlice(h, v)))
}

func (d *meanDecoder) step(h *handle.Handle) error {
	p := paged[float32]{stepCase: stepCase{tokens: 2}, paging: d.paging}
	p.cache, p.fresh = [2]*dense.Tensor[float32]{d.keys, d.values}, [2]*dense.Tensor[float32]{d.zeros, d.v}
	return p.decode(d.means, d.zeros, attention.Options[float32]{})(h)
}

func TestOneRecordingServesSequencesThatJoinAndLeave(t *testing.T) {
	nan := float32(math.NaN())
	gputest.Run(t, func(c *gputest.Case) {
		d := newMeanDecoder(c)
		recording, err := c.H.Capture(d.step)
		sparsetest.Own(c, recording, err)
		for _, step := range []struct {
			table, lengths, counts []int32
			v                      []float32
			want                   []float64
		}{
			{[]int32{3, -1, -1, -1}, []int32{0, 0}, []int32{2, 0}, []float32{2, 4, nan, nan}, []float64{2, 3, 0, 0}},
			{[]int32{3, 0, 1, -1}, []int32{2, 0}, []int32{2, 1}, []float32{6, nan, 10, nan}, []float64{4, math.NaN(), 10, 0}},
			// A new sequence takes the first one's place, and its page with the NaN.
			{[]int32{0, -1, 1, 3}, []int32{0, 1}, []int32{1, 2}, []float32{7, nan, 20, 30}, []float64{7, 0, 15, 20}},
			// It gives way to one that shares a page with the second.
			{[]int32{1, 2, 1, 3}, []int32{2, 3}, []int32{1, 1}, []float32{0, nan, 40, nan}, []float64{10, 0, 25, 0}},
		} {
			d.set(step.table, step.lengths, step.counts, step.v...)
			c.Must(recording.Replay())
			gputest.Expect(c, d.means, gputest.Want{Values: step.want})
		}
	})
}

func TestASequenceThatCannotTakeItsTokensIsReportedAndWritesNothing(t *testing.T) {
	nan := math.NaN()
	gputest.Run(t, func(c *gputest.Case) {
		for _, test := range []struct {
			want          string
			pages         [2]int32
			length, count int32
		}{
			{"position 4 of a sequence, which has room for 4", [2]int32{0, 1}, 3, 2},
			{"Lengths holds 5", [2]int32{0, 1}, 5, 0},
			{"Lengths holds -1", [2]int32{0, 1}, -1, 1},
			{"Counts holds 3", [2]int32{0, 1}, 0, 3},
			{"Counts holds -1", [2]int32{0, 1}, 1, -1},
			{"Table holds -1", [2]int32{0, -1}, 1, 2},
			{"Table holds 4", [2]int32{4, 1}, 0, 1},
			{"other places of Table", [2]int32{0, 0}, 2, 1},
			{"other places of Table", [2]int32{2, 1}, 0, 1},
		} {
			d := newMeanDecoder(c)
			d.set([]int32{test.pages[0], test.pages[1], 2, 3}, []int32{test.length, 2}, []int32{test.count, 1}, 1, 2, 3, 4)
			c.Must(d.step(c.H))
			_, err := d.means.ToSlice(c.H)
			expectError(c, err, handle.ErrArgument, test.want)
			gputest.Equal(c, d.values, []float64{nan, nan, nan, nan, nan, nan, 3, nan})
		}
		d := newMeanDecoder(c) // This page is only read.
		d.set([]int32{-7, 1, 2, 3}, []int32{2, 0}, []int32{1, 0}, 1, 2, 3, 4)
		c.Must(d.step(c.H))
		_, err := d.means.ToSlice(c.H)
		expectError(c, err, handle.ErrArgument, "attention.Decode: Table holds -7")
	})
}

func TestStepsRefuse(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		in := func(shape ...int) *dense.Tensor[float32] {
			return gputest.Input[float32](c, gputest.Contiguous, nil, shape...)
		}
		paging := attention.Paging{Pages: 3, PageSize: 4, Table: indices(c, []int{0, 1}, 2, 1), Lengths: indices(c, []int{0, 0}, 2)}
		step, err := attention.NewStep(c.H, paging, 1)
		sparsetest.Own(c, step, err)
		newStep := func(tokens int, change func(*attention.Paging)) func() error {
			return func() error {
				changed := paging
				change(&changed)
				_, err := attention.NewStep(c.H, changed, tokens)
				return err
			}
		}
		keys, values, k, q, out := in(3, 2, 4, 8), in(3, 2, 4, 8), in(2, 2, 1, 8), in(2, 4, 1, 8), in(2, 4, 1, 8)
		decode := func(out *dense.Tensor[float32], step *attention.Step, q, keys *dense.Tensor[float32], options attention.Options[float32]) func() error {
			return func() error { return attention.Decode(c.H, out, step, q, keys, values, options) }
		}
		var none attention.Options[float32]
		for want, call := range map[string]func() error{
			"and tokens is 0": newStep(0, func(*attention.Paging) {}),
			"Table is 2, and must be [sequences, places": newStep(1, func(p *attention.Paging) { p.Table = p.Lengths }),
			"Counts is 2x1, and Table is 2x1":            newStep(1, func(p *attention.Paging) { p.Counts = p.Table }),
			"keys is 2x2x4x8, and must be 3x2x4x8":       decode(out, step, q, keys.Slice(0, 0, 2), none),
			"keys is 2x4x8, and must be [pages":          decode(out, step, q, keys.Index(0, 0), none),
			"q is 2x2x1x8, and must be 2x4x1x8":          decode(out, step, k, keys, none),
			"its heads do not divide":                    decode(out.Slice(1, 0, 3), step, q.Slice(1, 0, 3), keys, none),
			"v is 2x4x1x8, and must be 2x2x1x8":          func() error { return attention.Append(c.H, keys, values, step, k, q) },
		} {
			expectError(c, call(), handle.ErrShape, want)
		}
		for want, call := range map[string]func() error{
			"step is nil":              decode(out, nil, q, keys, none),
			"a window of 0 keys":       decode(out, step.Window(0), q, keys, none),
			"without Bias, Dropout or": decode(out, step, q, keys, attention.Options[float32]{Dropout: 0.5}),
		} {
			expectError(c, call(), handle.ErrArgument, want)
		}
	})
}

func TestACapturedStepIsEmptyUntilItsReplay(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		out, cache := gputest.Output[float32](c, gputest.Contiguous, nil, 1, 1, 1, 1), gputest.Input[float32](c, gputest.Contiguous, []float64{3, 3}, 1, 1, 2, 1)
		paging := attention.Paging{
			Pages: 1, PageSize: 2,
			Table: gputest.Input[int32](c, gputest.Contiguous, []float64{0}, 1, 1), Lengths: gputest.Input[int32](c, gputest.Contiguous, []float64{1}, 1),
		}
		step, err := attention.NewStep(c.H, paging, 1)
		c.Must(errors.Join(err, step.Close())) // The pool now has memory that holds a step.
		recording, err := c.H.Capture(func(h *handle.Handle) (err error) {
			step, err = attention.NewStep(h, paging, 1)
			return err
		})
		sparsetest.Own(c, recording, err)
		defer step.Close()
		for _, want := range []float64{0, 3} {
			c.Must(attention.Decode(c.H, out, step, cache.Slice(2, 0, 1), cache, cache, attention.Options[float32]{}))
			gputest.Equal(c, out, []float64{want})
			c.Must(recording.Replay())
		}
	})
}
