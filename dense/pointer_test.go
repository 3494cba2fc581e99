package dense_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

var onGPU = handle.Options{Device: handle.CUDA}

// over returns a tensor of the memory that starts so many bytes into x.
func over[T dense.Elem](c *gputest.Case, x *dense.Tensor[float32], skip uintptr, shape ...int) *dense.Tensor[T] {
	c.Helper()
	address, err := x.Pointer(c.H)
	c.Must(err)
	t, err := dense.FromPointer[T](c.H, address+skip, shape...)
	return owned(c, t, err)
}

func TestAPointerIsBorrowedAtAnyAlignment(t *testing.T) {
	gputest.RunWith(t, onGPU, func(c *gputest.Case) {
		for skip := range 5 {
			x := gputest.Output[float32](c, gputest.Contiguous, count(100), 100)
			want, before := gputest.Values(c, x), c.H.Memory()
			w := over[float32](c, x, uintptr(4*skip), 8, 8)
			c.Must(errors.Join(dense.Scale(c.H, w, 2, w), w.Close()))
			if after := c.H.Memory(); after != before {
				c.Errorf("the pool went from %+v to %+v", before, after)
			}
			wantError(c, dense.Fill(c.H, w, 0), handle.ErrClosed, "dense.Fill")
			for i := range 64 {
				want[skip+i] *= 2
			}
			gputest.Equal(c, x, want)
		}
	})
}

func TestOverlapIsSeenThroughPointers(t *testing.T) {
	gputest.RunWith(t, onGPU, func(c *gputest.Case) {
		x := gputest.Output[float32](c, gputest.Contiguous, count(200), 200)
		first, second := over[float32](c, x, 0, 80), over[float32](c, x, 4*79, 80)
		wantError(c, dense.Copy(c.H, first, second), handle.ErrArgument, "overlaps")
		wantError(c, dense.Copy(c.H, x.Slice(0, 0, 80), second), handle.ErrArgument, "overlaps")
		wantError(c, dense.Convert(c.H, over[half.Float16](c, x, 4*80-2, 80), first), handle.ErrArgument, "overlaps")
		wantError(c, dense.Convert(c.H, over[int32](c, x, 0, 80), first), handle.ErrArgument, "overlaps")

		c.Must(dense.Convert(c.H, over[half.Float16](c, x, 4*80, 80), first))
		c.Must(dense.Copy(c.H, first.Step(0, 2), second.Step(0, 2)))
		c.Must(dense.Scale(c.H, first, 2, x.Slice(0, 0, 80)))
	})
}

func TestBadPointersAreRefused(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x, err := dense.Zeros[float32](c.H, 8)
		address, err := owned(c, x, err).Pointer(c.H)
		refuse := func(kind error, text string, address uintptr, n int) {
			c.Helper()
			_, err := dense.FromPointer[float64](c.H, address, n)
			wantError(c, err, kind, text)
		}
		if c.H.Backend() == handle.CPU {
			wantError(c, err, handle.ErrArgument, "Tensor.Pointer: the handle is on the CPU")
			refuse(handle.ErrArgument, "dense.FromPointer: the handle is on the CPU", 256, 1)
			return
		}
		c.Must(err)
		refuse(handle.ErrArgument, "misaligned for elements of 8 bytes", address+4, 1)
		refuse(handle.ErrArgument, "needs 8 bytes, and 0 are allocated", 0, 1)
		refuse(handle.ErrArgument, "are allocated", address, 1<<40)
		refuse(handle.ErrShape, "negative", address, -1)
		empty, err := dense.FromPointer[float64](c.H, 0, 0)
		c.Must(dense.Fill(c.H, owned(c, empty, err), 1))

		c.Must(x.Close())
		_, err = x.Pointer(c.H)
		wantError(c, err, handle.ErrClosed, "Tensor.Pointer")
		_, err = x.Pointer(nil)
		wantError(c, err, handle.ErrArgument, "the handle is nil")
	})
}

func TestStrides(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x, err := dense.Zeros[float32](c.H, 3, 8)
		if got := owned(c, x, err).Step(1, 2).T().Strides(); !slices.Equal(got, []int{2, 8}) {
			c.Errorf("got %v", got)
		}
		if got := x.Index(5, 0).Strides(); got != nil {
			c.Errorf("a bad view has the strides %v", got)
		}
	})
}
