package attention_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/property"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// ranger gives the keys of a query in a plane.
type ranger func(plane, query int) (lo, hi int)

func (r ranger) values(planes, queries int) (bounds []float64) {
	for row := range planes * queries {
		lo, hi := r(row/queries, row%queries)
		bounds = append(bounds, float64(lo), float64(hi))
	}
	return bounds
}

// ofRanges returns a mask of FromRanges or, if the queries are not as many as the keys, one whose
// queries are at their last keys.
func ofRanges(name string, leading []int, queries, keys int, r ranger) testMask {
	planes := make([]testMask, sparsetest.Count(leading...))
	bounds, positions := r.values(len(planes), queries), []float64{}
	for p := range planes {
		rows := make([][]int32, queries)
		for i := range rows {
			lo, hi := int(bounds[2*(p*queries+i)]), int(bounds[2*(p*queries+i)+1])
			for key := lo; key < hi; key++ {
				rows[i] = append(rows[i], int32(key))
			}
			if positions = append(positions, float64(hi-1)); queries != keys {
				planes[p].positions = append(planes[p].positions, hi-1)
			}
		}
		planes[p].Graph = sparsetest.Listed(keys, rows...)
	}
	return ofPlanes(name, leading, planes, func(c *gputest.Case) *attention.Mask {
		ranges := gputest.Input[int32](c, gputest.Transposed, bounds, sparsetest.Shape(leading, queries, 2)...)
		if queries == keys {
			m, err := attention.FromRanges(c.H, ranges, keys)
			return sparsetest.Own(c, m, err)
		}
		m, err := attention.FromRangesAt(c.H, ranges, gputest.Input[int32](c, gputest.Contiguous, positions, sparsetest.Shape(leading, queries)...), keys)
		return sparsetest.Own(c, m, err)
	})
}

// documents is causal within documents that end at the given tokens, a list for each plane. Later tokens are padding.
func documents(ends ...[]int) ranger {
	return func(plane, query int) (lo, hi int) {
		edges := append([]int{0}, ends[plane]...)
		if next, _ := slices.BinarySearch(edges, query+1); next < len(edges) {
			return edges[next-1], query + 1
		}
		return query, query
	}
}

// windows has a causal window of its own length in each plane.
func windows(lengths ...int) ranger {
	return func(plane, query int) (lo, hi int) { return max(query+1-lengths[plane], 0), query + 1 }
}

// ragged has so many last queries of sequences of the given lengths.
func ragged(queries int, lengths ...int) ranger {
	return func(plane, query int) (lo, hi int) { return 0, max(lengths[plane]-queries+query+1, 0) }
}

// anyRanges has ranges of up to so many keys, in no order.
func anyRanges(seed uint64, keys, longest int) ranger {
	return func(plane, query int) (lo, hi int) {
		random := rand.New(rand.NewPCG(seed, uint64(plane<<20+query)))
		lo = random.IntN(keys + 1)
		return lo, min(lo+random.IntN(longest+1), keys)
	}
}

// rangeCases have each way in which the heads of a call can share planes.
func rangeCases() []testCase {
	return []testCase{
		{mask: ofRanges("packed", []int{2, 1}, 299, 299, documents([]int{70, 71, 231, 256, 299}, []int{128, 200})), items: []int{2, 2}, keyHeads: 1},
		{mask: ofRanges("windows", []int{4}, 270, 270, windows(1, 270, 0, 100)), items: []int{4}, keyHeads: 2},
		{mask: ofRanges("windows", []int{2}, 150, 150, windows(33, 97)), items: []int{2, 4}, keyHeads: 2},
		{mask: ofRanges("ragged", []int{3, 1}, 2, 2500, ragged(2, 2500, 1, 1111)), items: []int{3, 4}, keyHeads: 2},
		{mask: ofRanges("chunk", []int{2, 1, 1}, 70, 333, ragged(70, 301, 64)), items: []int{2, 2, 1}},
		{mask: ofRanges("any", nil, 45, 9000, anyRanges(1, 9000, 150))},
		{mask: ofRanges("tall", nil, 8300, 40, anyRanges(1, 40, 1))},
	}
}

func TestRanges(t *testing.T) {
	var cases []testCase
	for _, options := range []testCase{
		{width: 8, valueWidth: 24}, {width: 72, valueWidth: 8}, {width: 8, valueWidth: 8, score: scoring{"dot", -0.3}, dropout: 0.25, lseGrad: true},
		{width: 1, valueWidth: 3, score: gatScoring},
	} {
		for i, tc := range rangeCases() {
			options.mask, options.items, options.keyHeads, options.mode = tc.mask, tc.items, tc.keyHeads, sparsetest.Mode(i%int(sparsetest.OtherThreads+1))
			cases = append(cases, poisoned(options))
		}
	}
	wide := testCase{mask: ofRanges("windows", []int{2}, 70, 70, windows(9, 50)), items: []int{2}, keyHeads: 1, width: 8, valueWidth: 136, score: scoring{"dot", -1}}
	// So many row blocks are listed by the smallest blocks of threads.
	many := testCase{mask: ofRanges("any", []int{1700, 1}, 2, 3, anyRanges(3, 3, 3)), items: []int{1700, 1}, width: 8, valueWidth: 8, score: scoring{"dot", -1}}
	checkInTwoTypes(t, append(cases, many, many, wide, wide))
}

