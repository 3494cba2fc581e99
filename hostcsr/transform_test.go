package hostcsr_test

import (
	"maps"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/testing/property"
)

func transposed(list entries) entries {
	want := entries{}
	for at, v := range list {
		want[[2]int{at[1], at[0]}] = v
	}
	return want
}

func TestTranspose(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		rows, cols := drawSize(t), drawSize(t)
		m := drawMatrix(t, rows, cols)
		got := must(m.Transpose())
		expect(t, got, cols, rows, transposed(entriesOf(t, m)))
		expectValues(t, got, hasValues(m))
	})
}

func TestSymmetrizeKeepsTheGreaterValue(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		n := drawSize(t)
		m := drawMatrix(t, n, n)
		want := entriesOf(t, m)
		for at, v := range transposed(want) {
			if old, ok := want[at]; !ok || v > old {
				want[at] = v
			}
		}
		got := must(m.Symmetrize())
		expect(t, got, n, n, want)
		expectValues(t, got, hasValues(m))
	})
}

func TestAddSelfLoopsAddsOnlyTheMissing(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		n := drawSize(t)
		m := drawMatrix(t, n, n)
		want := entries{}
		for i := range n {
			want[[2]int{i, i}] = 1
		}
		maps.Copy(want, entriesOf(t, m))
		got := must(m.AddSelfLoops())
		expect(t, got, n, n, want)
		expectValues(t, got, hasValues(m))
	})
}

func TestNormalize(t *testing.T) {
	// The degrees are 4, 0 by cancellation, 0 for want of entries, and 9.
	m := must(hostcsr.FromCOO(4, 4, []int{0, 0, 0, 1, 1, 3}, []int{1, 2, 3, 0, 3, 0}, []float64{1, 1, 2, 5, -5, 9}))
	before := entriesOf(t, m)
	expect(t, must(m.NormalizeRows()), 4, 4,
		entries{{0, 1}: 0.25, {0, 2}: 0.25, {0, 3}: 0.5, {1, 0}: 0, {1, 3}: 0, {3, 0}: 1})
	expect(t, must(m.NormalizeSymmetric()), 4, 4,
		entries{{0, 1}: 0, {0, 2}: 0, {0, 3}: 2.0 / 6, {1, 0}: 0, {1, 3}: 0, {3, 0}: 9.0 / 6})
	expect(t, m, 4, 4, before)

	pattern := must(hostcsr.New[float64](1, 3, []int{0, 2}, []int{0, 2}, nil))
	expect(t, must(pattern.NormalizeRows()), 1, 3, entries{{0, 0}: 0.5, {0, 2}: 0.5})
	nan := must(hostcsr.New(1, 1, []int{0, 1}, []int{0}, []float64{math.NaN()}))
	expect(t, must(nan.NormalizeSymmetric()), 1, 1, entries{{0, 0}: math.NaN()})
}

func TestAdd(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		rows, cols := drawSize(t), drawSize(t)
		a, b := drawMatrix(t, rows, cols), drawMatrix(t, rows, cols)
		want := entriesOf(t, a)
		for at, v := range entriesOf(t, b) {
			want[at] += v
		}
		expect(t, must(hostcsr.Add(a, b)), rows, cols, want)
	})
}

func TestMul(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		m, k, n := drawSize(t), drawSize(t), drawSize(t)
		a, b := drawMatrix(t, m, k), drawMatrix(t, k, n)
		want := entries{}
		for inA, x := range entriesOf(t, a) {
			for inB, y := range entriesOf(t, b) {
				if inA[1] == inB[0] {
					want[[2]int{inA[0], inB[1]}] += x * y
				}
			}
		}
		expect(t, must(hostcsr.Mul(a, b)), m, n, want)
	})
}

