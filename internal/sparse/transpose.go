package sparse

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

// buildTranspose sets s.transpose, unless c fails. It is a stable sort of the
// entries by column.
func (s *shared) buildTranspose(c *core.Call) {
	var t side
	direct := s.direct.hold(c, "the pattern", s.cols)
	c.Build(s.direct.rowPtr, func(c *core.Call) error {
		var rowPtr, colIdx, number core.View
		t.rowPtr, rowPtr = c.Alloc(num.Int32, s.cols+1)
		t.colIdx, colIdx = c.Alloc(num.Int32, s.entries)
		t.number, number = c.Alloc(num.Int32, s.entries)
		if c.GPU() == nil {
			c.Run(func() {
				transposeCPU(core.Slice[int32](rowPtr), core.Slice[int32](colIdx), core.Slice[int32](number), direct)
			})
			return nil
		}
		// colIdx holds the sorted columns until the row pointers are found.
		Sort(c, colIdx, number, direct.ColIdx, core.View{}, s.cols)
		RowPointers(c, rowPtr, colIdx)
		core.Launch(c, &planKernels, "rows_of", EachOf(s.entries), rowsOfArgs{direct.Device(), number.Ptr(), colIdx.Ptr()})
		return nil
	})
	if c.Err() == nil {
		s.transpose = t
	}
}

//cuda:shared
type rowsOfArgs struct {
	rows         Rows
	entries, dst cuda.Ptr
}

//cuda:shared
type rowPointersArgs struct {
	sortedRows, ptr cuda.Ptr
	entries, rows   int64
}

// RowPointers queues, on a GPU, the row pointers of entries with sorted rows.
func RowPointers(c *core.Call, rowPtr, sortedRows core.View) {
	args := rowPointersArgs{sortedRows.Ptr(), rowPtr.Ptr(), int64(sortedRows.Len()), int64(rowPtr.Len() - 1)}
	core.Launch(c, &planKernels, "row_pointers", EachOf(rowPtr.Len()), args)
}

func transposeCPU(rowPtr, colIdx, number []int32, direct Structure) {
	from := direct.Host()
	// Each pointer starts at the end of its row, and the entries, taken from
	// the last, bring it down to the start.
	clear(rowPtr)
	for _, col := range from.ColIdx {
		rowPtr[col]++
	}
	for i := 1; i < len(rowPtr); i++ {
		rowPtr[i] += rowPtr[i-1]
	}
	for row := direct.Rows - 1; row >= 0; row-- {
		for e := from.RowPtr[row+1] - 1; e >= from.RowPtr[row]; e-- {
			at := &rowPtr[from.ColIdx[e]]
			*at--
			colIdx[*at], number[*at] = int32(row), e
		}
	}
}
