package dense

import (
	"slices"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// Float is a type that real values are stored in.
type Float interface {
	float32 | float64 | half.Float16 | half.BFloat16
}

// Elem is a type that a tensor can hold: a Float, or int32 for indices and labels.
type Elem interface{ Float | int32 }

// Tensor is a strided array of up to 8 axes on a device.
type Tensor[T Elem] core.Tensor[T]

func wrap[T Elem](a core.Array) *Tensor[T] { return (*Tensor[T])(core.Wrap[T](a)) }

// create makes a row-major tensor and has fill queue its first contents.
func create[T Elem](h *handle.Handle, name string, shape []int, fill func(c *core.Call, dst core.View)) (*Tensor[T], error) {
	var a core.Array
	err := core.Do((*core.Stream)(h), name, func(c *core.Call) error {
		var v core.View
		if a, v = c.Alloc(num.TypeOf[T](), shape...); c.Err() == nil {
			fill(c, v)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return wrap[T](a), nil
}

// Zeros makes a row-major tensor of zeros. Without a shape it is a scalar. The
// caller closes it.
func Zeros[T Elem](h *handle.Handle, shape ...int) (*Tensor[T], error) {
	return create[T](h, "dense.Zeros", shape, (*core.Call).Clear)
}

// FromSlice makes a row-major tensor of a copy of data. Without a shape it is a
// scalar. The caller closes it.
func FromSlice[T Elem](h *handle.Handle, data []T, shape ...int) (*Tensor[T], error) {
	const name = "dense.FromSlice"
	if layout.CheckShape(shape) == nil { // Or else create says what is wrong with it.
		if err := checkLength(data, layout.RowMajor(shape...)); err != nil {
			return nil, errs.In(name, err)
		}
	}
	return create[T](h, name, shape, func(c *core.Call, dst core.View) { core.Upload(c, dst, data) })
}

func checkLength[T any](data []T, l layout.Layout) error {
	if len(data) != l.Len() {
		return errs.Shape("data has %d elements, and %v has %d", len(data), l, l.Len())
	}
	return nil
}

// SetSlice overwrites t with data, in row-major order.
func (t *Tensor[T]) SetSlice(h *handle.Handle, data []T) error {
	return t.upload(h, "Tensor.SetSlice", data)
}

// Set overwrites the element of t with the given index on each axis.
func (t *Tensor[T]) Set(h *handle.Handle, v T, index ...int) error {
	return t.element(index).upload(h, "Tensor.Set", []T{v})
}

// At waits for the queued work and returns the element of t with the given index
// on each axis. To read many, [Tensor.ToSlice] of a view is far faster.
func (t *Tensor[T]) At(h *handle.Handle, index ...int) (v T, err error) {
	data, err := t.element(index).download(h, "Tensor.At")
	if err != nil {
		return v, err
	}
	return data[0], nil
}

// element returns a view of one element of t.
func (t *Tensor[T]) element(index []int) *Tensor[T] {
	a := core.Unwrap(t)
	l, ok := a.Layout, len(index) == a.Rank
	for _, i := range index {
		if ok = ok && i >= 0 && i < l.Shape[0]; ok {
			l = l.Narrow(0, i, i+1).Drop(0)
		}
	}
	if !ok && a.Err == nil {
		a.Err = errs.Shape("%v has no element %v", a.Layout, index)
	}
	return wrap[T](a.Borrow(l))
}

func (t *Tensor[T]) upload(h *handle.Handle, name string, data []T) error {
	return core.Do((*core.Stream)(h), name, func(c *core.Call) error {
		dst := core.In(c, "the tensor", t)
		c.Distinct(dst)
		c.Fail(checkLength(data, dst.Layout))
		staging := pointwise.NewStaging(c)
		core.Upload(c, staging.Out(dst, dst.Type), data)
		staging.Finish()
		return nil
	})
}

// ToSlice waits for the queued work and returns t's elements in row-major order.
func (t *Tensor[T]) ToSlice(h *handle.Handle) ([]T, error) { return t.download(h, "Tensor.ToSlice") }

func (t *Tensor[T]) download(h *handle.Handle, name string) ([]T, error) {
	var data []T
	err := core.Do((*core.Stream)(h), name, func(c *core.Call) error {
		c.Immediate("a download")
		src := pointwise.Packed(c, core.In(c, "the tensor", t))
		c.Wait()
		if c.Err() == nil {
			data = make([]T, src.Len())
			core.Download(c, data, src)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return data, nil
}

// Shape returns the length of each axis. It is nil where [Tensor.Err] is not.
func (t *Tensor[T]) Shape() []int {
	a := core.ArrayOf(t)
	if a.Err != nil {
		return nil
	}
	return slices.Clone(a.Shape[:a.Rank])
}

// Size returns the length of an axis, which counts from the end if negative. It is 0
// if there is no such axis, or [Tensor.Err] is not nil.
func (t *Tensor[T]) Size(axis int) int {
	a := core.ArrayOf(t)
	if a.Err != nil || axis < -a.Rank || axis >= a.Rank {
		return 0
	}
	return a.Size(axis)
}

// Strides returns the step along each axis, in elements. It is nil where
// [Tensor.Err] is not.
func (t *Tensor[T]) Strides() []int {
	a := core.Unwrap(t)
	if a.Err != nil {
		return nil
	}
	return a.Stride[:a.Rank]
}

// Len returns the number of elements. It is 0 where [Tensor.Err] is not nil.
func (t *Tensor[T]) Len() int {
	a := core.Unwrap(t)
	if a.Err != nil {
		return 0
	}
	return a.Len()
}

// Err returns why t is not a valid view, or nil. Any call given t returns it too.
func (t *Tensor[T]) Err() error { return core.ArrayOf(t).Err }

// Close gives t's memory back to the pool, after which its views are errors
// too. On a view it does nothing. It is safe twice, and on nil.
func (t *Tensor[T]) Close() error {
	core.Unwrap(t).Close()
	return nil
}
