//go:build cu

// Cu uses the library inside a program that has its own context, stream, memory
// and kernel, all from gorgonia.org/cu. Nothing is copied between the two.
package main

import (
	"cmp"
	"fmt"
	"log"
	"runtime"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/cuhandle"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/spmm"
)

// squarePTX is x[threadIdx.x] *= x[threadIdx.x].
const squarePTX = `
.version 7.0
.target sm_75
.address_size 64

.visible .entry square(.param .u64 x)
{
	.reg .u32 %thread;
	.reg .u64 %first, %place;
	.reg .f32 %value;

	ld.param.u64 %first, [x];
	mov.u32 %thread, %tid.x;
	mad.wide.u32 %place, %thread, 4, %first;
	ld.f32 %value, [%place];
	mul.f32 %value, %value, %value;
	st.f32 [%place], %value;
	ret;
}
`

func main() {
	// cu's calls need their context to stay current. The library's do not.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	context := must(must(cu.GetDevice(0)).MakeContext(cu.SchedAuto))
	defer func() { check(context.Destroy()) }() // with the stream, the memory and the kernel
	stream := must(cu.MakeStream(cu.NonBlocking))
	square := must(must(cu.LoadData(squarePTX)).Function("square"))

	// The edges 0→1, 0→2 and 1→2, with a row for each target.
	rowPtr, colIdx := upload([]int32{0, 0, 1, 3}), upload([]int32{0, 0, 1})
	weights, features := upload([]float32{1, 2, 3}), upload([]float32{1, 10, 100})
	check(cu.Synchronize()) // The stream does not wait for those copies.

	h := must(cuhandle.New(context, stream, handle.Options{}))
	defer h.Close() // with all that is made on it
	pattern := must(csr.FromArrays(h, 3, 3,
		must(dense.FromPointer[int32](h, uintptr(rowPtr), 4)),
		must(dense.FromPointer[int32](h, uintptr(colIdx), 3))))
	a := must(csr.New(pattern, must(dense.FromPointer[float32](h, uintptr(weights), 3))))
	x := must(dense.FromPointer[float32](h, uintptr(features), 3, 1))
	y := must(dense.Zeros[float32](h, 3, 1))

	// x = aᵀ·(a·x)², with our kernel between the library's two.
	check(spmm.Mul(h, y, a, x))
	check(h.Queue(func(stream uintptr) error {
		address, err := y.Pointer(h)
		if err != nil {
			return err
		}
		return square.Launch(1, 1, 1, y.Len(), 1, 1, 0, cuhandle.Stream(stream), []unsafe.Pointer{unsafe.Pointer(&address)})
	}))
	check(spmm.Mul(h, x, a.T(), y))

	var result [3]float32
	check(cmp.Or(stream.Synchronize(), cu.MemcpyDtoH(unsafe.Pointer(&result), features, int64(unsafe.Sizeof(result)))))
	fmt.Println(result)
}

func upload[T int32 | float32](data []T) cu.DevicePtr {
	bytes := int64(4 * len(data))
	p := must(cu.MemAlloc(bytes))
	check(cu.MemcpyHtoD(p, unsafe.Pointer(&data[0]), bytes))
	return p
}

func must[V any](v V, err error) V {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
