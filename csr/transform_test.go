package csr_test

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
	"github.com/edgewise-go/edgewise/internal/testing/property"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// source is a square pattern to transform.
type source struct {
	graph      sparsetest.Graph
	padding    int // 0 for an exact pattern
	transposed bool
	layout     gputest.Layout
}

func drawSource(r *rapid.T) source {
	g := sparsetest.DrawGraph(r, property.Budget(r))
	side := max(g.Rows, g.Cols)
	if !slices.IsSortedFunc(entriesOf(g), compareEntries) {
		g = g.T()
	}
	return source{sparsetest.Graph{Rows: side, Cols: side, Row: g.Row, Col: g.Col}, property.OneOf(r, 0, 1, 50), property.OneOf(r, false, true), sparsetest.DrawLayout(r)}
}

type entry struct{ row, col, number int32 }

func compareEntries(a, b entry) int {
	return cmp.Or(cmp.Compare(a.row, b.row), cmp.Compare(a.col, b.col))
}

func entriesOf(g sparsetest.Graph) (all []entry) {
	for e, row := range g.Row {
		all = append(all, entry{row, g.Col[e], int32(e)})
	}
	return all
}

// upload returns the pattern and its entries.
func (s source) upload(c *gputest.Case) (*csr.Pattern, []entry) {
	g, p := s.graph, sparsetest.Pattern(c, s.graph)
	if s.padding > 0 {
		ends := func(ids []int32) *dense.Tensor[int32] {
			return unaligned(c, slices.Concat(ids, slices.Repeat([]int32{-1}, s.padding))...)
		}
		padded, err := csr.FromPaddedEdges(c.H, nil, g.Rows, g.Cols, ends(g.Row), ends(g.Col))
		p = sparsetest.Own(c, padded, err)
	}
	if s.transposed {
		g, p = g.T(), p.T()
	}
	return p, entriesOf(g)
}

// expect checks the pattern that a call makes, and the numbers of its entries.
func (s source) expect(c *gputest.Case, rows, capacity int, want []entry, call func(h *handle.Handle, entries *dense.Tensor[int32]) (*csr.Pattern, error)) {
	c.Helper()
	entries := gputest.Output[int32](c, s.layout, nil, capacity)
	got := madeRows(c, capacity, rows, func(h *handle.Handle) (*csr.Pattern, error) { return call(h, entries) })
	wantRows, numbers := make([]columns, rows), make(list, capacity)
	for k, e := range slices.SortedFunc(slices.Values(want), compareEntries) {
		wantRows[e.row], numbers[k] = append(wantRows[e.row], e.col), float64(e.number)
	}
	expectRows(c, got, wantRows...)
	gputest.Equal(c, entries, numbers)
}

func without(all []entry, drops func(entry) bool) []entry {
	return slices.DeleteFunc(slices.Clone(all), drops)
}

func checkKeepEdges[M dense.Elem](c *gputest.Case, s source) {
	p, all := s.upload(c)
	values := c.Random(p.Entries())
	for e, v := range values {
		values[e] = [...]float64{0, math.Copysign(0, -1), -3, 1e-300, 1}[int(math.Abs(v)*1000)%5]
	}
	mask := gputest.Input[M](c, s.layout, values, len(values))
	values = gputest.Values(c, mask)
	s.expect(c, s.graph.Rows, p.Entries(), without(all, func(e entry) bool { return values[e.number] == 0 }),
		func(h *handle.Handle, entries *dense.Tensor[int32]) (*csr.Pattern, error) {
			return csr.KeepEdges(h, entries, p, mask)
		})
}

func checkDropEdges(c *gputest.Case, s source) {
	const seed, rate = 7, 0.25
	p, all := s.upload(c)
	r, err := dense.NewRandom(c.H, seed)
	sparsetest.Own(c, r, err)
	start, ids := unaligned(c, philox.Seed(seed)...), make([]int32, s.graph.Rows)
	options := csr.DropOptions{Undirected: s.graph.Entries()%2 == 0}
	for i := range ids {
		ids[i] = int32(i + s.padding*(len(ids)-2*i+len(ids)))
	}
	if s.padding > 0 {
		options.Nodes = unaligned(c, ids...)
	}
	want := without(all, func(e entry) bool {
		i, j := uint32(ids[e.row]), uint32(ids[e.col])
		if options.Undirected && i > j {
			i, j = j, i
		}
		return philox.Block([4]uint32{i, j}, [2]uint32{seed})[0] < rate*(1<<32)
	})
	s.expect(c, s.graph.Rows, p.Entries(), want, func(h *handle.Handle, entries *dense.Tensor[int32]) (*csr.Pattern, error) {
		c.Must(dense.Copy(h, r.State(), start))
		return csr.DropEdges(h, entries, p, r, rate, options)
	})
}

