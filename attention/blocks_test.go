package attention_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/testing/property"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// choosing describes a mask of FromBlocks with random lists, which have padding and repeats.
type choosing struct {
	leading        []int
	queries, keys  int
	group, size, k int
	causal         bool
	hub            bool   // whether every list has block 0
	within         ranger // may be nil. All planes follow its first
	seed           uint64
}

func (ch choosing) lists() (index []float64) {
	random := rand.New(rand.NewPCG(ch.seed, 1))
	for i := range sparsetest.Count(ch.leading...) * num.CeilDiv(ch.queries, ch.group) * ch.k {
		if index = append(index, float64(random.IntN(num.CeilDiv(ch.keys, ch.size)+1)-1)); ch.hub && i%ch.k == ch.k-1 && ch.keys > 0 {
			index[i] = 0
		}
	}
	return index
}

// rows lists the keys of a plane's queries by the definition.
func (ch choosing) rows(index []float64) [][]int32 {
	rows := make([][]int32, ch.queries)
	for query := range rows {
		lo, hi, position := 0, ch.keys, query+ch.keys-ch.queries
		if ch.within != nil {
			if lo, hi = ch.within(0, query); ch.queries != ch.keys {
				position = hi - 1
			}
		}
		list := index[query/ch.group*ch.k:][:ch.k]
		for key := lo; key < hi; key++ {
			if (!ch.causal || key <= position) && slices.Contains(list, float64(key/ch.size)) {
				rows[query] = append(rows[query], int32(key))
			}
		}
	}
	return rows
}

func (ch choosing) mask() testMask {
	index, groups, planes := ch.lists(), num.CeilDiv(ch.queries, ch.group), make([]testMask, sparsetest.Count(ch.leading...))
	name, within := fmt.Sprintf("%dof%dfor%d", ch.k, ch.size, ch.group), testMask{}
	if ch.causal {
		name += "-causal"
	}
	if ch.within != nil {
		name, within = name+"-within", ofRanges("", nil, ch.queries, ch.keys, ch.within)
	}
	for p := range planes {
		planes[p] = testMask{Graph: sparsetest.Listed(ch.keys, ch.rows(index[p*groups*ch.k:])...), first: ch.keys - ch.queries}
		if ch.within != nil {
			planes[p].positions = within.planes[0].positions
		}
	}
	return ofPlanes(name, ch.leading, planes, func(c *gputest.Case) *attention.Mask {
		options := attention.BlockOptions{GroupSize: ch.group, BlockSize: ch.size, Queries: ch.queries, Causal: ch.causal}
		if ch.within != nil {
			options.Within = within.make(c)
		}
		m, err := attention.FromBlocks(c.H, gputest.Input[int32](c, gputest.Transposed, index, sparsetest.Shape(ch.leading, groups, ch.k)...), ch.keys, options)
		return sparsetest.Own(c, m, err)
	})
}

// blockCases take each way through the tensor cores, and each way in which heads can share lists.
func blockCases() []testCase {
	packed := documents([]int{100, 101, 260})
	return []testCase{
		{note: "whole tiles", mask: choosing{leading: []int{2}, queries: 192, keys: 220, group: 64, size: 64, k: 3, causal: true}.mask(), items: []int{2, 2}, keyHeads: 1},
		{note: "odd sizes", mask: choosing{leading: []int{2, 1}, queries: 130, keys: 333, group: 100, size: 70, k: 3}.mask(), items: []int{2, 2}, keyHeads: 1},
		{note: "few rows", mask: choosing{leading: []int{2}, queries: 270, keys: 270, group: 1, size: 128, k: 2, causal: true, within: packed}.mask(), items: []int{2}},
		{note: "few keys", mask: choosing{queries: 40, keys: 150, group: 1, size: 1, k: 70, causal: true}.mask(), items: []int{6}, keyHeads: 1},
		{note: "hub", mask: choosing{leading: []int{1}, queries: 150, keys: 50, group: 2, size: 12, k: 2, hub: true}.mask(), items: []int{8}, keyHeads: 1},
		{note: "own lists", mask: choosing{leading: []int{4}, queries: 33, keys: 200, group: 3, size: 32, k: 3, within: ragged(33, 170)}.mask(), items: []int{2, 4}, keyHeads: 2},
	}
}

func withEachBlockCase(variations ...testCase) (cases []testCase) {
	for _, tc := range variations {
		for i, shape := range blockCases() {
			tc.note, tc.mask, tc.items, tc.keyHeads = shape.note, shape.mask, shape.items, shape.keyHeads
			tc.mode, tc.layout = sparsetest.Mode(i%int(sparsetest.OtherThreads+1)), gputest.Layouts()[len(cases)%len(gputest.Layouts())]
			cases = append(cases, tc)
		}
	}
	return cases
}

// checkChosen runs the cases by turns in the two half types, which have kernels of their own, and a few in the others.
func checkChosen(t *testing.T, cases []testCase) {
	t.Helper()
	t.Parallel()
	var turns [7][]testCase
	for i, tc := range cases {
		turns[i%len(turns)] = append(turns[i%len(turns)], tc)
	}
	gputest.RunFloats(t, checkEach[float32](turns[0]), checkEach[float64](turns[1]),
		checkEach[half.Float16](slices.Concat(turns[0], turns[2], turns[4])), checkEach[half.BFloat16](slices.Concat(turns[1], turns[3], turns[5], turns[6])))
}

