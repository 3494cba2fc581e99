package csr_test

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/testing/property"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// madeRows returns the columns of each row of the pattern that build makes, directly and in a replay.
func madeRows(c *gputest.Case, capacity, rows int, build func(h *handle.Handle) (*csr.Pattern, error)) (made []columns) {
	c.Helper()
	rowPtr, colIdx := gputest.Output[int32](c, gputest.Contiguous, nil, rows+1), gputest.Output[int32](c, gputest.Contiguous, nil, capacity)
	c.CallAndReplay(func(h *handle.Handle) error {
		p, err := build(h)
		if err != nil {
			return err
		}
		defer p.Close()
		return cmp.Or(dense.Copy(h, rowPtr, p.RowPtr()), dense.Copy(h, colIdx, p.ColIdx()))
	})
	starts, cols := must(rowPtr.ToSlice(c.H)), must(colIdx.ToSlice(c.H))
	for row := range rows {
		made = append(made, cols[starts[row]:starts[row+1]])
	}
	if slices.ContainsFunc(cols[starts[rows]:], func(col int32) bool { return col != 0 }) {
		c.Errorf("the padding has the columns %v", cols[starts[rows]:])
	}
	return made
}

func expectRows(c *gputest.Case, got []columns, want ...columns) {
	c.Helper()
	for row := range want {
		if !slices.Equal(got[row], want[row]) {
			c.Fatalf("row %d is %v, want %v", row, got[row], want[row])
		}
	}
}

// expectReport checks that a wait for a new pattern reports a fault.
func expectReport(c *gputest.Case, words string, p *csr.Pattern, err error) {
	c.Helper()
	_, err = sparsetest.Own(c, p, err).Count().ToSlice(c.H)
	if !errors.Is(err, handle.ErrArgument) || !strings.Contains(err.Error(), words) {
		c.Errorf("got %v, want an error with %q", err, words)
	}
}

// neighborhood is a search among the points of a batch.
type neighborhood struct {
	sizes, querySizes []int // without the latter the points are the queries
	padding, width    int
	k, capacity       int
	radius            float64 // 0 for KNN
	selfLoops         bool
	layout            gputest.Layout
	spread            func(i int, v float64) float64 // makes element i of a random one
	// step is the distance between the rows that are checked.
	step int
}

func (n neighborhood) String() string {
	return fmt.Sprintf("%d graphs of width %d, k %d, radius %v", len(n.sizes), n.width, n.k, n.radius)
}

func onGrid(_ int, v float64) float64  { return math.Round(2 * v) }
func farAway(_ int, v float64) float64 { return 1000 + v }
func allEqual(int, float64) float64    { return 1 }
func inOrder(i int, _ float64) float64 { return float64(-i) / 64 }
func withHoles(i int, v float64) float64 {
	return cmp.Or([...]float64{7: math.NaN(), 40: math.Inf(1), 90: math.Inf(-1), 130: 1e30, 400: 0}[i%401], v)
}

// cloud is points with their offsets, on the device and on the host.
type cloud[T dense.Float] struct {
	x       *dense.Tensor[T]
	offsets *dense.Tensor[int32]
	values  []float64
	starts  []int
}

func newCloud[T dense.Float](c *gputest.Case, n neighborhood, sizes []int) (p cloud[T]) {
	offsets := list{0}
	for p.starts = []int{0}; len(p.starts) <= len(sizes); {
		end := p.starts[len(p.starts)-1] + sizes[len(p.starts)-1]
		p.starts, offsets = append(p.starts, end), append(offsets, float64(end))
	}
	count := p.starts[len(sizes)] + n.padding
	values := c.Random(count * n.width)
	for i := 0; i < len(values) && n.spread != nil; i++ {
		values[i] = n.spread(i, values[i])
	}
	p.x = gputest.Input[T](c, n.layout, values, count, n.width)
	if p.values = gputest.Values(c, p.x); len(sizes) != 1 || n.padding > 0 {
		p.offsets = gputest.Input[int32](c, n.layout, offsets, len(offsets))
	}
	return p
}

// nearest returns the neighbours of a query among the points from lo to hi, by the definition.
func nearest[F float32 | float64](n neighborhood, query, points []float64, lo, hi, self int) (row columns) {
	squares := make([]F, hi-lo)
	for j := lo; j < hi; j++ {
		for f, v := range query {
			squares[j-lo] = simd.AddSquare(squares[j-lo], F(v)-F(points[j*n.width+f]))
		}
		if j != self && squares[j-lo] < F(cmp.Or(n.radius*n.radius, math.Inf(1))) {
			row = append(row, int32(j))
		}
	}
	slices.SortFunc(row, func(a, b int32) int {
		return cmp.Or(cmp.Compare(squares[int(a)-lo], squares[int(b)-lo]), cmp.Compare(a, b))
	})
	row = row[:min(len(row), cmp.Or(n.k, len(row)))]
	slices.Sort(row)
	return row
}

