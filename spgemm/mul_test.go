package spgemm_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/spgemm"
)

type (
	graph   = sparsetest.Graph
	list    = []float64
	columns = []int32
)

var (
	scattered, banded, listed, cycle = sparsetest.Scattered, sparsetest.Banded, sparsetest.Listed, sparsetest.Cycle
	nan, inf                         = math.NaN(), math.Inf(1)
)

// eachTerm calls f with the two entries of each term of a·b.
func eachTerm(a, b graph, f func(e, t int)) {
	rows := map[int32][]int{}
	for t, k := range b.Row {
		rows[k] = append(rows[k], t)
	}
	for e, k := range a.Col {
		for _, t := range rows[k] {
			f(e, t)
		}
	}
}

func place(row, col int32) int64 { return int64(row)<<32 | int64(col) }

// productOf returns the pattern of a·b.
func productOf(a, b graph) graph {
	seen := map[int64]bool{}
	eachTerm(a, b, func(e, t int) { seen[place(a.Row[e], b.Col[t])] = true })
	g := graph{Rows: a.Rows, Cols: b.Cols}
	for _, at := range slices.Sorted(maps.Keys(seen)) {
		g.Row, g.Col = append(g.Row, int32(at>>32)), append(g.Col, int32(at))
	}
	return g
}

// oracle returns a·b at the entries of mask, for each item, with zeros up to the capacity. Nil values are ones.
func oracle(mask, a, b graph, x, y list, items, capacity int) gputest.Want {
	entries := make(map[int64]int, mask.Entries())
	for e := range mask.Row {
		entries[place(mask.Row[e], mask.Col[e])] = e
	}
	value := func(values list, e int) float64 {
		if values == nil {
			return 1
		}
		return values[e]
	}
	sums := sparsetest.NewSums(items*capacity, a.Longest())
	eachTerm(a, b, func(e, t int) {
		at, ok := entries[place(a.Row[e], b.Col[t])]
		for item := 0; ok && item < items; item++ {
			sums.Add(item*capacity+at, value(x, item*a.Entries()+e)*value(y, item*b.Entries()+t))
		}
	})
	return sums.Want
}

func expectPattern(c *gputest.Case, p *csr.Pattern, want graph) {
	c.Helper()
	rowPtr, err := p.RowPtr().ToSlice(c.H)
	c.Must(err)
	colIdx, err := p.ColIdx().ToSlice(c.H)
	c.Must(err)
	if rows, cols := p.Dims(); rows != want.Rows || cols != want.Cols || rowPtr[0] != 0 || !p.Padded() && p.Entries() != want.Entries() {
		c.Errorf("the pattern is %dx%d with %d entries from %d, want %v", rows, cols, p.Entries(), rowPtr[0], want)
	}
	for row, n := range want.Lengths() {
		if from, to := rowPtr[row], rowPtr[row+1]; int(to-from) != n {
			c.Fatalf("row %d has %d entries, want %d", row, to-from, n)
		} else if !slices.Equal(colIdx[from:to], want.Col[from:to]) {
			c.Fatalf("row %d of %d entries has the columns %.300s, want %.300s", row, n, fmt.Sprint(colIdx[from:to]), fmt.Sprint(want.Col[from:to]))
		}
	}
}

// problem is a product, with a mask if that has rows.
type problem struct {
	a, b, mask graph
	x, y, z    sparsetest.Operand // the values of those
	noX, noY   bool
	mode       sparsetest.Mode
}

func operand[T dense.Float](c *gputest.Case, g graph, o sparsetest.Operand, absent bool) *csr.Matrix[T] {
	if absent {
		return sparsetest.Matrix[T](c, g, nil)
	}
	return sparsetest.On(c, sparsetest.Pattern(c, g), gputest.Input[T](c, o.Layout, nil, sparsetest.Shape(o.Items, g.Entries())...))
}

func (p problem) oracle(mask graph, x, y func(items []int) list, items []int, capacity int) gputest.Want {
	return oracle(mask, p.a, p.b, x(items), y(items), sparsetest.Count(items...), capacity)
}

func valuesOf[T dense.Float](c *gputest.Case, m *csr.Matrix[T]) func(items []int) list {
	return func(items []int) list { return sparsetest.Repeated(c, m.Values(), items, 1) }
}

