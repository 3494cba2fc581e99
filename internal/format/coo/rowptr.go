package coo

import "github.com/edgewise-go/edgewise/internal/errs"

// CheckRowPtr refuses row pointers that do not cut the entries into rows, of which
// there are 0 or more.
func CheckRowPtr[I int | int32 | int64](rowPtr []I, rows, entries int) error {
	if len(rowPtr) != rows+1 {
		return errs.Shape("rowPtr has %d elements, %d rows need %d", len(rowPtr), rows, rows+1)
	}
	if rowPtr[0] != 0 {
		return errs.Argument("rowPtr[0] is %d, not 0", rowPtr[0])
	}
	for i := range rows {
		if rowPtr[i+1] < rowPtr[i] {
			return errs.Argument("rowPtr falls from %d to %d at rowPtr[%d]", rowPtr[i], rowPtr[i+1], i+1)
		}
	}
	if int64(rowPtr[rows]) != int64(entries) {
		return errs.Argument("rowPtr ends at %d, and colIdx has %d entries", rowPtr[rows], entries)
	}
	return nil
}
