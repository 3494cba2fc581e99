package csr_test

import (
	"errors"
	"testing"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/spmm"
)

// unaligned uploads indices to 4 bytes past the start of a block, among numbers
// that are no index.
func unaligned(c *gputest.Case, indices ...int32) *dense.Tensor[int32] {
	whole := sparsetest.Zeros[int32](c, len(indices)+40)
	view := whole.Slice(0, 1, 1+len(indices))
	c.Must(errors.Join(dense.Fill(c.H, whole, 1<<30), view.SetSlice(c.H, indices)))
	return view
}

func TestFromArraysMultipliesBothWays(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, g := range []sparsetest.Graph{sparsetest.Thin(), sparsetest.Thick(), sparsetest.Listed(3, nil, nil)} {
			values := sparsetest.Coarse(c, g.Entries())
			m := sparsetest.Host[float32](c, g, values)
			pointers, columns, _ := m.Raw()
			rowPtr, colIdx, before := unaligned(c, pointers...), unaligned(c, columns...), c.H.Memory().InUse
			p, err := csr.FromArrays(c.H, g.Rows, g.Cols, rowPtr, colIdx)
			if sparsetest.Own(c, p, err); c.H.Memory().InUse != before {
				c.Error("the pattern took memory")
			}
			a := sparsetest.On(c, p, gputest.Input[float32](c, gputest.Contiguous, values, len(values)))
			for _, width := range []int{1, 32, 4} {
				rows, cols := m.Dims()
				x, y := gputest.Input[float32](c, gputest.Contiguous, nil, cols, width), gputest.Output[float32](c, gputest.Contiguous, nil, rows, width)
				c.Must(spmm.Mul(c.H, y, a, x))
				gputest.Expect(c, y, gputest.SpMM(width, 1, m, gputest.Values(c, x), 0, nil))
				a = a.T()
				m, err = m.Transpose()
				c.Must(err)
			}
		}
	})
}

func TestFromArraysRefuses(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		of := func(indices ...int32) *dense.Tensor[int32] { return unaligned(c, indices...) }
		call := func(rowPtr, colIdx *dense.Tensor[int32]) func() error {
			return func() error { return failure(csr.FromArrays(c.H, 2, 2, rowPtr, colIdx)) }
		}
		const in, rise = "csr.FromArrays: ", " in row 0, whose columns must rise (FromEdges sorts and merges)"
		sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{
			in + "colIdx[1] is 2, and there are 2 columns":         call(of(0, 1, 2), of(0, 2)),
			in + "colIdx[0] is -1, and there are 2 columns":        call(of(0, 1, 2), of(-1, 0)),
			in + "colIdx[1] is 0 after 1" + rise:                   call(of(0, 2, 2), of(1, 0)),
			in + "colIdx[1] is 1 after 1" + rise:                   call(of(0, 2, 2), of(1, 1)),
			in + "rowPtr falls from 2 to 1 at rowPtr[2]":           call(of(0, 2, 1), of(0, 1)),
			in + "rowPtr[0] is 1, not 0":                           call(of(1, 1, 2), of(0, 1)),
			in + "rowPtr ends at 3, and colIdx has 2 entries":      call(of(0, 1, 3), of(0, 1)),
			in + "colIdx has the stride 2, and must be contiguous": call(of(0, 1, 2), of(0, 0, 1).Step(0, 2)),
			in + "rowPtr: the tensor is nil":                       call(nil, of(0, 1)),
		})
		sparsetest.Refuse(c, handle.ErrShape, sparsetest.Refusals{
			in + "rowPtr has 2 elements, 2 rows need 3": call(of(0, 2), of(0, 1)),
			in + "colIdx is 1x2, and must be a vector":  call(of(0, 1, 2), of(0, 1).Reshape(1, 2)),
		})
	})
}

func TestAPatternIsClosedWithItsArrays(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		colIdx := sparsetest.Zeros[int32](c, 1)
		p, err := csr.FromArrays(c.H, 1, 1, unaligned(c, 0, 1), colIdx)
		a := sparsetest.On[float32](c, sparsetest.Own(c, p, err), nil)
		c.Must(colIdx.Close())
		x, y := sparsetest.Zeros[float32](c, 1, 1), sparsetest.Zeros[float32](c, 1, 1)
		for _, a := range []*matrix{a, a.T()} {
			if err := spmm.Mul(c.H, y, a, x); !errors.Is(err, handle.ErrClosed) {
				c.Errorf("got %v", err)
			}
		}
	})
}

func TestTheArraysOfAPatternAreNotWritten(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		rowPtr, colIdx := unaligned(c, 0, 1), unaligned(c, 0)
		p, err := csr.FromArrays(c.H, 1, 2, rowPtr, colIdx)
		c.Must(err)
		a, err := csr.New[float32](p, nil)
		c.Must(errors.Join(err, p.Close()))
		for _, array := range []*dense.Tensor[int32]{rowPtr, colIdx} {
			if err := dense.Fill(c.H, array, 1); !errors.Is(err, handle.ErrArgument) {
				c.Errorf("a write gives %v", err)
			}
		}
		c.Must(errors.Join(a.Close(), dense.Fill(c.H, colIdx, 1)))
	})
}