// solve checks the product. Masked on its pattern, and a padded product, must then give its bits.
func solve[T dense.Float](c *gputest.Case, p problem) {
	a, b, full := operand[T](c, p.a, p.x, p.noX), operand[T](c, p.b, p.y, p.noY), productOf(p.a, p.b)
	got, err := spgemm.Mul(c.H, a, b, spgemm.Options{})
	sparsetest.Own(c, got, err)
	expectPattern(c, got.Pattern(), full)
	shape := got.Values().Shape()
	items, bits := shape[:len(shape)-1], gputest.Values(c, got.Values())
	gputest.Expect(c, got.Values(), p.oracle(full, valuesOf(c, a), valuesOf(c, b), items, full.Entries()))

	again := sparsetest.On(c, got.Pattern(), gputest.Output[T](c, p.z.Layout, nil, shape...))
	p.mode.Call(c, func(h *handle.Handle) error { return spgemm.Masked(h, again, a, b) })
	gputest.Equal(c, again.Values(), bits)

	const spare = 3
	padded, err := spgemm.Mul(c.H, a, b, spgemm.Options{Capacity: full.Entries() + spare})
	expectPattern(c, sparsetest.Own(c, padded, err).Pattern(), full)
	gputest.Equal(c, padded.Values().Slice(-1, 0, full.Entries()), bits)
	gputest.Equal(c, padded.Values().Slice(-1, full.Entries(), full.Entries()+spare), make(list, spare*sparsetest.Count(items...)))

	if p.mask.Rows > 0 {
		dst := sparsetest.On(c, sparsetest.Pattern(c, p.mask), gputest.Output[T](c, p.z.Layout, nil, sparsetest.Shape(p.z.Items, p.mask.Entries())...))
		p.mode.Call(c, func(h *handle.Handle) error { return spgemm.Masked(h, dst, a, b) })
		gputest.Expect(c, dst.Values(), p.oracle(p.mask, valuesOf(c, a), valuesOf(c, b), p.z.Items, p.mask.Entries()))
	}
}

// everyBin has rows of about 0, 8, 30, 200, 900, 4,000, 20,000 and 45,000 terms, with b's rows in bands.
func everyBin(cols, band int) problem {
	return problem{
		a:    scattered(3000, 0, 1, 2, 13, 60, 250, 1300, 3000, 2, 40),
		b:    banded(cols, band, cycle(3000, 15, 0, 3, 1, 60, 11)...),
		mask: scattered(cols, 5, 0, 300, 2, 900, 40, 1, 600, 8, 9),
	}
}

func TestStructures(t *testing.T) {
	t.Parallel()
	heads := sparsetest.Of(2)
	problems := map[string]problem{
		"narrow":            everyBin(1000, 1000),
		"wide":              everyBin(200_000, 200_000),
		"windows":           everyBin(5_000_000, 100_000),
		"widest":            everyBin(math.MaxInt32, math.MaxInt32),
		"long rows of a":    {a: scattered(6000, 4097, 3, 6000, 4096), b: scattered(9000, cycle(6000, 2, 0, 1, 5)...), mask: scattered(9000, 9000, 5, 1, 0), x: heads, z: heads},
		"long rows of both": {a: scattered(4100, 4100), b: scattered(400, cycle(4100, 1, 0, 0, 0, 0, 0, 0, 0, 0, 300)...), mask: scattered(400, 20)},
		"few results":       {a: scattered(5000, 5000, 700), b: scattered(3, cycle(5000, 1, 1, 2)...), y: heads},
		"long rows of b":    {a: scattered(40, 40, 1, 17), b: scattered(3000, cycle(40, 2000, 3, 700)...), mask: scattered(3000, 9, 3000, 70), x: heads, z: heads},
		"hubs":              {a: scattered(600, 600, 100), b: scattered(600, cycle(500, 500, 30)...).T(), mask: scattered(500, 499, 12)},
		"only empty rows":   {a: scattered(5000, 5000, 40, 300, 2), b: scattered(200_000, append(make([]int, 4999), 1)...), mask: scattered(200_000, 3, 0, 200, 1)},
		"many short rows":   {a: banded(700, 9, cycle(700, 3, 2, 0, 5)...), b: banded(700, 9, cycle(700, 2, 4, 6)...), noX: true},
		"transposed":        {a: sparsetest.Thin().T(), b: scattered(29, cycle(90, 7, 0, 20)...).T(), mask: scattered(53, cycle(90, 50, 2)...).T(), noY: true},
		"no entries":        {a: listed(2, nil, nil), b: listed(3, nil, nil), mask: listed(3, columns{1}, nil)},
		"no rows":           {a: listed(2), b: listed(3, columns{0}, nil)},
		"no inner":          {a: listed(0, nil, nil), b: listed(3), mask: listed(3, columns{1}, nil)},
		"no columns":        {a: scattered(50, 50), b: listed(0, make([]columns, 50)...)},
	}
	each := func(solve func(*gputest.Case, problem), names ...string) func(*gputest.Case) {
		return func(c *gputest.Case) {
			for _, name := range names {
				c.Run(name, func(c *gputest.Case) { solve(c, problems[name]) })
			}
		}
	}
	// The pattern does not depend on the type.
	few := []string{"long rows of a", "long rows of b", "many short rows"}
	gputest.RunFloats(t, each(solve[float32], slices.Sorted(maps.Keys(problems))...), each(solve[float64], few...), each(solve[half.Float16], few...), each(solve[half.BFloat16], few...))
}

