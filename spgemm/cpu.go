package spgemm

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/graph/gustavson"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

func hostRows(s sparse.Structure) gustavson.Rows {
	return gustavson.Rows{Ptr: core.Slice[int32](s.RowPtr), Col: core.Slice[int32](s.ColIdx)}
}

func hostProduct(a, b sparse.Structure) *gustavson.Product {
	return gustavson.New(hostRows(a), hostRows(b), b.Cols)
}

type cpuBuilder struct {
	a, b    sparse.Structure
	entries int
}

func (m *cpuBuilder) count(c *core.Call, lengths core.View) {
	c.Run(func() {
		m.entries = hostProduct(m.a, m.b).Count(core.Slice[int32](lengths), func(entries int) bool { return entries <= coo.MaxCount })
	})
}

func (m *cpuBuilder) total(c *core.Call, lengths core.View) int {
	if m.entries <= coo.MaxCount {
		sparse.ScanLengths(c, lengths, m.entries)
	}
	return m.entries
}

func (m *cpuBuilder) fill(c *core.Call, rowPtr, colIdx core.View) {
	c.Run(func() {
		// A pattern that was refused has only empty rows.
		if rows := hostRows(sparse.Structure{RowPtr: rowPtr, ColIdx: colIdx}); rows.Ptr[m.a.Rows] > 0 {
			gustavson.Fill[float64](hostProduct(m.a, m.b), rows, nil, nil, nil)
		}
	})
}

func (p *product) valuesCPU(c *core.Call, items sparse.Items) {
	a, b, mask := p.a.Unplanned(c), p.b.Unplanned(c), p.c.Unplanned(c)
	x, y, z := newWide(c, a, p.a.Values), newWide(c, b, p.b.Values), newWide(c, mask, p.c.Values)
	c.Run(func() {
		terms, rows := hostProduct(a, b), hostRows(mask)
		for item := range items.Len() {
			sums := core.Slice[float64](z.byRows)
			clear(sums[rows.Ptr[mask.Rows]:])
			terms.Masked(rows, sums, x.read(item), y.read(item))
			z.write(item)
		}
	})
}

// wide is room for one item of a matrix's values in float64, by rows and as they are stored.
// Those two are the same unless the matrix is a transposed view.
type wide struct{ values, number, byRows, stored core.View }

func newWide(c *core.Call, s sparse.Structure, values core.View) wide {
	w := wide{values: values, number: s.Number, byRows: c.Scratch(num.Float64, s.Entries)}
	if w.stored = w.byRows; s.Number.Present() && values.Present() {
		w.stored = c.Scratch(num.Float64, s.Entries)
	}
	return w
}

func (w wide) item(item int) *pointwise.Flat[float64] {
	return new(pointwise.Flatten[float64](w.values.With(w.values.Item(1, item))))
}

func (w wide) read(item int) []float64 {
	byRows := core.Slice[float64](w.byRows)
	if !w.values.Present() || len(byRows) == 0 {
		num.Load(byRows, []float64{1}, 0)
		return byRows
	}
	stored := w.item(item).Read(0, core.Slice[float64](w.stored))
	if !w.number.Present() {
		return stored
	}
	for e, number := range core.Slice[int32](w.number) {
		byRows[e] = stored[number]
	}
	return byRows
}

func (w wide) write(item int) {
	byRows, stored, dst := core.Slice[float64](w.byRows), core.Slice[float64](w.stored), w.item(item)
	for e, number := range core.Slice[int32](w.number) {
		stored[number] = byRows[e]
	}
	room := dst.Room(0, stored)
	copy(room, stored)
	dst.Write(0, room)
}
