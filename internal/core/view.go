package core

import (
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

// View is an array that a Call holds, and may read or write, until it ends.
// The zero View stands for an operand that was left out.
type View struct {
	layout.Layout
	Type num.Type
	// Name is what error messages call the operand.
	Name  string
	block *block
	use   *use // nil for scratch
}

// Present tells an array from an operand that was left out.
func (v *View) Present() bool { return v.block != nil }

// With returns the same memory under another layout.
func (v View) With(l layout.Layout) View {
	v.Layout = l
	return v
}

// Ptr returns the GPU address of the first element, or 0 if v is not present.
func (v View) Ptr() cuda.Ptr {
	if v.block == nil {
		return 0
	}
	return v.block.ptr + cuda.Ptr(v.Offset*v.Type.Size())
}

// Slice returns the CPU memory from the first element of v to its last, or nil
// if v is not present.
func Slice[T num.Elem](v View) []T { return as[T](v.bytes()) }

// Bytes is [Slice] for code that only moves the elements.
func Bytes(v View) []byte { return v.bytes() }

func (v *View) bytes() []byte {
	if v.block == nil {
		return nil
	}
	lo, hi := v.extent()
	return v.block.host[v.Offset*v.Type.Size():][:hi-lo]
}

func as[To, From any](s []From) []To {
	var from From
	var to To
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(from)/unsafe.Sizeof(to))
}

// Aligned tells whether each run along the last axis is contiguous and starts
// on a multiple of the given bytes, as wide loads need.
func (v View) Aligned(bytes int) bool {
	unit := bytes / v.Type.Size()
	for axis := range v.Rank - 1 {
		if v.Shape[axis] > 1 && v.Stride[axis]%unit != 0 {
			return false
		}
	}
	return v.Offset%unit == 0 && (v.Size(-1) <= 1 || v.Step(-1) == 1)
}

// Batch tells a kernel where the items of its operands start. Strides is an
// array of one [MaxRank]int64 for each operand.
type Batch[Strides any] struct {
	rank   int64
	shape  [layout.MaxRank]int64
	stride Strides
}

// NewBatch makes a Batch of layouts that have the shape of the first. One of
// rank 0, such as that of an absent operand, stays in place.
func NewBatch[Strides any](layouts ...layout.Layout) Batch[Strides] {
	for i, l := range layouts {
		layouts[i], _ = l.Broadcast(layouts[0].Dims()...)
	}
	layout.CoalesceAll(layouts)
	b := Batch[Strides]{rank: int64(layouts[0].Rank)}
	strides := as[[layout.MaxRank]int64](unsafe.Slice(&b.stride, 1))
	for axis := range layouts[0].Rank {
		b.shape[axis] = int64(layouts[0].Shape[axis])
		for i := range layouts {
			strides[i][axis] = int64(layouts[i].Stride[axis])
		}
	}
	return b
}
