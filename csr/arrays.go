package csr

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// FromArrays makes a pattern of CSR arrays that are on the device already, such as
// those of [dense.FromPointer]; [New] puts values on it. Row i has the columns
// colIdx[rowPtr[i]:rowPtr[i+1]], which must rise. Both are contiguous vectors.
//
// The pattern is a view of them, so they must stay open, and calls refuse to write them
// until it and its matrices are closed. They are read back once to be checked, so the
// call waits for the device and cannot be captured. The caller closes the pattern.
func FromArrays(h *handle.Handle, rows, cols int, rowPtr, colIdx *dense.Tensor[int32]) (*Pattern, error) {
	var p sparse.Pattern
	err := core.Do((*core.Stream)(h), "csr.FromArrays", func(c *core.Call) error {
		pointers, columns := core.In(c, "rowPtr", rowPtr), core.In(c, "colIdx", colIdx)
		c.Immediate("building a pattern")
		for _, v := range []core.View{pointers, columns} {
			if v.Rank != 1 {
				return errs.Shape("%s is %v, and must be a vector", v.Name, v.Layout)
			}
			if !v.Contiguous() {
				return errs.Argument("%s has the stride %d, and must be contiguous", v.Name, v.Step(0))
			}
		}
		c.Fail(sparse.CheckSize(rows, cols, columns.Len()))
		c.Wait()
		if c.Err() != nil {
			return nil
		}
		c.Fail(checkArrays(rows, cols, download[int32](c, pointers), download[int32](c, columns)))
		p = sparse.BuildPattern(c, cols, func(*core.Call) (core.Array, core.Array) {
			return core.Unwrap(rowPtr).Borrow(pointers.Layout), core.Unwrap(colIdx).Borrow(columns.Layout)
		})
		p.Freeze(c, pointers, columns)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return (*Pattern)(&p), nil
}

func checkArrays(rows, cols int, rowPtr, colIdx []int32) error {
	if err := coo.CheckRowPtr(rowPtr, rows, len(colIdx)); err != nil {
		return err
	}
	for i := range rows {
		for e := rowPtr[i]; e < rowPtr[i+1]; e++ {
			switch j := colIdx[e]; {
			case j < 0 || int(j) >= cols:
				return errs.Argument("colIdx[%d] is %d, and there are %d columns", e, j, cols)
			case e > rowPtr[i] && j <= colIdx[e-1]:
				return errs.Argument("colIdx[%d] is %d after %d in row %d, whose columns must rise (FromEdges sorts and merges)", e, j, colIdx[e-1], i)
			}
		}
	}
	return nil
}
