package dense

import (
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
)

// FromPointer makes a row-major tensor of the caller's memory on h's GPU, without
// a copy; [Tensor.Strided] gives it any other layout. The address must be a
// multiple of the element's size, and products are fastest on a multiple of 16.
// The caller closes the tensor, which frees nothing: package [handle] has the
// rules of lifetime.
func FromPointer[T Elem](h *handle.Handle, address uintptr, shape ...int) (*Tensor[T], error) {
	var a core.Array
	err := core.Do((*core.Stream)(h), "dense.FromPointer", func(c *core.Call) (err error) {
		a, err = c.Adopt(cuda.Ptr(address), num.TypeOf[T](), shape...)
		return err
	})
	if err != nil {
		return nil, err
	}
	return wrap[T](a), nil
}

// Pointer returns the GPU address of t's first element, for a kernel that
// [handle.Handle.Queue] runs on h. [Tensor.Strides] places the others.
func (t *Tensor[T]) Pointer(h *handle.Handle) (uintptr, error) {
	ptr, err := (*core.Stream)(h).Address("the tensor", core.Unwrap(t))
	return uintptr(ptr), errs.In("Tensor.Pointer", err)
}