func checkSelfLoops(c *gputest.Case, s source) {
	p, all := s.upload(c)
	looped := make([]bool, s.graph.Rows)
	for _, e := range all {
		looped[e.row] = looped[e.row] || e.row == e.col
	}
	for i, has := range looped {
		if !has {
			all = append(all, entry{int32(i), int32(i), int32(p.Entries() + i)})
		}
	}
	s.expect(c, s.graph.Rows, p.Entries()+s.graph.Rows, all,
		func(h *handle.Handle, entries *dense.Tensor[int32]) (*csr.Pattern, error) {
			return csr.AddSelfLoops(h, entries, p)
		})
}

func checkSubgraph(c *gputest.Case, s source) {
	p, all := s.upload(c)
	nodes, labels := make([]int32, s.graph.Rows), slices.Repeat([]int32{-1}, s.graph.Rows)
	for place, node := range rand.New(rand.NewPCG(1, 2)).Perm(len(nodes)) {
		if nodes[place] = -1; place%4 != 1 {
			nodes[place], labels[node] = int32(node), int32(place)
		}
	}
	for k, e := range all {
		all[k].row, all[k].col = labels[e.row], labels[e.col]
	}
	want, ids := without(all, func(e entry) bool { return min(e.row, e.col) < 0 }), unaligned(c, nodes...)
	for _, capacity := range []int{0, len(want)} {
		s.expect(c, len(nodes), cmp.Or(capacity, p.Entries()), want,
			func(h *handle.Handle, entries *dense.Tensor[int32]) (*csr.Pattern, error) {
				return csr.Subgraph(h, entries, p, ids, capacity)
			})
	}
}

// The source serves as the members, so that a node can be in several graphs or in none.
func checkTopNodes[T dense.Float](c *gputest.Case, s source) {
	members, all := s.upload(c)
	values := c.Random(s.graph.Cols)
	for i, v := range values {
		values[i] = withHoles(i, onGrid(i, 4*v))
	}
	scores := gputest.Input[T](c, s.layout, values, len(values))
	values = gputest.Values(c, scores)
	graphs := make([]columns, s.graph.Rows)
	for _, e := range all {
		graphs[e.row] = append(graphs[e.row], e.col)
	}
	for options, keeps := range map[csr.TopOptions]func(n int) int{
		{Ratio: 0.3}: func(n int) int { return (3*n + 9) / 10 }, {Nodes: 2}: func(n int) int { return min(n, 2) },
	} {
		nodes, kept, err := csr.TopNodes(c.H, members, scores, options)
		capacity := sparsetest.Own(c, kept, err).Entries()
		c.Must(nodes.Close())
		nodes = gputest.Output[int32](c, gputest.Contiguous, nil, capacity)
		got := madeRows(c, capacity, len(graphs), func(h *handle.Handle) (*csr.Pattern, error) {
			chosen, kept, err := csr.TopNodes(h, members, scores, options)
			return kept, cmp.Or(err, dense.Copy(h, nodes, chosen), chosen.Close())
		})
		want, wantNodes := make([]columns, len(graphs)), list{}
		for g, graph := range graphs {
			// Compare puts NaN first, so it is the negated scores that rise.
			slices.SortFunc(graph, func(i, j int32) int { return cmp.Or(cmp.Compare(-values[i], -values[j]), cmp.Compare(i, j)) })
			for _, node := range graph[:keeps(len(graph))] {
				want[g], wantNodes = append(want[g], int32(len(wantNodes))), append(wantNodes, float64(node))
			}
		}
		expectRows(c, got, want...)
		gputest.Equal(c, nodes, append(wantNodes, make(list, capacity-len(wantNodes))...))
	}
}

// checkNormalize has two heads, the first of which is all zeros.
func checkNormalize[T dense.Float](c *gputest.Case, s source) {
	p, all := s.upload(c)
	values := append(make(list, p.Entries()), times(p.Entries(), math.NaN())...)
	var rows, cols []int32
	for _, e := range all {
		values[p.Entries()+int(e.number)], rows, cols = float64(e.number%7*1000), append(rows, e.row), append(cols, e.col)
	}
	input := gputest.Input[T](c, s.layout, values, 2, p.Entries())
	host := must(hostcsr.FromCOO(s.graph.Rows, s.graph.Cols, rows, cols, gputest.Values(c, input)[p.Entries():][:len(all)]))
	for how, normalized := range map[csr.Normalization]*hostcsr.Matrix[float64]{csr.Symmetric: must(host.NormalizeSymmetric()), csr.ByRows: must(host.NormalizeRows())} {
		result := gputest.Output[T](c, s.layout, nil, 2, p.Entries())
		dst, a := sparsetest.On(c, p, result), sparsetest.On(c, p, input)
		c.CallAndReplay(func(h *handle.Handle) error { return csr.Normalize(h, dst, a, how) })
		want := make(list, len(values))
		_, _, inOrder := normalized.Raw()
		for k, e := range slices.SortedFunc(slices.Values(all), compareEntries) {
			want[p.Entries()+int(e.number)] = inOrder[k]
		}
		gputest.Expect(c, result, gputest.Want{Values: want, Magnitudes: want, Terms: 8 + max(s.graph.Longest(), s.graph.T().Longest())})
	}
}

