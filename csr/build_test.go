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
	"github.com/edgewise-go/edgewise/internal/testing/property"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// expectMatrix fails the test unless m downloads as g, which is in row order,
// with the given values, or with none if they are nil.
func expectMatrix[T dense.Float](c *gputest.Case, m *csr.Matrix[T], g sparsetest.Graph, values list) {
	c.Helper()
	got, err := m.Download(c.H)
	c.Must(err)
	rowPtr, colIdx, data := got.Raw()
	wantPtr := make([]int32, g.Rows+1)
	for row, length := range g.Lengths() {
		wantPtr[row+1] = wantPtr[row] + int32(length)
	}
	if rows, cols := got.Dims(); rows != g.Rows || cols != g.Cols || !slices.Equal(rowPtr, wantPtr) || !slices.Equal(colIdx, g.Col) {
		c.Fatalf("got %dx%d with %d entries, and not the pattern of %v", rows, cols, len(colIdx), g)
	}
	if (data == nil) != (values == nil) {
		c.Fatalf("has values: %t, want %t", data != nil, values != nil)
	}
	downloaded, err := dense.FromSlice(c.H, data, len(data))
	c.Must(err)
	gputest.Equal(c, downloaded, values)
	c.Must(downloaded.Close())
}

// edgeList is a call of FromEdges on random edges.
type edgeList struct {
	rows, cols, edges int
	layout            gputest.Layout
}

func checkFromEdges(c *gputest.Case, l edgeList) {
	draw := func(bound int) list {
		indices := c.Random(l.edges)
		for k, v := range indices {
			indices[k] = math.Floor((v + 1) / 2 * float64(bound))
		}
		if l.edges > 0 {
			indices[0] = float64(bound - 1)
		}
		return indices
	}
	rows, cols, keys := draw(l.rows), draw(l.cols), make([]int, l.edges)
	for k := range keys {
		keys[k] = int(rows[k])*l.cols + int(cols[k])
	}
	distinct, want, numbers := slices.Compact(slices.Sorted(slices.Values(keys))), sparsetest.Graph{Rows: l.rows, Cols: l.cols}, make(list, l.edges)
	for _, key := range distinct {
		want.Row, want.Col = append(want.Row, int32(key/l.cols)), append(want.Col, int32(key%l.cols))
	}
	for k, key := range keys {
		number, _ := slices.BinarySearch(distinct, key)
		numbers[k] = float64(number)
	}

	i, j := gputest.Input[int32](c, l.layout, rows, l.edges), gputest.Input[int32](c, l.layout, cols, l.edges)
	entries := gputest.Output[int32](c, l.layout, nil, l.edges)
	var p *csr.Pattern
	c.Cleanup(func() { c.Must(p.Close()) })
	c.Call(func(h *handle.Handle) (err error) {
		c.Must(p.Close())
		p, err = csr.FromEdges(h, entries, l.rows, l.cols, i, j)
		return err
	})
	expectMatrix(c, sparsetest.On[float32](c, p, nil), want, nil)
	gputest.Equal(c, entries, numbers)
}

func TestFromEdges(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for name, l := range map[string]edgeList{
			"nothing":                      {},
			"no edges":                     {rows: 3, cols: 4},
			"one edge many times":          {rows: 1, cols: 1, edges: 300},
			"one pass of the sort":         {rows: 256, cols: 9, edges: 4096, layout: gputest.Stepped},
			"two passes":                   {rows: 257, cols: 300, edges: 4097, layout: gputest.Misaligned},
			"three and four passes":        {rows: 65537, cols: math.MaxInt32, edges: 900},
			"counts in two tiles of scans": {rows: 700, cols: 40, edges: 70000},
		} {
			c.Run(name, func(c *gputest.Case) {
				if l.edges > 5000 {
					sparsetest.Long(c)
				}
				checkFromEdges(c, l)
			})
		}
	})
}

func TestRandomEdges(t *testing.T) {
	t.Parallel()
	sparsetest.Long(t)
	sparsetest.Property(t, func(r *rapid.T) edgeList {
		budget := property.Budget(r)
		return edgeList{1 + property.Below(r, budget/16), rapid.IntRange(1, 1<<26).Draw(r, "cols"), property.Sizes(r, 1, max(budget/8, 5000))[0], sparsetest.DrawLayout(r)}
	}, checkFromEdges)
}

// nonZeros is the k that stands for FromDense.
const nonZeros = -1

// selection is a call of TopK or FromDense on random elements. Coarse ones often
// tie, and include NaNs, infinities and both zeros.
type selection struct {
	rows, cols, k int
	layout        gputest.Layout
	coarse        bool
}

// picked returns the columns of a row that s keeps.
func (s selection) picked(row list) (picked columns) {
	for col, v := range row {
		if s.k == nonZeros && v != 0 || s.k != nonZeros && v != -inf {
			picked = append(picked, int32(col))
		}
	}
	if s.k == nonZeros {
		return picked
	}
	slices.SortStableFunc(picked, func(a, b int32) int {
		if math.IsNaN(row[a]) || math.IsNaN(row[b]) {
			return cmp.Compare(row[a], row[b]) // This puts NaN first.
		}
		return cmp.Compare(row[b], row[a])
	})
	return slices.Sorted(slices.Values(picked[:min(s.k, len(picked))]))
}

func choose[T dense.Float](c *gputest.Case, x *dense.Tensor[T], k int) (m *csr.Matrix[T]) {
	c.Cleanup(func() { c.Must(m.Close()) })
	c.Call(func(h *handle.Handle) (err error) {
		c.Must(m.Close())
		if k == nonZeros {
			m, err = csr.FromDense(h, x)
		} else {
			m, err = csr.TopK(h, x, k)
		}
		return err
	})
	return m
}

