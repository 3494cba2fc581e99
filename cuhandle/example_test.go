//go:build gpu && cu

package cuhandle_test

import (
	"cmp"
	"fmt"
	"log"
	"math"
	"runtime"

	"gorgonia.org/cu"

	"github.com/edgewise-go/edgewise/cuhandle"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
)

func Example() {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	context, err := cu.Device(0).MakeContext(cu.SchedAuto)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = context.Destroy() }()
	h, err := cuhandle.New(context, cu.NoStream, handle.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()

	x, noTensor := dense.Zeros[float32](h, 4)
	middle, noAddress := x.Slice(0, 1, 3).Pointer(h)
	if err := cmp.Or(noTensor, noAddress); err != nil {
		log.Fatal(err)
	}
	err = h.Queue(func(stream uintptr) error {
		return cu.MemsetD32Async(cu.DevicePtr(middle), uint(math.Float32bits(7)), 2, cuhandle.Stream(stream))
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.ToSlice(h))
	// Output: [0 7 7 0] <nil>
}
