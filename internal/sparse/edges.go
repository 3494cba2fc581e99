package sparse

import (
	"cmp"
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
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
	p, rowPtr, colIdx := NewPadded(c, e.Rows, e.Cols, e.I.Len())
	rows, cols := c.CheckHostIndex("i", e.Rows), c.CheckHostIndex("j", e.Cols)
	order := c.Scratch(num.Int32, e.I.Len())
	c.Run(func() {
		i, j := core.Slice[int32](e.I), core.Slice[int32](e.J)
		e.sortCPU(core.Slice[int32](rowPtr), core.Slice[int32](colIdx), core.Slice[int32](order), func(k int) bool {
			return (i[k] != -1 || j[k] != -1) && rows.Allows(i[k]) && cols.Allows(j[k])
		})
	})
	return p
}

// sortCPU makes the structure of the real edges. order is scratch.
func (e Edges) sortCPU(rowPtr, colIdx, order []int32, real func(k int) bool) {
	i, j, entries := core.Slice[int32](e.I), core.Slice[int32](e.J), core.Slice[int32](e.Entries)
	clear(rowPtr)
	for k := range i {
		if real(k) {
			rowPtr[i[k]]++
		}
	}
	for row := range e.Rows {
		rowPtr[row+1] += rowPtr[row]
	}
	// Each pointer starts at the end of its row, and the edges bring it down to the start.
	padding := int32(len(i))
	for k := len(i) - 1; k >= 0; k-- {
		if real(k) {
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
