// Package sparsetest has what the tests of the sparse operations share: graphs
// that stress the kernels, their upload, and checks of refusals.
package sparsetest

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// Graph is a pattern as a list of entries, in the order of the values.
type Graph struct {
	Rows, Cols int
	Row, Col   []int32
	transposed bool
}

// Entries returns the number of entries.
func (g Graph) Entries() int { return len(g.Row) }

// String gives the sizes, and not the entries.
func (g Graph) String() string {
	return fmt.Sprintf("%dx%d with %d entries (transposed: %t)", g.Rows, g.Cols, g.Entries(), g.transposed)
}

// T returns the transposed view, which keeps the order of the entries.
func (g Graph) T() Graph { return Graph{g.Cols, g.Rows, g.Col, g.Row, !g.transposed} }

// Lengths returns the number of entries in each row.
func (g Graph) Lengths() []int {
	lengths := make([]int, g.Rows)
	for _, row := range g.Row {
		lengths[row]++
	}
	return lengths
}

// Gathered returns g with a column of its own for each entry.
func (g Graph) Gathered() Graph {
	g.Cols, g.Col = g.Entries(), make([]int32, g.Entries())
	for e := range g.Col {
		g.Col[e] = int32(e)
	}
	return g
}

// Longest returns the most entries in a row.
func (g Graph) Longest() int { return slices.Max(append(g.Lengths(), 0)) }

// Listed returns the graph with the given columns, which are sorted, in each row.
func Listed(cols int, rows ...[]int32) Graph {
	g := Graph{Rows: len(rows), Cols: cols}
	for row, columns := range rows {
		g.Row, g.Col = append(g.Row, slices.Repeat([]int32{int32(row)}, len(columns))...), append(g.Col, columns...)
	}
	return g
}

// Scattered returns a graph with rows of the given lengths, in random columns.
func Scattered(cols int, lengths ...int) Graph { return Banded(cols, cols, lengths...) }

// Banded is like Scattered, with each row in a band of columns about the diagonal.
func Banded(cols, band int, lengths ...int) Graph {
	random := rand.New(rand.NewPCG(uint64(cols), uint64(len(lengths))))
	rows := make([][]int32, len(lengths))
	for row, length := range lengths {
		// Sorted draws become distinct when each moves on by its rank.
		first := row * (cols - band) / len(lengths)
		rows[row] = make([]int32, length)
		for k := range rows[row] {
			rows[row][k] = int32(first + random.IntN(band-length+1))
		}
		slices.Sort(rows[row])
		for k := range rows[row] {
			rows[row][k] += int32(k)
		}
	}
	return Listed(cols, rows...)
}

// Cycle returns n lengths that go round the given ones.
func Cycle(n int, lengths ...int) []int { return slices.Repeat(lengths, n/len(lengths)+1)[:n] }

// Thin is a small graph with too few entries in a column, or in a row, for an
// operand to be worth packing. Its rows are empty, short and longer than a warp.
func Thin() Graph { return Scattered(53, Cycle(29, 3, 0, 1, 37, 2, 0, 0, 8, 5)...) }

// Thick is a small graph with so many entries in a column that operands are worth
// packing. Its transpose has only long rows.
func Thick() Graph {
	return Scattered(3, slices.Concat(Cycle(100, 3), []int{0, 1, 2}, Cycle(37, 3))...)
}

// Broad is like Thin, with rows that are long on average.
func Broad() Graph { return Scattered(71, 70, 33, 0, 64, 1, 45) }

// Named is a graph with a name for a subtest.
type Named struct {
	Name string
	Graph
}

// Structures returns graphs whose rows start and end at every kind of place in
// the groups, warps and blocks of a kernel. A block takes up to 4096 entries.
func Structures() []Named {
	ramp := make([]int, 140)
	for row := range ramp {
		ramp[row] = row
	}
	return []Named{
		{"no rows", Scattered(5)},
		{"no columns", Scattered(0, 0, 0, 0)},
		{"no entries", Scattered(7, Cycle(300, 0)...)},
		{"one entry", Scattered(7, 0, 0, 1, 0)},
		{"one word", Scattered(40, 20, 12)},
		{"one word and an entry", Scattered(40, 20, 13)},
		{"rows of one", Scattered(300, Cycle(4200, 1)...)},
		{"rows that end with the blocks", Scattered(200, Cycle(64, 128)...)},
		{"rows of every length", Scattered(150, ramp...)},
		{"long rows in a run", Scattered(5000, 4500, 4097, 1, 0, 1023, 1025)},
		{"a row over many blocks", Scattered(21000, 3, 20001, 2)},
		{"star", Scattered(4500, append([]int{4500}, Cycle(1500, 1)...)...)},
		{"mostly empty", Scattered(90, slices.Concat(Cycle(2500, 0), []int{70, 0, 1}, Cycle(2500, 0), []int{2})...)},
		{"local", Banded(6000, 40, Cycle(1500, 2, 5, 0, 9)...)},
		{"scattered", Scattered(20000, Cycle(1500, 2, 5, 0, 9)...)},
	}
}

// Threaded is a graph with work for many threads, and a row that they must share.
func Threaded() Graph { return Scattered(21000, append(Cycle(3000, 9, 0, 2, 30), 20001, 5)...) }
