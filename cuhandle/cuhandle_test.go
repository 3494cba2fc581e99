//go:build gpu && cu

package cuhandle_test

import (
	"errors"
	"runtime"
	"slices"
	"testing"

	"gorgonia.org/cu"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/cuhandle"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
)

func must(t *testing.T, all ...error) {
	t.Helper()
	if err := errors.Join(all...); err != nil {
		t.Fatal(err)
	}
}

// inContext runs body with a new context current, and then destroys that.
func inContext(t *testing.T, body func(cu.CUContext, cu.Stream)) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	context, err := cu.Device(0).MakeContext(cu.SchedAuto)
	must(t, err)
	stream, err := cu.MakeStream(cu.NonBlocking)
	must(t, err)
	body(context, stream)
	current, err := cu.CurrentContext()
	if must(t, err); current != context {
		t.Errorf("the thread is left with the context %v, and had %v", current, context)
	}
	must(t, stream.Synchronize(), stream.Destroy(), context.Destroy())
}

// A new context may get the address of the last, without its kernels and its cuBLAS.
func TestOneContextAfterAnother(t *testing.T) {
	n := 512
	if testing.Short() {
		n = 16
	}
	for range 3 {
		inContext(t, func(context cu.CUContext, stream cu.Stream) {
			h, err := cuhandle.New(context, stream, handle.Options{})
			must(t, err)
			a, noA := dense.Zeros[float32](h, n, n)
			c, noC := dense.Zeros[float32](h, n, n)
			done := make(chan error) // Another goroutine has another thread, without the context.
			go func() { done <- errors.Join(dense.Fill(h, a, 2), blas.Gemm(h, c, 1, a, a, 0)) }()
			must(t, noA, noC, <-done)
			got, err := c.ToSlice(h)
			if must(t, err, h.Close()); !slices.Equal(got, slices.Repeat([]float32{float32(4 * n)}, n*n)) {
				t.Errorf("got %v…, want all %d", got[:4], 4*n)
			}
		})
	}
}

func TestThePrimaryContextIsShared(t *testing.T) {
	context, err := cu.Device(0).RetainPrimaryCtx()
	must(t, err)
	theirs, noTheirs := cuhandle.New(context, cu.NoStream, handle.Options{})
	ours, noOurs := handle.New(handle.Options{Device: handle.CUDA})
	x, err := dense.FromSlice(theirs, []int32{7}, 1)
	must(t, noTheirs, noOurs, err, theirs.Sync())
	if got, err := x.At(ours, 0); got != 7 {
		t.Errorf("got %d, %v", got, err)
	}
	must(t, ours.Close(), theirs.Close(), cu.Device(0).ReleasePrimaryCtx())
}

func TestContextsDoNotMix(t *testing.T) {
	primary, err := handle.New(handle.Options{Device: handle.CUDA})
	must(t, err)
	defer primary.Close()
	inContext(t, func(context cu.CUContext, stream cu.Stream) {
		h, err := cuhandle.New(context, stream, handle.Options{})
		must(t, err)
		defer h.Close()
		x, err := dense.Zeros[float32](h, 1)
		must(t, err)
		_, zero := cuhandle.New(cu.CUContext{}, stream, handle.Options{})
		var foreign error
		must(t, h.Queue(func(stream uintptr) error {
			_, foreign = handle.New(handle.Options{Stream: stream})
			return nil
		}))
		for name, err := range map[string]error{"a tensor": dense.Fill(primary, x, 1), "a stream": foreign, "no context": zero} {
			if !errors.Is(err, handle.ErrArgument) {
				t.Errorf("%s gives %v", name, err)
			}
		}
	})
}