func TestChosenBlocks(t *testing.T) {
	checkChosen(t, withEachBlockCase(
		testCase{width: 20, valueWidth: 40, lseGrad: true}, testCase{width: 72, valueWidth: 8, sinks: true},
		testCase{width: 8, valueWidth: 128}, testCase{width: 8, valueWidth: 8, omit: []string{"dK"}},
	))
}

// A block of threads finds out where 32 of its steps start at a time.
func TestChosenBlocksInManySteps(t *testing.T) {
	t.Parallel()
	gputest.Run(t, checkEach[half.Float16]([]testCase{
		over(choosing{queries: 3, keys: 2500, group: 2, size: 128, k: 90}.mask(), 8),
		{mask: choosing{queries: 128, keys: 40, group: 128, size: 1, k: 3}.mask(), items: []int{17}, keyHeads: 1, width: 8, valueWidth: 8},
		{mask: choosing{queries: 640, keys: 128, group: 64, size: 64, k: 2, hub: true}.mask(), items: []int{2}, keyHeads: 1, width: 8, valueWidth: 72},
	}))
}

func TestChosenBlocksWithAFormula(t *testing.T) {
	t.Parallel()
	cases := withEachBlockCase(testCase{width: 8, valueWidth: 8, dropout: 0.25, sinks: true, modify: leaning})[1:]
	cases = append(cases, cases[0].with(func(tc *testCase) { tc.valueWidth = 136 }), spoiled(cases[1], "v", 99, notANumber))
	gputest.Run(t, func(c *gputest.Case) {
		c.Run("bfloat16", checkEach[half.BFloat16](cases))
	})
}

// leaning reads every position, and no table.
var leaning = &modifier{"leaning", `func(score) { return score*(1+batch) - (head+1)*(query-key)/256 }`, nil, func(p *point) float64 {
	return p.score*(1+p.batch) - (p.head+1)*(p.query-p.key)/256
}}

func TestChosenBlocksKeepNonFiniteToItsSums(t *testing.T) {
	var cases []testCase
	for i, tc := range withEachBlockCase(testCase{width: 8, valueWidth: 8}, testCase{width: 8, valueWidth: 72}) {
		for j, operand := range []string{"q", "k", "v", "dOut"}[i%2*2:][:2] {
			cases = append(cases, spoiled(tc, operand, 30, []float64{notANumber, -minusInf, minusInf}[(i+j)%3]))
		}
		cases = append(cases, poisoned(tc))
	}
	checkChosen(t, cases)
}

// inTwoDocuments has nearly all the blocks of twoDocuments, causally.
func inTwoDocuments(group, size int) testMask {
	return choosing{queries: 300, keys: 300, group: group, size: size, k: 20, within: documents([]int{100, 300})}.mask()
}

// The partial results of a row are joined by log-sum-exps that a float32 could not tell apart.
func TestChosenBlocksWithHugeScores(t *testing.T) {
	cases := withEachBlockCase(testCase{width: 8, valueWidth: 8, score: scoring{"dot", 1}})
	for i, tc := range cases {
		cases[i].edit = editRows(tc, func(name string, _ int, values []float64) {
			if name == "q" || name == "k" {
				clear(values)
				values[0] = 4096
			}
		})
	}
	checkChosen(t, cases)
}

// The tensor cores' partial results take several launches under a low limit.
func TestChosenBlocksInLittleMemory(t *testing.T) {
	t.Parallel()
	gputest.RunWith(t, handle.Options{MemoryLimit: 16 << 20}, checkEach[half.BFloat16]([]testCase{
		{mask: choosing{leading: []int{3}, queries: 200, keys: 200, group: 1, size: 64, k: 3}.mask(), items: []int{3}, width: 40, valueWidth: 40},
		{mask: choosing{leading: []int{2}, queries: 60, keys: 90, group: 1, size: 2, k: 20, hub: true}.mask(), items: []int{20}, keyHeads: 2, width: 40, valueWidth: 24},
	}))
}

func TestRandomBlocks(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, func(r *rapid.T) testCase { return drawCaseOver(r, drawBlocks) }, checkNamed[half.BFloat16], checkNamed[float32], checkNamed[half.Float16], checkNamed[float64])
}

func drawBlocks(r *rapid.T, budget int, items []int, group int) testMask {
	size := func() int { return property.OneOf(r, 1, 1<<property.Below(r, 8), 1+property.Below(r, 128)) }
	ch := choosing{leading: drawLeading(r, items, group), group: size(), size: size(), causal: rapid.Bool().Draw(r, "causal"), hub: rapid.Bool().Draw(r, "hub")}
	ch.queries, ch.keys = drawSides(r, budget)
	ch.k, ch.seed = property.Below(r, ch.keys/ch.size+3), uint64(property.Below(r, 1000))
	if rapid.Bool().Draw(r, "within") {
		ch.within = anyRanges(ch.seed, ch.keys, ch.keys)
	}
	return ch.mask()
}