// The bias is by distance, so it shows where each query is taken to be.
func TestRangesWithAFormula(t *testing.T) {
	t.Parallel()
	cases := rangeCases()
	for i := range cases {
		cases[i].width, cases[i].valueWidth, cases[i].modify, cases[i].sinks = 8, 8, causalBias, i%2 == 0
	}
	cases = sparsetest.Stepping(3, cases)
	gputest.Run(t, func(c *gputest.Case) {
		c.Run("float32", checkEach[float32](cases))
		c.Run("bfloat16", checkEach[half.BFloat16](cases))
	})
}

func TestRandomRanges(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, func(r *rapid.T) testCase { return drawCaseOver(r, drawRanges) }, checkNamed[float32], checkNamed[half.BFloat16], checkNamed[float64], checkNamed[half.Float16])
}

// drawLeading draws the leading axes of a mask that is made on the device.
func drawLeading(r *rapid.T, items []int, group int) []int {
	leading := slices.Clone(items[property.Below(r, len(items)+1):])
	for axis, size := range leading {
		if axis == len(leading)-1 {
			size *= property.OneOf(r, 1, group)
		}
		leading[axis] = max(property.OneOf(r, size, size, 1), 1)
	}
	return leading
}

func drawRanges(r *rapid.T, budget int, items []int, group int) testMask {
	leading := drawLeading(r, items, group)
	queries, keys := drawSides(r, budget)
	reach, seed := property.Below(r, keys+1), uint64(property.Below(r, 1000))
	if queries == keys && rapid.Bool().Draw(r, "causal") {
		return ofRanges(fmt.Sprint("documents", reach), leading, queries, keys, func(plane, query int) (lo, hi int) {
			return query - query%(reach+plane+1), query + 1
		})
	}
	return ofRanges(fmt.Sprint("any", seed, "to", reach), leading, queries, keys, anyRanges(seed, keys, reach))
}

// meanOfValues makes the mask of ranges and attends with equal scores, so each query gets the mean of its values.
func meanOfValues(c *gputest.Case, out *dense.Tensor[float32], ranges, positions *dense.Tensor[int32], values ...float64) func(*handle.Handle) error {
	q, v := sparsetest.Zeros[float32](c, out.Shape()...), gputest.Input[float32](c, gputest.Contiguous, values, len(values), 1)
	return func(h *handle.Handle) (err error) {
		var mask *attention.Mask
		if positions == nil {
			mask, err = attention.FromRanges(h, ranges, len(values))
		} else {
			mask, err = attention.FromRangesAt(h, ranges, positions, len(values))
		}
		if err != nil {
			return err
		}
		defer mask.Close()
		return attention.Forward(h, out, mask, q, v, v, attention.Options[float32]{})
	}
}

func TestReplayReadsTheRangesAgain(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		out, ranges := gputest.Output[float32](c, gputest.Contiguous, nil, 2, 1), gputest.Output[int32](c, gputest.Contiguous, []float64{0, 1, 0, 1}, 2, 2)
		recording, err := c.H.Capture(meanOfValues(c, out, ranges, nil, 2, 6, 10))
		sparsetest.Own(c, recording, err)
		for _, step := range []struct {
			ranges []int32
			want   []float64
		}{{[]int32{0, 2, 1, 3}, []float64{4, 8}}, {[]int32{3, 3, 2, 3}, []float64{0, 10}}} {
			c.Must(ranges.SetSlice(c.H, step.ranges))
			c.Must(recording.Replay())
			gputest.Equal(c, out, step.want)
		}
	})
}

func TestACapturedMaskIsEmptyUntilItsReplay(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		out, v := gputest.Output[float32](c, gputest.Contiguous, nil, 2, 1), gputest.Input[float32](c, gputest.Contiguous, []float64{3, 3}, 2, 1)
		ranges := gputest.Input[int32](c, gputest.Contiguous, []float64{0, 1, 0, 2}, 2, 2)
		mask, err := attention.FromRanges(c.H, ranges, 2)
		c.Must(errors.Join(err, mask.Close())) // The pool now has memory that holds ranges.
		recording, err := c.H.Capture(func(h *handle.Handle) (err error) {
			mask, err = attention.FromRanges(h, ranges, 2)
			return err
		})
		sparsetest.Own(c, recording, err)
		defer mask.Close()
		for _, want := range []float64{0, 3} {
			c.Must(attention.Forward(c.H, out, mask, v, v, v, attention.Options[float32]{}))
			gputest.Equal(c, out, []float64{want, want})
			c.Must(recording.Replay())
		}
	})
}

