package sparse

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

// transposed returns the structure by columns, with its plan, or nil if c fails.
func (s *shared) transposed(c *core.Call, name string) *side {
	return s.transpose.Get(c, s.origin, s.direct.rowPtr, func(inner *core.Call) *side {
		return buildTranspose(inner, s.structure(true), s.planned(inner, name))
	})
}

// buildTranspose makes t by a stable sort of the entries of direct by column.
func buildTranspose(c *core.Call, t, direct Structure) *side {
	var made side
	made.rowPtr, t.RowPtr = c.Alloc(num.Int32, t.Rows+1)
	made.colIdx, t.ColIdx = c.Alloc(num.Int32, t.Entries)
	made.number, t.Number = c.Alloc(num.Int32, t.Entries)
	if c.GPU() == nil {
		c.Run(func() { transposeCPU(t.Host(), direct.Host()) })
		return &made
	}
	if made.plan = newPlan(c, &t); isSmall(t.Rows, t.Entries) {
		launchSmall(c, "small_transpose", smallArgs{direct: direct.Device(), transposed: t.Device()})
		return &made
	}
	// ColIdx holds the sorted columns until the row pointers are found.
	sortFirst(c, t.ColIdx, t.Number, direct.ColIdx, core.View{}, t.Rows, direct.Count())
	rowPointers(c, t.RowPtr, t.ColIdx, direct.Count())
	core.Launch(c, &planKernels, "rows_of", eachAfter(t.Entries), rowsOfArgs{direct.Device(), direct.Count(), t.Number.Ptr(), t.ColIdx.Ptr()})
	queuePlan(c, t)
	return &made
}

//cuda:shared
type rowsOfArgs struct {
	rows         Rows
	count        Count
	entries, dst cuda.Ptr
}

//cuda:shared
type rowPointersArgs struct {
	sortedRows, count, ptr cuda.Ptr
	entries, rows          int64
}

// rowPointers queues the row pointers of so many entries with sorted rows.
func rowPointers(c *core.Call, rowPtr, sortedRows core.View, count Count) {
	args := rowPointersArgs{sortedRows.Ptr(), count.onDevice, rowPtr.Ptr(), int64(sortedRows.Len()), int64(rowPtr.Len() - 1)}
	core.Launch(c, &planKernels, "row_pointers", eachAfter(rowPtr.Len()), args)
}

func transposeCPU(to, from HostRows) {
	rowPtr, colIdx, number := to.RowPtr, to.ColIdx, to.number
	for e := from.Count(); e < len(colIdx); e++ {
		colIdx[e], number[e] = 0, int32(e)
	}
	// Each pointer starts at the end of its row, and the entries, taken from
	// the last, bring it down to the start.
	clear(rowPtr)
	for _, col := range from.ColIdx[:from.Count()] {
		rowPtr[col]++
	}
	for i := 1; i < len(rowPtr); i++ {
		rowPtr[i] += rowPtr[i-1]
	}
	for row := len(from.RowPtr) - 2; row >= 0; row-- {
		for e := from.RowPtr[row+1] - 1; e >= from.RowPtr[row]; e-- {
			at := &rowPtr[from.ColIdx[e]]
			*at--
			colIdx[*at], number[*at] = int32(row), e
		}
	}
}