// drawGraph draws a graph of the given size, which may be transposed.
func drawGraph(r *rapid.T, rows, cols int) graph {
	if rapid.Bool().Draw(r, "transposed") {
		return drawRows(r, cols, rows).T()
	}
	return drawRows(r, rows, cols)
}

func drawRows(r *rapid.T, rows, cols int) graph {
	lengths := rapid.SliceOfN(rapid.IntRange(0, min(cols, 4000/max(rows, 1))), 1, 5).Draw(r, "lengths")
	return scattered(cols, cycle(rows, lengths...)...)
}

func TestRandomProducts(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, func(r *rapid.T) (p problem) {
		size := func(name string) int { return rapid.IntRange(0, 1<<rapid.IntRange(1, 9).Draw(r, "bits")).Draw(r, name) }
		m, k, n := size("m"), size("k"), size("n")
		p.a, p.b, p.mask = drawGraph(r, m, k), drawGraph(r, k, n), drawGraph(r, m, n)
		p.z = sparsetest.DrawResult(r)
		p.x, p.y = sparsetest.DrawOperand(r, p.z), sparsetest.DrawOperand(r, p.z)
		p.noX, p.noY = rapid.IntRange(0, 4).Draw(r, "x") == 4, rapid.IntRange(0, 4).Draw(r, "y") == 4
		p.mode = sparsetest.Mode(rapid.IntRange(0, int(sparsetest.OtherThreads)).Draw(r, "mode"))
		return p
	}, solve[float32], solve[float64], solve[half.Float16], solve[half.BFloat16])
}

// Each sum is that of a row of ones times a column, at a length for each kernel.
func TestSums(t *testing.T) {
	t.Parallel()
	gputest.RunFloats(t, sums[float32], sums[float64], sums[half.Float16], sums[half.BFloat16])
}

func sums[T dense.Float](c *gputest.Case) {
	for _, n := range []int{4, 3000, 5000} {
		starts := []list{{1, -1}, {nan, 1}, {1, inf, inf}, {-inf, 3}, {inf, 2, -inf}, {60000, 60000, -60000}, {0x1p-24, 0x1p-24}, slices.Repeat(list{1}, n), {-0.75, 0.5}}
		want := list{0, nan, inf, -inf, nan, 60000, 0x1p-23, float64(n), -0.25}
		y := make(list, n*len(starts))
		for j, start := range starts {
			for k, v := range start {
				y[k*len(starts)+j] = v
			}
		}
		got, err := spgemm.Mul(c.H, sparsetest.Matrix[T](c, scattered(n, n), nil), sparsetest.Matrix[T](c, scattered(len(starts), cycle(n, len(starts))...), y), spgemm.Options{})
		gputest.Equal(c, sparsetest.Own(c, got, err).Values(), want)
	}
}

// One recording multiplies a new graph by its transpose at each replay.
func TestReplay(t *testing.T) {
	t.Parallel()
	gputest.Run(t, func(c *gputest.Case) {
		const nodes, edges, capacity = 60, 200, 1500
		i, j := sparsetest.Zeros[int32](c, edges), sparsetest.Zeros[int32](c, edges)
		x := sparsetest.Zeros[float32](c, edges)
		var got *csr.Matrix[float32]
		recording, err := c.H.Capture(func(h *handle.Handle) error {
			p, err := csr.FromPaddedEdges(h, nil, nodes, nodes, i, j)
			a := sparsetest.On(c, sparsetest.Own(c, p, err), x)
			got, err = spgemm.Mul(h, a, a.T(), spgemm.Options{Capacity: capacity})
			return err
		})
		sparsetest.Own(c, got, err)
		sparsetest.Own(c, recording, nil)
		for _, g := range []graph{scattered(nodes, cycle(nodes, 3)...), listed(nodes, slices.Repeat([]columns{{7}}, nodes)...), scattered(nodes, cycle(nodes, 0, 1, 4)...)} {
			none, values := slices.Repeat(columns{-1}, edges-g.Entries()), sparsetest.Coarse(c, g.Entries())
			c.Must(cmp.Or(i.SetSlice(c.H, slices.Concat(g.Row, none)), j.SetSlice(c.H, slices.Concat(g.Col, none)),
				x.SetSlice(c.H, gputest.Round[float32](slices.Concat(values, slices.Repeat(list{nan}, len(none))))), recording.Replay()))
			full := productOf(g, g.T())
			if full.Entries() > capacity {
				_, err := got.Values().ToSlice(c.H)
				expectCapacity(c, err, full.Entries(), capacity)
				continue
			}
			expectPattern(c, got.Pattern(), full)
			gputest.Expect(c, got.Values(), oracle(full, g, g.T(), values, values, 1, capacity))
		}
	})
}
