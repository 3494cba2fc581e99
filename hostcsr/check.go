package hostcsr

import (
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/num"
)

// check refuses a matrix that no constructor made.
func (m *Matrix[T]) check(name string) error {
	switch {
	case m == nil:
		return errs.Argument("%s is nil", name)
	case m.rowPtr == nil:
		return errs.Argument("%s is a zero Matrix, not one from New, FromCOO or ReadFile", name)
	}
	return nil
}

func (m *Matrix[T]) checkSquare() error {
	if err := m.check("m"); err != nil {
		return err
	}
	if m.rows != m.cols {
		return errs.Shape("m is %dx%d, not square", m.rows, m.cols)
	}
	return nil
}

// checkSize refuses a matrix that cannot be indexed or would not fit in memory.
func checkSize[T Float](rows, cols, entries int, hasValues bool) error {
	size := coo.Size{Rows: int64(rows), Cols: int64(cols), Entries: int64(entries), EntryBytes: 4}
	if hasValues {
		size.EntryBytes += num.TypeOf[T]().Size()
	}
	return size.Check(0)
}

// checkIndices refuses an index that is not one of n rows, columns or nodes.
func checkIndices[I Index](name string, indices []I, n int, unit string) error {
	for k, index := range indices {
		if index < 0 || int64(index) >= int64(n) {
			return errs.Argument("%s[%d] is %d, and there are %d %s", name, k, index, n, unit)
		}
	}
	return nil
}

// checkPositions refuses pairs (i[k], j[k]) that are not all inside a matrix.
func checkPositions[I Index](rows, cols int, i, j []I) error {
	if len(i) != len(j) {
		return errs.Shape("i has %d elements, j has %d", len(i), len(j))
	}
	if err := checkIndices("i", i, rows, "rows"); err != nil {
		return err
	}
	return checkIndices("j", j, cols, "columns")
}

// checkInput makes the checks that New and FromCOO share.
func checkInput[T Float](rows, cols, entries int, values []T) error {
	if values != nil && len(values) != entries {
		return errs.Shape("values has %d elements for %d entries", len(values), entries)
	}
	return checkSize[T](rows, cols, entries, values != nil)
}
