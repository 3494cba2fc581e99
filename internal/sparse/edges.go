package sparse

import (
	"cmp"
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Edges is a list of the entries (I[k], J[k]), in any order and with repeats. The views are
// contiguous vectors of one length, and the sizes have been checked.
type Edges struct {
	Rows, Cols int
	I, J       core.View
	// Entries, which may be absent, gets the number of the entry that each edge became.
	Entries core.View
}

// Padded makes the pattern of e, with room for every edge. An edge of (−1, −1) is padding, and
// keeps a place of its own there. So does any other outside the matrix, which is reported as a bad index is.
func (e Edges) Padded(c *core.Call) Pattern {
	if e.inOneBlock(c) {
		return e.small(c, e.list(c, 0))
	}
	p, rowPtr, colIdx := NewPadded(c, e.Rows, e.Cols, e.I.Len())
	if c.GPU() != nil {
		e.sortCUDA(c, e.list(c, 0), rowPtr, colIdx)
		return p
	}
	rows, cols := c.CheckHostIndex("i", e.Rows), c.CheckHostIndex("j", e.Cols)
	e.queueCPU(c, rowPtr, colIdx, func(i, j int32) bool { return (i != -1 || j != -1) && rows.Allows(i) && cols.Allows(j) })
	return p
}

// Exact waits for the device, once, and makes the pattern of e. The first edge that is
// outside the matrix fails c, and Entries is then left alone.
func (e Edges) Exact(c *core.Call) Pattern {
	if c.Immediate("building a pattern"); e.inOneBlock(c) {
		return e.smallExact(c)
	}
	s := Structure{Rows: e.Rows, Cols: e.Cols, Entries: e.I.Len(), Padded: true}
	s.RowPtr, s.ColIdx = c.Scratch(num.Int32, s.Rows+1), c.Scratch(num.Int32, s.Entries)
	var v survey
	if c.GPU() != nil {
		v = newSurvey(c)
		c.Now(func(c *core.Call) error { // Its scratch can then be taken again.
			e.sortCUDA(c, e.list(c, v.findings.Ptr()), s.RowPtr, s.ColIdx)
			return nil
		})
	} else if c.Wait(); c.Err() == nil {
		i, j := core.Slice[int32](e.I), core.Slice[int32](e.J)
		for k := 0; k < len(i) && c.Err() == nil; k++ {
			if uint(i[k]) >= uint(e.Rows) || uint(j[k]) >= uint(e.Cols) {
				e.refuse(c, len(i)-k)
			}
		}
		e.queueCPU(c, s.RowPtr, s.ColIdx, func(int32, int32) bool { return true })
	}
	p, f := exactOf(c, s, v)
	e.refuse(c, int(f.sinceBadEdge))
	return p
}

func (e Edges) inOneBlock(c *core.Call) bool {
	return c.GPU() != nil && isSmall(max(e.Rows, e.Cols), e.I.Len())
}

// refuse fails c for the first of the last so many edges, if there are any.
func (e Edges) refuse(c *core.Call, last int) {
	if last == 0 {
		return
	}
	var i, j [1]int32
	k := e.I.Len() - last
	core.Download(c, i[:], e.I.With(e.I.Narrow(0, k, k+1)))
	core.Download(c, j[:], e.J.With(e.J.Narrow(0, k, k+1)))
	c.Fail(errs.Argument("i[%d], j[%d] is (%d, %d), outside the %dx%d matrix", k, k, i[0], j[0], e.Rows, e.Cols))
}

// queueCPU makes the structure of the edges that are inside the matrix.
func (e Edges) queueCPU(c *core.Call, rowPtr, colIdx core.View, inside func(i, j int32) bool) {
	order := c.Scratch(num.Int32, e.I.Len())
	c.Run(func() {
		e.sortCPU(core.Slice[int32](rowPtr), core.Slice[int32](colIdx), core.Slice[int32](order), inside)
	})
}

func (e Edges) sortCPU(rowPtr, colIdx, order []int32, inside func(i, j int32) bool) {
	i, j, entries := core.Slice[int32](e.I), core.Slice[int32](e.J), core.Slice[int32](e.Entries)
	clear(rowPtr)
	for k := range i {
		if inside(i[k], j[k]) {
			rowPtr[i[k]]++
		}
	}
	for row := range e.Rows {
		rowPtr[row+1] += rowPtr[row]
	}
	// Each pointer starts at the end of its row, and the edges bring it down to the start.
	padding := int32(len(i))
	for k := len(i) - 1; k >= 0; k-- {
		if inside(i[k], j[k]) {
			rowPtr[i[k]]--
			order[rowPtr[i[k]]] = int32(k)
		} else if padding--; entries != nil {
			entries[k] = padding
		}
	}
	cpu.ForRows(rowPtr, 8, func(lo, hi int) {
		for row := lo; row < hi; row++ {
			slices.SortFunc(order[rowPtr[row]:rowPtr[row+1]], func(a, b int32) int { return cmp.Compare(j[a], j[b]) })
		}
	})
	count := int32(0)
	for row := range e.Rows {
		edges := order[rowPtr[row]:rowPtr[row+1]]
		rowPtr[row] = count
		for at, k := range edges {
			if at == 0 || j[k] != colIdx[count-1] {
				colIdx[count] = j[k]
				count++
			}
			if entries != nil {
				entries[k] = count - 1
			}
		}
	}
	rowPtr[e.Rows] = count
}