func TestBadRangesAreReportedLikeABadIndex(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for want, row := range map[string][3]float64{
			"ranges holds -1, which is not in [0, 4)":     {-1, 2, 1},
			"ranges holds 4,":                             {0, 4, 1},
			"hi − lo of ranges holds -1":                  {2, 1, 2},
			"positions holds 3, which is not in [0, 3)":   {0, 3, 3},
			"positions less lo of ranges holds -2, which": {2, 3, 0},
		} {
			out, ranges := gputest.Output[float32](c, gputest.Contiguous, nil, 2, 1), gputest.Input[int32](c, gputest.Contiguous, []float64{row[0], row[1], 0, 2}, 2, 2)
			c.Must(meanOfValues(c, out, ranges, gputest.Input[int32](c, gputest.Contiguous, []float64{row[2], 1}, 2), 2, 6, 10)(c.H))
			_, err := out.ToSlice(c.H)
			expectError(c, err, handle.ErrArgument, want)
			gputest.Equal(c, out, []float64{0, 4})
		}
	})
}

func TestRangesRefuse(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		words := func(shape ...int) *dense.Tensor[int32] {
			return gputest.Input[int32](c, gputest.Contiguous, make([]float64, sparsetest.Count(shape...)), shape...)
		}
		_, err := attention.FromRanges(c.H, words(4, 3), 4)
		expectError(c, err, handle.ErrShape, "ranges is 4x3, and must be [batch…, heads, queries, 2]")
		_, err = attention.FromRanges(c.H, words(4, 2), -1)
		expectError(c, err, handle.ErrShape, "the mask is 4x-1")
		_, err = attention.FromRangesAt(c.H, words(4, 2), words(2, 4), 4)
		expectError(c, err, handle.ErrShape, "positions is 2x4, and must broadcast to 4")
		_, err = attention.FromRangesAt(c.H, words(4, 2), nil, 4)
		expectError(c, err, handle.ErrArgument, "positions")

		q, k, out := sparsetest.Zeros[float32](c, 2, 6, 4, 1), sparsetest.Zeros[float32](c, 2, 3, 5, 1), gputest.Output[float32](c, gputest.Contiguous, nil, 2, 6, 4, 1)
		forward := func(options attention.Options[float32], leading ...int) error {
			mask, err := attention.FromRanges(c.H, words(sparsetest.Shape(leading, 4, 2)...), 5)
			return attention.Forward(c.H, out, sparsetest.Own(c, mask, err), q, k, k, options)
		}
		for _, leading := range [][]int{{2}, {3, 1}, {1, 2, 6}} {
			expectError(c, forward(attention.Options[float32]{}, leading...), handle.ErrShape, "must broadcast to the heads 2x6 or to the key heads 2x3")
		}
		expectError(c, forward(attention.Options[float32]{Bias: q}), handle.ErrArgument, "give a bias by Modify")
		expectError(c, forward(attention.Options[float32]{Probabilities: q}), handle.ErrArgument, "a value for each entry")
		modify, tables := alibi.make(c, testCase{items: []int{6}})
		expectError(c, forward(attention.Options[float32]{Modify: modify, Tables: tables}), handle.ErrArgument, "where 4 queries are among 5 keys: make the mask with attention.FromRangesAt")
	})
}

func TestRangesAreListedAndDrawnPlaneByPlane(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		s := ofRanges("", []int{2, 1}, 50, 70, anyRanges(2, 70, 70))
		var rows [][]int32
		for _, plane := range s.planes {
			rows = append(rows, make([][]int32, plane.Rows)...)
			for e, row := range plane.Row {
				at := &rows[len(rows)-plane.Rows+int(row)]
				*at = append(*at, plane.Col[e])
			}
		}
		mask, stacked := s.make(c), ofGraph("", sparsetest.Listed(70, rows...))
		if mask.Entries() != -1 || mask.Density() != -1 {
			c.Errorf("the mask has %d entries and the density %v", mask.Entries(), mask.Density())
		}
		p, err := mask.Pattern(c.H)
		ones, err := csr.New[float32](sparsetest.Own(c, p, err), nil)
		host, err := sparsetest.Own(c, ones, err).Download(c.H)
		c.Must(err)
		if _, cols, _ := host.Raw(); !slices.Equal(cols, stacked.Col) {
			c.Errorf("the pattern has the columns %v, want %v", cols, stacked.Col)
		}
		var got, want bytes.Buffer
		c.Must(mask.WritePNG(c.H, &got, 100))
		c.Must(stacked.make(c).WritePNG(c.H, &want, 100))
		if !bytes.Equal(got.Bytes(), want.Bytes()) {
			c.Error("the drawing is not that of the planes' entries")
		}
	})
}

func expectError(c *gputest.Case, err, kind error, text string) {
	c.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		c.Errorf("got %v, want %q and %v", err, text, kind)
	}
}
