package blas

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cublas"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

// cuBLAS gets a product of this many multiply-adds, in all and in each item.
// Less takes about as long as a launch, or wastes most of cuBLAS's tiles.
const (
	cublasWork     = 1 << 25
	cublasItemWork = 1 << 18
)

// forCuBLAS returns p in the terms of cuBLAS, if that is to compute it.
func forCuBLAS(call *core.Call, p product) (cublas.Product, bool) {
	config := call.Config()
	m, n, k := p.sizes()
	work := float64(m) * float64(n) * float64(k)
	// cuBLAS may round a product to half precision before it adds beta·c.
	roundsTwice := isHalf(p.c.Type) && p.beta != 0
	if config.NoCuBLAS || roundsTwice || work < cublasItemWork || work*float64(p.items()) < cublasWork ||
		p.c.Type == num.BFloat16 && config.GPU.Major < 8 {
		return cublas.Product{}, false
	}
	plain, ok := columnMajor(p)
	if !ok || beatsCuBLAS(call, p, work*float64(p.items())) {
		return plain, false
	}
	plain.TF32 = config.TF32
	library, err := cublas.Load()
	return plain, err == nil && library.Suits(config.GPU.Properties)
}

// beatsCuBLAS tells whether our kernels are the faster. On Hopper they are for half precision whose rows
// start between packs. They are for large products in float32 too: on the tensor cores, and with short sums.
func beatsCuBLAS(call *core.Call, p product, work float64) bool {
	const leastWork = 1 << 27
	if isHalf(p.c.Type) {
		aligned := lines(p.a).Aligned(packBytes) && lines(p.b).Aligned(packBytes) && p.c.Aligned(packBytes)
		return !aligned && hasPipeline(call)
	}
	if p.c.Type != num.Float32 || call.Config().TF32 || work < leastWork || !hasPipeline(call) {
		return false
	}
	_, onTensorCores := batchPipeline(p.upright()).choose(call)
	return onTensorCores || p.items() == 1 && p.a.Size(-1) < leastFloat32Terms
}

// columnMajor states p, whose c is row-major, as the column-major cᵀ = bᵀ·aᵀ, if
// cuBLAS can address it.
func columnMajor(p product) (cublas.Product, bool) {
	const mostItems = 65535 // the most that every kernel of cuBLAS has room for in its grid
	m, n, k := p.sizes()
	batch := []layout.Layout{p.c.Leading(2), p.a.Leading(2), p.b.Leading(2)}
	layout.CoalesceAll(batch)
	c, cOK := plainMatrix(p.c, batch[0])
	a, aOK := plainMatrix(p.a, batch[1])
	b, bOK := plainMatrix(p.b, batch[2])
	plain := cublas.Product{Type: p.c.Type, M: n, N: m, K: k, Items: p.items(), C: c, A: b, B: a, Alpha: p.alpha, Beta: p.beta}
	return plain, cOK && aOK && bOK && !c.Transposed && batch[0].Rank == 1 && plain.Items <= mostItems
}

// plainMatrix describes vᵀ, if v is aligned and its lines are contiguous, apart,
// and within the reach of an int32.
func plainMatrix(v core.View, batch layout.Layout) (cublas.Matrix, bool) {
	matrix := cublas.Matrix{Ptr: v.Ptr(), Stride: batch.Stride[0]}
	item := v.Item(2, 0)
	if item.Size(-1) > 1 && item.Step(-1) != 1 {
		item, matrix.Transposed = item.Swap(-1, -2), true
	}
	lines, length := item.Size(-2), item.Size(-1)
	matrix.Leading = length
	if lines > 1 {
		matrix.Leading = item.Step(-2)
	}
	contiguous := length == 1 || item.Step(-1) == 1
	return matrix, contiguous && matrix.Leading >= length && item.Span() <= math.MaxInt32 && matrix.Ptr%packBytes == 0
}

type cublasKey struct{}

func gemmCuBLAS(call *core.Call, p cublas.Product) {
	h := core.Resource(call, cublasKey{}, func() (*cublas.Handle, error) { return cublas.New(call.GPU()) })
	call.Queue(func(s cuda.Stream) error { return h.Gemm(s, p) })
}
