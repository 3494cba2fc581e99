package hostcsr

import (
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
)

// New returns the rows×cols matrix whose row i has the columns
// colIdx[rowPtr[i]:rowPtr[i+1]], with the values at the same places. The
// columns may be unsorted and may repeat; rows that are sorted already take
// linear time. For a matrix without values, name the type and pass nil:
//
//	hostcsr.New[float32](rows, cols, rowPtr, colIdx, nil)
func New[T Float, I Index](rows, cols int, rowPtr, colIdx []I, values []T) (*Matrix[T], error) {
	err := checkInput(rows, cols, len(colIdx), values)
	if err == nil {
		err = coo.CheckRowPtr(rowPtr, rows, len(colIdx))
	}
	if err == nil {
		err = checkIndices("colIdx", colIdx, cols, "columns")
	}
	if err != nil {
		return nil, errs.In("hostcsr.New", err)
	}
	m := allocate[T](cols, narrow(rowPtr), values != nil)
	for e, j := range colIdx {
		m.colIdx[e] = int32(j)
	}
	copy(m.values, values)
	m.sortAndSum()
	return m, nil
}

// FromCOO returns the rows×cols matrix with the entries (i[k], j[k], values[k]),
// which may come in any order and may repeat. Nil values give a matrix without
// values. [FromEdges] also takes data on the edges.
func FromCOO[T Float, I Index](rows, cols int, i, j []I, values []T) (*Matrix[T], error) {
	err := checkInput(rows, cols, len(i), values)
	if err == nil {
		err = checkPositions(rows, cols, i, j)
	}
	if err != nil {
		return nil, errs.In("hostcsr.FromCOO", err)
	}
	return compress(coo.Matrix[T, I]{
		Rows: rows, Cols: cols, HasValues: values != nil,
		Parts: []coo.Triplets[T, I]{{Row: i, Col: j, Values: values}},
	}), nil
}

// EntryIndices returns, for each k, the index of m's entry at row i[k] and
// column j[k]. Given the arguments of [FromCOO] or [FromEdges], that is where a
// result on the entries, such as an attention weight, has each edge. Repeated edges
// share an entry. A position without an entry is an error.
func EntryIndices[T Float, I Index](m *Matrix[T], i, j []I) ([]int32, error) {
	const call = "hostcsr.EntryIndices"
	if err := m.check("m"); err != nil {
		return nil, errs.In(call, err)
	}
	if err := checkPositions(m.rows, m.cols, i, j); err != nil {
		return nil, errs.In(call, err)
	}
	entries := make([]int32, len(i))
	for k := range entries {
		e, ok := m.find(int(i[k]), int32(j[k]))
		if !ok {
			return nil, errs.In(call, errs.Argument("i[%d], j[%d] is (%d, %d), where m has no entry", k, k, i[k], j[k]))
		}
		entries[k] = int32(e)
	}
	return entries, nil
}

func narrow[I Index](indices []I) []int32 {
	out := make([]int32, len(indices))
	for k, index := range indices {
		out[k] = int32(index)
	}
	return out
}