func checkNeighbors[T dense.Float](c *gputest.Case, n neighborhood) {
	points := newCloud[T](c, n, n.sizes)
	queries, options := points, csr.NeighborOptions[T]{Offsets: points.offsets, SelfLoops: n.selfLoops, Capacity: n.capacity}
	if n.querySizes != nil {
		queries = newCloud[T](c, n, n.querySizes)
		options.Queries, options.QueryOffsets = queries.x, queries.offsets
	}
	rows := queries.x.Size(0)
	capacity := rows * min(n.k, points.x.Size(0))
	if capacity == 1 { // An axis of length 1 cannot be padded.
		capacity = 2
	}
	got := madeRows(c, cmp.Or(n.capacity, capacity), rows, func(h *handle.Handle) (*csr.Pattern, error) {
		if n.radius == 0 {
			return csr.KNN(h, points.x, n.k, options)
		}
		return csr.Radius(h, points.x, n.radius, n.k, options)
	})
	want, oracle := slices.Clone(got), nearest[float32]
	if _, wide := any(*new(T)).(float64); wide {
		oracle = nearest[float64]
	}
	clear(want[rows-n.padding:])
	for g := range n.sizes {
		for i := queries.starts[g]; i < queries.starts[g+1]; i += max(n.step, 1) {
			self := i
			if n.selfLoops || n.querySizes != nil {
				self = -1
			}
			want[i] = oracle(n, queries.values[i*n.width:][:n.width], points.values, points.starts[g], points.starts[g+1], self)
		}
	}
	expectRows(c, got, want...)
}

func TestNeighborsByHand(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		// So far out, |x|² + |y|² − 2x·y would lose every digit.
		x := gputest.Input[float32](c, gputest.Contiguous, list{1e6, 1e6 + 1, math.NaN(), 1e6 + 2, 1e6 + 5, 7, 0}, 7, 1)
		options := csr.NeighborOptions[float32]{Offsets: unaligned(c, 0, 5, 6)}
		expectRows(c, madeRows(c, 7, 7, func(h *handle.Handle) (*csr.Pattern, error) { return csr.KNN(h, x, 1, options) }),
			columns{1}, columns{0}, nil, columns{1}, columns{3}, nil, nil)
		options.SelfLoops = true
		expectRows(c, madeRows(c, 14, 7, func(h *handle.Handle) (*csr.Pattern, error) { return csr.Radius(h, x, 3, 2, options) }),
			columns{0, 1}, columns{0, 1}, nil, columns{1, 3}, columns{4}, columns{5}, nil)
	})
}

func TestNeighborsInEachType(t *testing.T) {
	t.Parallel()
	gputest.RunFloats(t, eachSearch[float32], eachSearch[float64], eachSearch[half.Float16], eachSearch[half.BFloat16])
}

func eachSearch[T dense.Float](c *gputest.Case) {
	for _, width := range []int{3, 9} {
		for _, n := range []neighborhood{
			{sizes: []int{150, 0, 3, 40}, padding: 5, k: 7, spread: withHoles, layout: gputest.Transposed},
			{sizes: []int{300, 20}, querySizes: []int{17, 2}, k: 40, layout: gputest.OddPitch},
			{sizes: []int{400}, querySizes: []int{9}, k: 65},
			{sizes: []int{90}, radius: 2, capacity: 8100, selfLoops: true},
		} {
			n.width = width
			c.Run(n.String(), func(c *gputest.Case) { checkNeighbors[T](c, n) })
		}
	}
}