func TestRandomTransforms(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, drawSource, checkKeepEdges[int32], checkKeepEdges[float64], checkKeepEdges[half.Float16], checkDropEdges, checkSelfLoops, checkSubgraph,
		checkTopNodes[float32], checkTopNodes[half.BFloat16], checkNormalize[float32], checkNormalize[float64], checkNormalize[half.Float16])
}

func TestTransformsOfEmptyAndLargeGraphs(t *testing.T) {
	t.Parallel()
	sources := []source{{}, {graph: sparsetest.Scattered(2, 0, 0)}, {graph: sparsetest.Scattered(1, 1), padding: 2}, {graph: sparsetest.Scattered(40, sparsetest.Cycle(40, 0, 40, 7)...), transposed: true}}
	if !testing.Short() {
		sources = append(sources, source{graph: sparsetest.Scattered(9000, slices.Concat([]int{9000}, sparsetest.Cycle(8999, 0, 3, 43))...), padding: 1})
	}
	gputest.Run(t, func(c *gputest.Case) {
		for _, s := range sources {
			for _, check := range []func(*gputest.Case, source){checkKeepEdges[float32], checkDropEdges, checkSelfLoops, checkSubgraph, checkTopNodes[float64], checkNormalize[half.BFloat16], checkNormalize[float64]} {
				c.Run(s.graph.String(), func(c *gputest.Case) { check(c, s) })
			}
		}
	})
}

func TestEachReplayDropsOtherEdges(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const n = 60
		p, grid := sparsetest.Pattern(c, sparsetest.Scattered(n, sparsetest.Cycle(n, n)...)), sparsetest.Zeros[float32](c, n, n)
		r, err := dense.NewRandom(c.H, 1)
		sparsetest.Own(c, r, err)
		recording, err := c.H.Capture(func(h *handle.Handle) error {
			kept, err := csr.DropEdges(h, nil, p, r, 0.25, csr.DropOptions{Undirected: true})
			return csr.ToDense(h, grid, sparsetest.On[float32](c, sparsetest.Own(c, kept, err), nil))
		})
		sparsetest.Own(c, recording, err)
		var before list
		for range 3 {
			c.Must(recording.Replay())
			now := gputest.Values(c, grid)
			gputest.Equal(c, grid.T(), now)
			if kept := len(slices.DeleteFunc(slices.Clone(now), func(v float64) bool { return v == 0 })); slices.Equal(now, before) || math.Abs(float64(kept)/(n*n)-0.75) > 0.04 {
				c.Errorf("%d of %d entries are kept, and they are those of the last replay: %v", kept, n*n, slices.Equal(now, before))
			}
			before = now
		}
	})
}

func TestTransformsRefuse(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		square, wide := sparsetest.Pattern(c, sparsetest.Scattered(3, 3, 3, 3)), sparsetest.Pattern(c, sparsetest.Scattered(3, 2, 2))
		two := unaligned(c, 2, 0)
		sparsetest.Refuse(c, handle.ErrShape, sparsetest.Refusals{
			"csr.KeepEdges: mask is 2, p has 9 entries":              func() error { return failure(csr.KeepEdges(c.H, nil, square, two)) },
			"csr.AddSelfLoops: p is 2x3, which is not square":        func() error { return failure(csr.AddSelfLoops(c.H, nil, wide)) },
			"csr.AddSelfLoops: entries is 2, and the capacity is 12": func() error { return failure(csr.AddSelfLoops(c.H, two, square)) },
			"csr.Subgraph: p is 2x3, which is not square":            func() error { return failure(csr.Subgraph(c.H, nil, wide, two, 0)) },
		})
		for words, nodes := range map[string][]int32{"nodes holds 2 more than once": {2, 2}, "nodes holds 3, which": {3}, "has 4 entries, and its capacity is 3": {2, 0}} {
			p, err := csr.Subgraph(c.H, nil, square, unaligned(c, nodes...), 3)
			expectReport(c, words, p, err)
		}

		a := upload[float32](c, sparsetest.Listed(3, columns{1}, columns{0, 2}, nil), list{5, 1, -4})
		c.Must(csr.Normalize(c.H, a, a, csr.Symmetric))
		if _, err := a.Values().ToSlice(c.H); !errors.Is(err, handle.ErrArgument) || !strings.Contains(err.Error(), "node 1 has a negative degree") {
			c.Errorf("got %v", err)
		}
	})
}
