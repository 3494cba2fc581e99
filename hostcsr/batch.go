package hostcsr

import (
	"fmt"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
)

// BlockDiagonal returns the matrix with the blocks along its diagonal, which
// makes one graph of a batch. It has values if any block has.
func BlockDiagonal[T Float](blocks ...*Matrix[T]) (*Matrix[T], error) {
	const call = "hostcsr.BlockDiagonal"
	var rows, cols, entries int
	hasValues := false
	for k, b := range blocks {
		if err := b.check(fmt.Sprintf("blocks[%d]", k)); err != nil {
			return nil, errs.In(call, err)
		}
		rows, cols, entries = rows+b.rows, cols+b.cols, entries+b.Entries()
		hasValues = hasValues || b.hasValues()
	}
	if err := checkSize[T](rows, cols, entries, hasValues); err != nil {
		return nil, errs.In(call, err)
	}
	m := &Matrix[T]{rowPtr: make([]int32, 1, rows+1), colIdx: make([]int32, 0, entries)}
	if hasValues {
		m.values = make([]T, 0, entries)
	}
	for _, b := range blocks {
		m.appendBlock(b)
	}
	return m, nil
}

// appendBlock puts b below and to the right of a matrix under construction.
func (m *Matrix[T]) appendBlock(b *Matrix[T]) {
	for _, end := range b.rowPtr[1:] {
		m.rowPtr = append(m.rowPtr, int32(m.Entries())+end)
	}
	for _, j := range b.colIdx {
		m.colIdx = append(m.colIdx, int32(m.cols)+j)
	}
	m.values = append(m.values, b.values...)
	for one := num.Round[T](1); m.hasValues() && len(m.values) < m.Entries(); {
		m.values = append(m.values, one)
	}
	m.rows, m.cols = m.rows+b.rows, m.cols+b.cols
}
