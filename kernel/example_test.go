package kernel_test

import (
	_ "embed"
	"fmt"
	"log"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/kernel"
)

//go:generate nvcc -ptx -arch=compute_75 -o testdata/kernels.ptx testdata/kernels.cu
//go:generate sed -i "s/^.version .*/.version 8.4/" testdata/kernels.ptx

//go:embed testdata/kernels.ptx
var ptx []byte

// The PTX is that of
//
//	extern "C" __global__ void axpb(float* y, float a, const float* x, const float* b, int n) {
//	  const int i = blockIdx.x * blockDim.x + threadIdx.x;
//	  if (i < n) y[i] = a * x[i] + (b ? b[i] : 0);
//	}
func Example() {
	module := kernel.NewModule(ptx)
	defer module.Close()
	axpb := module.Kernel("axpb", axpbOnCPU)

	h := must(handle.New(handle.Options{}))
	defer h.Close()
	x, y := must(dense.FromSlice(h, []float32{1, 2, 3}, 3)), must(dense.Zeros[float32](h, 3))

	config := kernel.Config{Grid: []int{(y.Len() + 255) / 256}, Block: []int{256}}
	if err := axpb.Launch(h, config, kernel.Out(y), float32(10), kernel.In(x), nil, int32(y.Len())); err != nil {
		log.Fatal(err)
	}
	fmt.Println(must(y.ToSlice(h)))
	// Output: [10 20 30]
}

func axpbOnCPU(y []float32, a float32, x, b []float32, n int32) {
	for i := range n {
		if y[i] = a * x[i]; b != nil {
			y[i] += b[i]
		}
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
