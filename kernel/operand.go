package kernel

import (
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
)

// Operand is a tensor as an argument. The kernel gets the address of its first element, which
// may be aligned to no more than an element. The tensor must be contiguous, unless
// [Operand.View] or [Operand.Strided] is used.
type Operand struct {
	array core.Array
	passing
}

// passing is all of an operand but its array, which recorded work must not keep from the collector.
type passing struct {
	access access
	form   form
	// elements gives what a twin takes. It is all that depends on the element type.
	elements func(v core.View, as form) any
}

// access is what a kernel does to a tensor.
type access int

const (
	reads access = iota
	overwrites
	updates
)

// form is how a kernel gets a tensor.
type form int

const (
	contiguous form = iota
	strided
	view
)

// In passes a tensor that the kernel only reads.
func In[T dense.Elem](t *dense.Tensor[T]) Operand { return operand(t, reads) }

// Out passes a tensor of which the kernel sets every element, whatever it held.
func Out[T dense.Elem](t *dense.Tensor[T]) Operand { return operand(t, overwrites) }

// InOut passes a tensor that the kernel reads and writes, or writes only in part. For work in
// place, the very same view may be an [In] too.
func InOut[T dense.Elem](t *dense.Tensor[T]) Operand { return operand(t, updates) }

func operand[T dense.Elem](t *dense.Tensor[T], a access) Operand {
	return Operand{core.Unwrap(t), passing{access: a, elements: func(v core.View, as form) any {
		data := slices.Clip(core.Slice[T](v))
		if as == view {
			return View[T]{data, v.Shape[:v.Rank], v.Stride[:v.Rank]}
		}
		return data
	}}}
}

// View passes the tensor with its shape and strides, so it may have any layout. The twin takes
// a [View], and the kernel this struct, which is laid out as PyTorch's PackedTensorAccessor64:
//
//	template <class T, int Rank> struct View { T* data; long long shape[Rank], stride[Rank]; };
func (o Operand) View() Operand {
	o.form = view
	return o
}

// Strided passes the address alone, of a tensor with any layout. It is for a kernel that is told
// the strides in other arguments, such as a leading dimension. The twin's slice runs from the
// first element to the last, with the gaps.
func (o Operand) Strided() Operand {
	o.form = strided
	return o
}

// View is what a twin takes for [Operand.View]. Element i, j of a matrix is
// Data[i*Stride[0]+j*Stride[1]].
type View[T dense.Elem] struct {
	Data          []T
	Shape, Stride []int
}