// expectColumns is expectMatrix for the given columns of the rows of x.
func expectColumns[T dense.Float](c *gputest.Case, m *csr.Matrix[T], x *dense.Tensor[T], rows ...columns) {
	c.Helper()
	g, elements, values := sparsetest.Listed(x.Shape()[1], rows...), gputest.Values(c, x), list{}
	for e, row := range g.Row {
		values = append(values, elements[int(row)*g.Cols+int(g.Col[e])])
	}
	expectMatrix(c, m, g, values)
}

func checkSelection[T dense.Float](c *gputest.Case, s selection) {
	elements := c.Random(s.rows * s.cols)
	if s.coarse {
		elements = sparsetest.Coarse(c, len(elements))
		for i := 0; i < len(elements); i += 11 {
			elements[i] = list{nan, inf, 0, -inf, minusZero, math.Copysign(nan, -1), 0x1p-20}[i%7]
		}
	}
	x := gputest.Input[T](c, s.layout, elements, s.rows, s.cols)
	rounded, rows := gputest.Values(c, x), make([]columns, s.rows)
	for row := range rows {
		rows[row] = s.picked(rounded[row*s.cols:][:s.cols])
	}
	if expectColumns(c, choose(c, x, s.k), x, rows...); s.k == nonZeros {
		return
	}
	var padded *csr.Matrix[T]
	recording, err := c.H.Capture(func(h *handle.Handle) (err error) {
		padded, err = csr.PaddedTopK(h, x, s.k)
		return err
	})
	c.Must(sparsetest.Own(c, recording, err).Replay())
	expectColumns(c, sparsetest.Own(c, padded, nil), x, rows...)
}

func TestSelections(t *testing.T) {
	gputest.RunFloats(t, selections[float32], selections[float64], selections[half.Float16], selections[half.BFloat16])
}

func selections[T dense.Float](c *gputest.Case) {
	for _, s := range sparsetest.Stepping(6, []selection{
		{rows: 9, cols: 70, k: 5, coarse: true},
		{rows: 9, cols: 70, k: 0},
		{rows: 9, cols: 70, k: 1},
		{rows: 9, cols: 70, k: 69, coarse: true},
		{rows: 9, cols: 32, k: 32, coarse: true},
		{rows: 3, cols: 1000, k: 400, layout: gputest.Transposed},
		{rows: 9, cols: 70, k: nonZeros, coarse: true, layout: gputest.Stepped},
		{rows: 300, cols: 1, k: nonZeros, coarse: true},
		{rows: 600, cols: 0, k: nonZeros},
		{rows: 0, cols: 5, k: nonZeros},
		{rows: 0, cols: 5, k: 2},
	}) {
		c.Run(fmt.Sprintf("%d of %dx%d", s.k, s.rows, s.cols), func(c *gputest.Case) { checkSelection[T](c, s) })
	}
}

func TestSelectionLiterals(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, tc := range []struct {
			name string
			row  list
			k    int
			want columns
		}{
			{"the lowest columns win a tie", list{1, 5, 7, 5, 5}, 3, columns{1, 2, 3}},
			{"NaN is the largest", list{inf, nan, 3, nan}, 1, columns{1}},
			{"negative numbers", list{-3, -inf, -1, -2}, 2, columns{2, 3}},
			{"−Inf is never selected", list{-inf, 1, -inf, nan}, 3, columns{1, 3}},
			{"only −Inf", list{-inf, -inf}, 1, nil},
			{"the zeros tie, and are stored", list{-1, minusZero, 0, minusZero}, 1, columns{1}},
			{"neighbouring numbers", list{1, 1 + 0x1p-23, 1}, 1, columns{1}},
			{"all but the zeros", list{0, nan, minusZero, 0x1p-149, -inf}, nonZeros, columns{1, 3, 4}},
			{"only zeros", list{0, 0}, nonZeros, nil},
		} {
			c.Run(tc.name, func(c *gputest.Case) {
				x := gputest.Input[float32](c, gputest.Contiguous, tc.row, 1, len(tc.row))
				expectColumns(c, choose(c, x, tc.k), x, tc.want)
			})
		}
	})
}

func TestRandomSelections(t *testing.T) {
	t.Parallel()
	sparsetest.Long(t)
	sparsetest.Property(t, func(r *rapid.T) selection {
		sizes := property.Sizes(r, 2, max(property.Budget(r)/8, 4000))
		return selection{sizes[0], sizes[1], rapid.IntRange(nonZeros, sizes[1]).Draw(r, "k"), sparsetest.DrawLayout(r), rapid.Bool().Draw(r, "coarse")}
	}, checkSelection[float32], checkSelection[float64], checkSelection[half.Float16], checkSelection[half.BFloat16])
}

func TestFromEdgesKeepsToTheMemoryLimit(t *testing.T) {
	gputest.RunWith(t, handle.Options{Device: handle.CPU, MemoryLimit: 1 << 20}, func(c *gputest.Case) {
		zero := gputest.Input[int32](c, gputest.Contiguous, []float64{0}, 1)
		_, err := csr.FromEdges(c.H, nil, 20_000_000, 1, zero, zero)
		if !errors.Is(err, handle.ErrOutOfMemory) || !strings.Contains(err.Error(), "80000004 bytes are asked for") {
			c.Errorf("got %v", err)
		}
	})
}
