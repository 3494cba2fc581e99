package kernel

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
)

func onCUDA(c *core.Call, code *core.Code, name string, shape launchShape, args []argument) error {
	k, err := code.Kernel(name)
	switch {
	case err != nil:
		return err
	case len(args) != len(k.Params):
		return errs.Argument("%d arguments are given, and the kernel takes %d", len(args), len(k.Params))
	case shape.threads() > k.Threads:
		return errs.Argument("Block has %d threads, and the kernel's registers and launch bounds allow %d", shape.threads(), k.Threads)
	case shape.shared > k.Shared:
		return errs.Argument("Shared is %d bytes, and on %s the kernel can have %d", shape.shared, c.GPU().Name, k.Shared)
	}
	params := make([]unsafe.Pointer, len(args))
	for i := range args {
		var size int
		if params[i], size = args[i].forKernel(); size != k.Params[i] {
			return errs.Argument("%s has %d bytes, and the kernel takes %d", args[i].name, size, k.Params[i])
		}
	}
	if !shape.empty() {
		c.Queue(func(s cuda.Stream) error { return k.Launch(s, shape.grid, shape.block, shape.shared, params) })
	}
	return nil
}

// forKernel returns a copy of a as the kernel takes it.
func (a *argument) forKernel() (param unsafe.Pointer, bytes int) {
	if a.value.IsValid() {
		p := reflect.New(a.value.Type())
		p.Elem().Set(a.value)
		return p.UnsafePointer(), int(a.value.Type().Size())
	}
	v := &a.tensor
	words := []int{int(v.Ptr())}
	if a.form == view {
		words = slices.Concat(words, v.Shape[:v.Rank], v.Stride[:v.Rank])
	}
	return unsafe.Pointer(&words[0]), 8 * len(words)
}
