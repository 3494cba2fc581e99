package generate

import (
	"math/rand/v2"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// Regular returns a directed graph with exactly the given rows and entries,
// whose rows have random columns and the same length, to within one.
func Regular(rows, entries int, seed uint64) (*hostcsr.Matrix[float32], error) {
	m, err := spread(rows, entries, 1, seed)
	return m, errs.In("generate.Regular", err)
}

// MostlyEmpty is [Regular] with all the entries in every hundredth row.
func MostlyEmpty(rows, entries int, seed uint64) (*hostcsr.Matrix[float32], error) {
	m, err := spread(rows, entries, 100, seed)
	return m, errs.In("generate.MostlyEmpty", err)
}

// Star returns a graph with exactly the given rows and entries, whose first
// nodes are hubs that every other node is joined to, both ways. With 2·(rows−1)
// entries that is the star; more entries make more hubs, and the last hub may
// have only some of its edges. An odd entry is a loop on node 0.
func Star(rows, entries int) (*hostcsr.Matrix[float32], error) {
	const call = "generate.Star"
	if err := checkSize(rows, entries); err != nil {
		return nil, errs.In(call, err)
	}
	if entries/2 > rows*(rows-1)/2 {
		return nil, errs.In(call, errs.Argument("%d nodes cannot have %d edges", rows, entries/2))
	}
	i, j := make([]int32, entries%2, entries), make([]int32, entries%2, entries)
	for hub := int32(0); len(i) < entries; hub++ {
		for leaf := hub + 1; int(leaf) < rows && len(i) < entries; leaf++ {
			i, j = append(i, hub, leaf), append(j, leaf, hub)
		}
	}
	m, err := hostcsr.FromCOO[float32](rows, rows, i, j, nil)
	return m, errs.In(call, err)
}

// spread shares the entries evenly among the rows that are multiples of step.
func spread(rows, entries, step int, seed uint64) (*hostcsr.Matrix[float32], error) {
	if err := checkSize(rows, entries); err != nil {
		return nil, err
	}
	filled := func(before int) int { return (before + step - 1) / step }
	if entries > filled(rows)*rows {
		return nil, errs.Argument("%d rows of %d columns cannot hold %d entries", filled(rows), rows, entries)
	}
	rowPtr, colIdx := make([]int32, rows+1), make([]int32, entries)
	for i := range rowPtr {
		rowPtr[i] = int32(filled(i) * entries / filled(rows))
	}
	parallel.For(rows, rows/(1+entries/pieceEdges), func(lo, hi int) {
		r := stream(seed, lo)
		for i := lo; i < hi; i++ {
			drawColumns(r, colIdx[rowPtr[i]:rowPtr[i+1]], rows)
		}
	})
	return hostcsr.New[float32](rows, rows, rowPtr, colIdx, nil)
}

// drawColumns draws one column from each of len(row) equal parts of n columns,
// so that none repeats.
func drawColumns(r *rand.Rand, row []int32, n int) {
	for k := range row {
		lo, hi := k*n/len(row), (k+1)*n/len(row)
		row[k] = int32(lo + r.IntN(hi-lo))
	}
}
