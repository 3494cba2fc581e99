package linalg

import (
	"runtime"
	"unsafe"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cublas"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
)

// hasCuBLAS tells whether cuBLAS can be the peer, and the user why not.
func hasCuBLAS(c *measure.Case) bool { return len(cublasPeer(c, "cublasGemmEx")) > 0 }

// gemmPeer returns dst = a·b by cuBLAS, if there is that.
func gemmPeer[T dense.Float](c *measure.Case, dst, a, b *dense.Tensor[T]) []measure.Work {
	if !hasCuBLAS(c) {
		return nil
	}
	products := columnMajor(c, []blas.Problem[T]{{D: dst, A: a, B: b}})
	return []measure.Work{{Name: "cublasGemmEx", Run: func() error { return gemmLoop(c.H, products) }}}
}

// columnMajor states each D = A·B as Dᵀ = Bᵀ·Aᵀ. D is contiguous, and the others
// are that or its transpose.
func columnMajor[T dense.Float](c *measure.Case, problems []blas.Problem[T]) (products []cublas.Product) {
	matrix := func(v core.View) cublas.Matrix {
		return cublas.Matrix{Ptr: v.Ptr(), Transposed: v.Step(1) != 1, Leading: max(v.Step(0), v.Step(1))}
	}
	c.Check(core.Do((*core.Stream)(c.H), "bench", func(call *core.Call) error {
		for _, p := range problems {
			d, a, b := core.In(call, "D", p.D), core.In(call, "A", p.A), core.In(call, "B", p.B)
			products = append(products, cublas.Product{
				Type: d.Type, M: d.Size(1), N: d.Size(0), K: a.Size(1), Items: 1, C: matrix(d), A: matrix(b), B: matrix(a), Alpha: 1,
			})
		}
		return nil
	}))
	return products
}

// gemmLoop queues one cublasGemmEx for each product.
func gemmLoop(h *handle.Handle, products []cublas.Product) error {
	return core.Do((*core.Stream)(h), "bench", func(call *core.Call) error {
		library := core.Resource(call, cublasKey{}, func() (*cublas.Handle, error) { return cublas.New(call.GPU()) })
		for _, p := range products {
			call.Queue(func(s cuda.Stream) error { return library.Gemm(s, p) })
		}
		return nil
	})
}

// groupedBatched returns cuBLAS's one call for a list of float32 products, if it
// is new enough to have that.
func groupedBatched(c *measure.Case, products []cublas.Product) []measure.Work {
	const function = "cublasSgemmGroupedBatched"
	if _, err := cublas.Find(function); err != nil {
		c.Notef("left out: %v", err)
		return nil
	}
	type product = cublas.Product
	pinner := new(runtime.Pinner)
	c.Defer(func() error { pinner.Unpin(); return nil })
	ints := func(of func(product) int) uintptr {
		return hostArray(pinner, products, func(p product) int32 { return int32(of(p)) })
	}
	pointers := func(of func(product) cublas.Matrix) uintptr {
		var words []int32
		for _, p := range products {
			words = append(words, int32(of(p).Ptr), int32(uint64(of(p).Ptr)>>32))
		}
		t, err := dense.FromSlice(c.H, words, len(words))
		c.Check(err)
		c.Defer(t.Close)
		return address(c, t)
	}
	operation := map[bool]int{false: asStored, true: asTransposed}
	return cublasPeer(c, function,
		ints(func(p product) int { return operation[p.A.Transposed] }), ints(func(p product) int { return operation[p.B.Transposed] }),
		ints(func(p product) int { return p.M }), ints(func(p product) int { return p.N }), ints(func(p product) int { return p.K }),
		hostArray(pinner, products, func(p product) float32 { return float32(p.Alpha) }),
		pointers(func(p product) cublas.Matrix { return p.A }), ints(func(p product) int { return p.A.Leading }),
		pointers(func(p product) cublas.Matrix { return p.B }), ints(func(p product) int { return p.B.Leading }),
		hostArray(pinner, products, func(p product) float32 { return float32(p.Beta) }),
		pointers(func(p product) cublas.Matrix { return p.C }), ints(func(p product) int { return p.C.Leading }),
		uintptr(len(products)), ints(func(p product) int { return p.Items }))
}

// hostArray returns the address of a pinned array with a value for each product.
func hostArray[V any](pinner *runtime.Pinner, products []cublas.Product, of func(cublas.Product) V) uintptr {
	values := make([]V, len(products))
	for i, p := range products {
		values[i] = of(p)
	}
	pinner.Pin(&values[0])
	return uintptr(unsafe.Pointer(&values[0]))
}