// meanOfChosen makes a mask of blocks of two keys, and attends with equal scores to the values 1, 2, 4, 8 and 16.
func meanOfChosen(c *gputest.Case, out *dense.Tensor[half.Float16], index *dense.Tensor[int32], options attention.BlockOptions) func(*handle.Handle) error {
	q, v := sparsetest.Zeros[half.Float16](c, out.Shape()...), gputest.Input[half.Float16](c, gputest.Contiguous, []float64{1, 2, 4, 8, 16}, 5, 1)
	return func(h *handle.Handle) error {
		options.BlockSize = 2
		mask, err := attention.FromBlocks(h, index, 5, options)
		if err != nil {
			return err
		}
		defer mask.Close()
		return attention.Forward(h, out, mask, q, v, v, attention.Options[half.Float16]{})
	}
}

func TestReplayReadsTheChoicesAgain(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		out, index := gputest.Output[half.Float16](c, gputest.Contiguous, nil, 2, 1), gputest.Output[int32](c, gputest.Contiguous, make([]float64, 6), 2, 3)
		recording, err := c.H.Capture(meanOfChosen(c, out, index, attention.BlockOptions{Causal: true}))
		sparsetest.Own(c, recording, err)
		for _, step := range []struct {
			index []int32
			want  []float64
		}{{[]int32{1, 0, 1, -1, 2, -1}, []float64{3.75, 16}}, {[]int32{2, -1, 2, 0, 0, 0}, []float64{0, 1.5}}} {
			c.Must(index.SetSlice(c.H, step.index))
			c.Must(recording.Replay())
			gputest.Equal(c, out, step.want)
		}
	})
}

func TestBlocksLieWithinARule(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		out, index := gputest.Output[half.Float16](c, gputest.Contiguous, nil, 3, 1), gputest.Input[int32](c, gputest.Contiguous, []float64{1, 0}, 1, 2)
		within, err := attention.NewMask(c.H, 3, 5, attention.Documents(1, 4).FromFirstKey())
		c.Must(meanOfChosen(c, out, index, attention.BlockOptions{GroupSize: 4, Causal: true, Within: sparsetest.Own(c, within, err)})(c.H))
		gputest.Equal(c, out, []float64{1, 2, 3})
	})
}

func TestABadBlockIsReportedLikeABadIndex(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, bad := range []float64{-2, 3, 1<<31 - 1} {
			out, index := gputest.Output[half.Float16](c, gputest.Contiguous, nil, 1, 1), gputest.Input[int32](c, gputest.Contiguous, []float64{bad, 1}, 1, 2)
			c.Must(meanOfChosen(c, out, index, attention.BlockOptions{})(c.H))
			_, err := out.ToSlice(c.H)
			expectError(c, err, handle.ErrArgument, fmt.Sprintf("index holds %.0f, which is not in [0, 3)", bad))
			gputest.Equal(c, out, []float64{6})
		}
	})
}

func TestBlocksRefuse(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		zeros := func(shape ...int) *dense.Tensor[int32] {
			return gputest.Input[int32](c, gputest.Contiguous, make([]float64, sparsetest.Count(shape...)), shape...)
		}
		unplaced, err := attention.FromRanges(c.H, zeros(3, 4, 2), 6)
		sparsetest.Own(c, unplaced, err)
		dilated, err := attention.NewMask(c.H, 4, 6, attention.Dilated(4, 0, 2))
		sparsetest.Own(c, dilated, err)
		for _, tc := range []struct {
			index   *dense.Tensor[int32]
			keys    int
			options attention.BlockOptions
			kind    error
			text    string
		}{
			{zeros(4, 1), 6, attention.BlockOptions{GroupSize: 129}, handle.ErrArgument, "GroupSize is 129 and BlockSize is 1"},
			{zeros(4, 1), 6, attention.BlockOptions{BlockSize: -1}, handle.ErrArgument, "each must be from 1 to 128"},
			{zeros(4), 6, attention.BlockOptions{}, handle.ErrShape, "index is 4, and must be"},
			{zeros(4, 1), -1, attention.BlockOptions{}, handle.ErrShape, "the mask is 4x-1"},
			{zeros(4, 1), 6, attention.BlockOptions{GroupSize: 2, Queries: 9}, handle.ErrShape, "9 queries are 5 groups of 2"},
			{zeros(4, 1), 7, attention.BlockOptions{Within: unplaced}, handle.ErrShape, "Within is 4x6, and the mask is 4x7"},
			{zeros(2, 4, 1), 6, attention.BlockOptions{Within: unplaced}, handle.ErrShape, "they do not broadcast"},
			{zeros(4, 1), 6, attention.BlockOptions{Within: unplaced, Causal: true}, handle.ErrArgument, "does not say where its queries are"},
			{zeros(4, 1), 6, attention.BlockOptions{Within: dilated}, handle.ErrArgument, "one run of keys for each query"},
		} {
			_, err := attention.FromBlocks(c.H, tc.index, tc.keys, tc.options)
			expectError(c, err, tc.kind, tc.text)
		}
	})
}
