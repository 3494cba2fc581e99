package sparse

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/ops/padding"
)

// NewPadded makes a pattern with room for so many entries, which the caller has checked
// with [CheckSize]. In the same call its maker then queues the work that fills all of rowPtr, and
// colIdx up to rowPtr[rows], with a valid structure. The rest of colIdx is zeros, and stays so.
func NewPadded(c *core.Call, rows, cols, capacity int) (p Pattern, rowPtr, colIdx core.View) {
	s := newShared(rows, cols, capacity, true)
	s.direct.rowPtr, rowPtr = c.AllocIndices(rows + 1)
	s.direct.colIdx, colIdx = c.AllocIndices(capacity)
	c.Clear(colIdx)
	return s.own(c, c.Origin(rowPtr)), rowPtr, colIdx
}

const pastCapacity = "the pattern has {value} entries, and its capacity is {most}"

//cuda:shared
type lengthsArgs struct {
	ptr       cuda.Ptr
	stretches stretches
	capacity  int64
	check     core.IndexCheck
}

// ScanLengths queues the replacing of the rows' lengths, which are all of rowPtr but its
// last element, by the row pointers. A total past the capacity is reported as a bad index is,
// and leaves every row empty.
func ScanLengths(c *core.Call, rowPtr core.View, capacity int) {
	if c.GPU() != nil {
		pointers, grid := stretchesOf(c, rowPtr.Len(), rowPtr.Len())
		for _, name := range scanKernels("lengths", grid) {
			core.Launch(c, &planKernels, name, grid, lengthsArgs{rowPtr.Ptr(), pointers, int64(capacity), c.Check(pastCapacity, capacity+1)})
		}
		return
	}
	check := c.CheckOnHost(pastCapacity, capacity+1)
	c.Run(func() {
		pointers, total := core.Slice[int32](rowPtr), 0
		pointers[len(pointers)-1] = 0
		for row, length := range pointers {
			pointers[row], total = int32(total), total+int(length)
		}
		if total > capacity {
			check.Allows(int32(min(total, maxCount)))
			clear(pointers)
		}
	})
}

// Padded tells whether Entries is only a capacity.
func (p Pattern) Padded() bool { return p.count != nil && p.count.padded }

// Recorded tells whether each replay of a recording makes p again.
func (p Pattern) Recorded() bool { return p.Padded() && p.count.origin.Recorded() }

// Recorded is that of a's pattern.
func (a Operand) Recorded() bool { return a.Padded && a.pattern.Recorded() }

// Origin returns that of a's arrays, for what is derived from them. The call has not failed.
func (a Operand) Origin() *core.Origin { return a.pattern.count.origin }

// Arrays returns read-only views of the CSR arrays of p as it was made, whether or not
// it is a transposed view. If p is closed they carry the error.
func (p Pattern) Arrays() (rowPtr, colIdx core.Array) {
	if err := p.whileOpen("the pattern", func() {
		rowPtr, colIdx = p.count.direct.rowPtr.ReadOnly(), p.count.direct.colIdx.ReadOnly()
	}); err != nil {
		return core.Array{Err: err}, core.Array{Err: err}
	}
	return rowPtr, colIdx
}

// Count returns a read-only scalar that has the number of entries.
func (p Pattern) Count() core.Array {
	rowPtr, _ := p.Arrays()
	if rowPtr.Err != nil {
		return rowPtr
	}
	return rowPtr.Borrow(last(rowPtr.Layout))
}

// last returns the last element of a vector, as a scalar.
func last(l layout.Layout) layout.Layout { return l.Item(0, l.Len()-1) }

// ClearPadding queues the zeroing of the padding in v, which may be absent, and whose
// given axis has an element for each entry. For an exact pattern it does nothing.
func (a Operand) ClearPadding(c *core.Call, v core.View, axis int) {
	if a.Padded && v.Present() {
		padding.Fill(c, v, (axis+v.Rank)%v.Rank, &core.Count{Array: a.pattern.Count(), Capacity: a.Entries}, 0)
	}
}