// These have enough points for several levels of boxes, and for a warp to take several queries in turn.
func TestNeighborsInLargeClouds(t *testing.T) {
	t.Parallel()
	gputest.Run(t, func(c *gputest.Case) {
		c.Run("float64", func(c *gputest.Case) {
			checkNeighbors[float64](c, neighborhood{sizes: []int{4500}, width: 3, k: 5, spread: farAway, step: 211})
		})
		cases := []neighborhood{
			{sizes: []int{3000, 7, 1500}, padding: 40, width: 3, k: 16, spread: withHoles},
			{sizes: []int{5000}, width: 2, k: 33, spread: onGrid},
			{sizes: []int{5000, 100}, querySizes: []int{200, 300}, width: 3, radius: 0.3, capacity: 50_000},
			{sizes: []int{4200}, width: 3, k: 1000, radius: 0.1, capacity: 40_000},
			{sizes: []int{600, 50}, querySizes: []int{20, 20}, width: 1, k: 200, spread: inOrder},
			{sizes: []int{4200}, querySizes: []int{100}, width: 3, k: 70},
			{sizes: []int{300, 300}, width: 64, k: 32, spread: farAway},
		}
		if !testing.Short() {
			cases = append(cases, []neighborhood{
				{sizes: []int{40_000}, width: 3, k: 4, step: 4001},
				{sizes: []int{40_000}, width: 3, k: 4, spread: allEqual, step: 9001},
				{sizes: sparsetest.Cycle(3000, 9, 29, 1, 18), width: 4, k: 3, radius: 1.5},
				{sizes: slices.Concat(sparsetest.Cycle(3000, 5, 2), []int{2000}), width: 3, k: 3},
			}...)
		}
		for _, n := range cases {
			n.step = cmp.Or(n.step, 37)
			c.Run(n.String(), func(c *gputest.Case) { checkNeighbors[float32](c, n) })
		}
	})
}

func TestRandomNeighbors(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, func(r *rapid.T) neighborhood {
		sizes := func(graphs int) (sizes []int) {
			for range graphs {
				sizes = append(sizes, property.Below(r, property.OneOf(r, 3, 40, 140)))
			}
			return sizes
		}
		n := neighborhood{
			sizes: sizes(property.Below(r, 5)), padding: property.OneOf(r, 0, 0, 1, 35), width: property.OneOf(r, 0, 1, 2, 3, 3, 4, 5, 33),
			k: property.OneOf(r, 1, 2, 16, 31, 32, 33, 64, 70, 1000), radius: property.OneOf(r, 0, 0, 0.5, 2), selfLoops: property.OneOf(r, false, true),
			layout: sparsetest.DrawLayout(r), spread: property.OneOf(r, nil, onGrid, farAway, inOrder, withHoles),
		}
		if property.Below(r, 3) == 0 {
			n.querySizes = sizes(len(n.sizes))
		}
		if n.radius > 0 && property.Below(r, 2) == 0 {
			n.k, n.capacity = 0, 140*140*len(n.sizes)+1
		}
		return n
	}, checkNeighbors[float32], checkNeighbors[float64])
}

func TestNeighborsRefuse(t *testing.T) {
	type options = csr.NeighborOptions[float32]
	gputest.Run(t, func(c *gputest.Case) {
		o := newOperands(c)
		x, y, two := o.of(5, 3), o.of(5, 4), unaligned(c, 0, 2, 5)
		sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{
			"csr.KNN: k is 0, and must be at least 1":                             func() error { return failure(csr.KNN(c.H, x, 0, options{})) },
			"csr.KNN: QueryOffsets are given without Queries":                     func() error { return failure(csr.KNN(c.H, x, 1, options{QueryOffsets: two})) },
			"csr.Radius: neither most nor Capacity limits the entries":            func() error { return failure(csr.Radius(c.H, x, 1, 0, options{})) },
			"csr.Radius: radius is -1 and most is 2, and each must be at least 0": func() error { return failure(csr.Radius(c.H, x, -1, 2, options{})) },
		})
		sparsetest.Refuse(c, handle.ErrShape, sparsetest.Refusals{
			"csr.KNN: x is 5x3, Queries is 5x4":                         func() error { return failure(csr.KNN(c.H, x, 1, options{Queries: y})) },
			"csr.KNN: the points are in 2 graphs, and the queries in 1": func() error { return failure(csr.KNN(c.H, x, 1, options{Offsets: two, Queries: x})) },
		})
		for _, x := range []*tensor{x, y} {
			for words, bad := range map[string]options{
				"element 2 of Offsets":                  {Offsets: unaligned(c, 0, 3, 2, 5)},
				"element 1 of Offsets":                  {Offsets: unaligned(c, 0, 6)},
				"element 0 of QueryOffsets":             {Queries: x, QueryOffsets: unaligned(c, -1, 5)},
				"has 10 entries, and its capacity is 9": {Capacity: 9},
				"has 10 entries, and its capacity is 1": {Capacity: 1},
			} {
				p, err := csr.KNN(c.H, x, 2, bad)
				expectReport(c, words, p, err)
			}
		}
	})
}
