package coo

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Options adjusts the reading of a file.
type Options struct {
	// MemoryLimit bounds the bytes of what is read, together with the CSR matrix that
	// will be made of triplets. Zero stands for the default.
	MemoryLimit int64

	// KeepPattern leaves a file without values so, instead of giving it ones.
	KeepPattern bool

	// Exact refuses a whole number that float64 would round.
	Exact bool

	// Words accepts an array of strings, which is otherwise refused.
	Words bool
}

// Contents is what a file holds: an array if Dense is set, and otherwise triplets.
type Contents[T num.Float] struct {
	Dense  *Dense[T]
	Sparse Matrix[T, int32]
}

// Dense is a row-major array of any rank.
type Dense[T num.Float] struct {
	Shape  []int
	Values []T
}

// Dims returns the size of d as a matrix, of which a vector is the one column.
func (d *Dense[T]) Dims() (rows, cols int, err error) {
	switch len(d.Shape) {
	case 1:
		return d.Shape[0], 1, nil
	case 2:
		return d.Shape[0], d.Shape[1], nil
	}
	return 0, 0, errs.Argument("the array of shape %v has %d dimensions, and is not a matrix", d.Shape, len(d.Shape))
}

// Pattern returns d as a CSR pattern in which every position is an entry.
func (d *Dense[T]) Pattern(memoryLimit int64) (cols int, rowPtr, colIdx []int32, err error) {
	rows, cols, err := d.Dims()
	if err == nil {
		err = Size{int64(rows), int64(cols), int64(len(d.Values)), 4 + num.TypeOf[T]().Size()}.Check(memoryLimit)
	}
	if err != nil {
		return 0, nil, nil, err
	}
	rowPtr, colIdx = make([]int32, rows+1), make([]int32, len(d.Values))
	for i := range rows {
		rowPtr[i+1] = int32((i + 1) * cols)
		for j := range cols {
			colIdx[i*cols+j] = int32(j)
		}
	}
	return cols, rowPtr, colIdx, nil
}

// NewDense returns a matrix of zeros, if that is within the limit. Neither size may
// be past [MaxCount].
func NewDense[T num.Float](rows, cols int, memoryLimit int64) (*Dense[T], error) {
	if err := CheckDense[T](rows, cols, 1, memoryLimit); err != nil {
		return nil, err
	}
	return &Dense[T]{[]int{rows, cols}, make([]T, rows*cols)}, nil
}

// CheckDense refuses some copies of a dense matrix that are past the limit.
func CheckDense[T num.Float](rows, cols, copies int, memoryLimit int64) error {
	bytes := min(float64(rows)*float64(cols)*float64(copies*num.TypeOf[T]().Size()), 1<<62)
	return memlimit.Check(int64(bytes), memoryLimit, "a dense %dx%d matrix", rows, cols)
}

// CheckTriplets refuses triplets that are past the limit, with the matrix to be made of them.
func CheckTriplets[T num.Float](rows, cols, entries int64, hasValues bool, memoryLimit int64) error {
	size := Size{Rows: rows, Cols: cols, Entries: entries, EntryBytes: 12}
	if hasValues {
		size.EntryBytes += 2 * num.TypeOf[T]().Size()
	}
	return size.Check(memoryLimit)
}

// Entries returns the number of triplets.
func (m Matrix[T, I]) Entries() (n int) {
	for _, part := range m.Parts {
		n += len(part.Row)
	}
	return n
}

// Joined returns all the triplets in one run, with nil values if m has none.
func (m Matrix[T, I]) Joined() (all Triplets[T, I]) {
	n := m.Entries()
	all.Row, all.Col = slices.Grow(all.Row, n), slices.Grow(all.Col, n)
	if m.HasValues {
		all.Values = make([]T, 0, n)
	}
	for _, part := range m.Parts {
		all.Row, all.Col, all.Values = append(all.Row, part.Row...), append(all.Col, part.Col...), append(all.Values, part.Values...)
	}
	return all
}

// ToDense returns the array of c, or makes one of its triplets, summing repeats.
func (c Contents[T]) ToDense(memoryLimit int64) (*Dense[T], error) {
	if c.Dense != nil {
		return c.Dense, nil
	}
	m := c.Sparse
	d, err := NewDense[T](m.Rows, m.Cols, memoryLimit)
	if err != nil {
		return nil, err
	}
	for _, part := range m.Parts {
		for k, i := range part.Row {
			v, sum := 1.0, &d.Values[int(i)*m.Cols+int(part.Col[k])]
			if m.HasValues {
				v = num.Widen(part.Values[k])
			}
			*sum = num.Round[T](num.Widen(*sum) + v)
		}
	}
	return d, nil
}
