package csr

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Upload copies m to the device, on a new pattern. The caller closes the matrix.
// If m has no entries the matrix gets an empty tensor of values, even from a nil slice,
// so that it can be a destination. Past 65,536 entries the call waits for the device.
func Upload[T dense.Float](h *handle.Handle, m *hostcsr.Matrix[T]) (*Matrix[T], error) {
	return create[T](h, "csr.Upload", func(c *core.Call) (parts sparse.Parts) {
		rowPtr, colIdx, values := m.Raw()
		if len(rowPtr) == 0 {
			c.Fail(errs.Argument("m is nil, or was not made by package hostcsr"))
			return parts
		}
		_, cols := m.Dims()
		parts.Pattern = sparse.Upload(c, cols, sparse.HostRows{RowPtr: rowPtr, ColIdx: colIdx})
		if values != nil || len(colIdx) == 0 {
			parts.Values = core.UploadNew(c, values)
		}
		return parts
	})
}

func download[T num.Elem](c *core.Call, v core.View) []T {
	if !v.Present() {
		return nil
	}
	data := make([]T, v.Len())
	core.Download(c, data, v)
	return data
}

// Download waits for the queued work and copies m to Go memory. A matrix with
// several heads has no such form: download its Values. Padding is left out.
func (m *Matrix[T]) Download(h *handle.Handle) (out *hostcsr.Matrix[T], err error) {
	err = core.Do((*core.Stream)(h), "Matrix.Download", func(c *core.Call) error {
		c.Immediate("a download")
		a := sparse.In(c, "the matrix", m)
		if layout.RowMajor(a.Heads()...).Len() != 1 {
			return errs.Shape("the matrix is %v, and a host matrix has one value an entry", a)
		}
		starts, columns := a.Stored(c)
		values, stored := pointwise.Packed(c, a.Values), a.Direct()
		c.Wait()
		rowPtr, colIdx, data := download[int32](c, starts), download[int32](c, columns), download[T](c, values)
		if c.Err() != nil {
			return nil
		}
		if count := rowPtr[stored.Rows]; a.Padded {
			colIdx, data = colIdx[:count], data[:min(int(count), len(data))]
		}
		if out, err = hostcsr.New(stored.Rows, stored.Cols, rowPtr, colIdx, data); err == nil && a.Transposed() {
			out, err = out.Transpose()
		}
		return err
	})
	return out, err
}
