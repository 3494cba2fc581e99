package sample

import (
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/num"
)

// FromSparse makes features of the rows of a sparse matrix, which they borrow. They stay
// on the host, and batches have them as [Batch.SparseFeatures], so time and memory grow
// with the entries and not with the width. Only [Features.Gather] makes them dense.
func FromSparse[T dense.Float](m *hostcsr.Matrix[T]) (*Features[T], error) {
	rowPtr, colIdx, values := m.Raw()
	x := &Features[T]{matrix: m, read: func(row []T, node int) error {
		clear(row)
		for e := rowPtr[node]; e < rowPtr[node+1]; e++ {
			if row[colIdx[e]] = num.Round[T](1); values != nil {
				row[colIdx[e]] = values[e]
			}
		}
		return nil
	}}
	x.nodes, x.width = m.Dims()
	var err error
	if len(rowPtr) == 0 {
		err = errs.Argument("m is nil, or was not made by package hostcsr")
	}
	return newFeatures("sample.FromSparse", err, x)
}

// fetchSparse brings the rows of distinct nodes to the device, with the numbers of their entries.
func (x *Features[T]) fetchSparse(c *core.Call, nodes []int32) (*csr.Matrix[T], *dense.Tensor[int32]) {
	const entryWork = 8
	c.Fail(x.whileOpen(func() error { return nil }))
	if c.Err() != nil {
		return nil, nil
	}
	rowPtr, colIdx, values := x.matrix.Raw()
	ptr := make([]int32, len(nodes)+1)
	for i, node := range nodes {
		ptr[i+1] = ptr[i] + rowPtr[node+1] - rowPtr[node]
	}
	entries := make([]int32, ptr[len(nodes)])
	cpu.ForRows(ptr, entryWork, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			for k := range ptr[i+1] - ptr[i] {
				entries[ptr[i]+k] = rowPtr[nodes[i]] + k
			}
		}
	})
	a := blockArrays{rowPtr: core.UploadNew(c, ptr), colIdx: core.UploadNew(c, ids.Pick(colIdx, entries)), edges: core.UploadNew(c, entries), cols: x.width}
	if values != nil {
		a.values = core.UploadNew(c, ids.Pick(values, entries))
	}
	return matrixOf[T](c, a), tensor[int32](a.edges)
}
