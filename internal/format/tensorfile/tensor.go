// Package tensorfile keeps named tensors in safetensors files.
package tensorfile

import (
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Tensor is a row-major array in Go memory. Without a shape it is a scalar.
type Tensor struct {
	Type  num.Type
	Shape []int
	data  []byte // aligned for Type; like the format, every supported processor is little-endian
}

// New makes a tensor that shares values, which must fill the shape.
func New[T num.Elem](values []T, shape ...int) Tensor {
	return Tensor{num.TypeOf[T](), append([]int{}, shape...), as[byte](values)}
}

// FromBytes makes a tensor that shares data, which is aligned for t and fills the shape.
func FromBytes(t num.Type, data []byte, shape []int) Tensor { return Tensor{t, shape, data} }

// Zeros makes a tensor whose elements are 0.
func Zeros(t num.Type, shape []int) Tensor {
	return Tensor{t, shape, alignedBytes(layout.RowMajor(shape...).Len() * t.Size())}
}

// Values returns the elements of t, rounded to T. If T is t's type they are shared.
func Values[T num.Elem](t Tensor) []T {
	if t.Type == num.TypeOf[T]() {
		return as[T](t.data)
	}
	values := make([]T, len(t.data)/t.Type.Size())
	for first, block := range t.blocks {
		num.Store(values[first:], 1, block)
	}
	return values
}

// blocks yields the exact elements of t a few at a time, with the index of the first.
func (t Tensor) blocks(yield func(first int, block []float64) bool) {
	size := t.Type.Size()
	n := len(t.data) / size
	room := make([]float64, min(n, 1024))
	for first := 0; first < n; first += len(room) {
		block := room[:min(len(room), n-first)]
		if elements[t.Type].widen(block, t.data[first*size:]); !yield(first, block) {
			return
		}
	}
}

// Bytes returns the memory of t's elements, which it shares.
func (t Tensor) Bytes() []byte { return t.data }

func as[To, From any](s []From) []To {
	var from From
	var to To
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(from)/unsafe.Sizeof(to))
}

// aligned returns data, or a copy if it does not start on a multiple of size:
// not every writer pads its header.
func aligned(data []byte, size int) []byte {
	if len(data) > 0 && uintptr(unsafe.Pointer(&data[0]))%uintptr(size) == 0 {
		return data
	}
	return append(alignedBytes(len(data))[:0], data...)
}

// alignedBytes returns n bytes that suit any element type.
func alignedBytes(n int) []byte { return as[byte](make([]uint64, n/8+1))[:n] }