// The columns lie in many words of each level of the accumulator. Without the long row that
// a does not use, b has so few entries that its empty columns are left out.
func TestMulOfWideMatrices(t *testing.T) {
	const cols = 1 << 20
	a := must(hostcsr.FromCOO(2, 3, []int{0, 0, 1}, []int{0, 1, 1}, []float64{2, 3, 5}))
	for _, unused := range []int{0, cols / 4} {
		i, j := []int{0, 0, 0, 1, 1, 1, 1}, []int{64, 1 << 12, cols - 1, 0, 63, 1 << 18, cols - 1}
		for k := range unused {
			i, j = append(i, 2), append(j, k)
		}
		expect(t, must(hostcsr.Mul(a, must(hostcsr.FromCOO[float64](3, cols, i, j, nil)))), 2, cols, entries{
			{0, 0}: 3, {0, 63}: 3, {0, 64}: 2, {0, 1 << 12}: 2, {0, 1 << 18}: 3, {0, cols - 1}: 5,
			{1, 0}: 5, {1, 63}: 5, {1, 1 << 18}: 5, {1, cols - 1}: 5,
		})
	}
}

func picked(list entries, rows, cols []int32) entries {
	want := entries{}
	for i, row := range rows {
		for j, col := range cols {
			if v, ok := list[[2]int{int(row), int(col)}]; ok {
				want[[2]int{i, j}] = v
			}
		}
	}
	return want
}

func TestSelections(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		height, n := drawSize(t), drawSize(t)
		m, square := drawMatrix(t, height, n), drawMatrix(t, n, n)
		rows, order := drawIndices(t, height), rapid.Permutation(ids.Range(0, n)).Draw(t, "order")
		cols := order[:rapid.IntRange(0, n).Draw(t, "columns")]

		sub := must(m.Submatrix(rows, cols))
		expect(t, sub, len(rows), len(cols), picked(entriesOf(t, m), rows, cols))
		expectValues(t, sub, hasValues(m))
		expect(t, must(m.SelectRows(rows)), len(rows), n, picked(entriesOf(t, m), rows, ids.Range(0, n)))
		expect(t, must(square.Permute(order)), n, n, picked(entriesOf(t, square), order, order))
	})
}

func TestBlockDiagonal(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var blocks []*matrix
		want, rows, cols := entries{}, 0, 0
		for range drawSize(t) {
			r, c := drawSize(t), drawSize(t)
			block := drawMatrix(t, r, c)
			for at, v := range entriesOf(t, block) {
				want[[2]int{rows + at[0], cols + at[1]}] = v
			}
			blocks, rows, cols = append(blocks, block), rows+r, cols+c
		}
		got := must(hostcsr.BlockDiagonal(blocks...))
		expect(t, got, rows, cols, want)
		expectValues(t, got, slices.ContainsFunc(blocks, hasValues))
	})
}

func TestIncidenceKeepsParallelEdges(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		n := drawSize(t)
		source, target, _ := drawTriplets(t, n, n)
		gather, scatter, err := hostcsr.Incidence[float64](n, source, target)
		if err != nil {
			t.Fatal(err)
		}
		edges := ids.Range(0, len(source))
		expect(t, gather, len(edges), n, sumTriplets(edges, source, nil))
		expect(t, scatter, n, len(edges), sumTriplets(target, edges, nil))
	})
}

func TestThreadsDoNotChangeResults(t *testing.T) {
	n, i, j, values := largeTriplets()
	results := func(threads int) []*matrix {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		m := must(hostcsr.FromCOO(n, n, i, j, values))
		return []*matrix{
			m, must(m.Transpose()), must(m.Symmetrize()), must(m.NormalizeSymmetric()),
			must(hostcsr.Mul(m, m)), must(m.Permute(must(m.LocalityOrder()))),
		}
	}
	alone, together := results(1), results(5)
	for k := range alone {
		if !reflect.DeepEqual(alone[k], together[k]) {
			t.Errorf("result %d differs between 1 and 5 threads", k)
		}
	}
	want := sumTriplets(i, j, values)
	expect(t, together[0], n, n, want)
	expect(t, together[1], n, n, transposed(want))
}
