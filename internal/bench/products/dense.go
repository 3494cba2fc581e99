package products

import (
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cublas"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
)

// mostElements bounds the dense matrices of the part fuller.
const mostElements = 1 << 28

// denseSpMM returns cuBLAS as a peer that multiplies by a with its zeros, where that can run.
func denseSpMM[T dense.Float](c *measure.Case, y *dense.Tensor[T], a *csr.Matrix[T], x *dense.Tensor[T]) []peer {
	full := denseRoom(c, a)
	if full == nil {
		return nil
	}
	c.Check(csr.ToDense(c.H, full, a))
	return []peer{densePeer(c, y, full, x)}
}

// denseSDDMM returns cuBLAS as a peer that computes all of a·b, where that can run.
// Picking the entries is not timed.
func denseSDDMM[T dense.Float](c *measure.Case, s *csr.Matrix[T], a, b *dense.Tensor[T]) []peer {
	full := denseRoom(c, s)
	if full == nil {
		return nil
	}
	p := densePeer(c, full, a, b)
	p.fetch = func() error { return csr.Sample(c.H, s, full) }
	return []peer{p}
}

// denseRoom returns a tensor of m's shape, or nil if that is too large, or there is no cuBLAS.
func denseRoom[T dense.Float](c *measure.Case, m *csr.Matrix[T]) *dense.Tensor[T] {
	rows, cols := m.Dims()
	if !c.GPU() || int64(rows)*int64(cols) > mostElements {
		return nil
	}
	library, err := cublas.Load()
	if err != nil {
		c.Notef("the dense product is left out: %v", err)
		return nil
	}
	c.Notef("a peer is cuBLAS %s", library.Version)
	return measure.Zeros[T](c, rows, cols)
}

type cublasKey struct{}

// densePeer computes d = a·b, as dᵀ = bᵀ·aᵀ. Each is contiguous, or b is the transpose of that.
func densePeer[T dense.Float](c *measure.Case, d, a, b *dense.Tensor[T]) peer {
	matrix := func(v core.View) cublas.Matrix {
		return cublas.Matrix{Ptr: v.Ptr(), Transposed: v.Step(1) != 1, Leading: max(v.Step(0), v.Step(1))}
	}
	return peer{name: result.CuBLAS, algorithms: []measure.Work{{Name: "dense", Run: func() error {
		return core.Do((*core.Stream)(c.H), "bench", func(call *core.Call) error {
			d, a, b := core.In(call, "d", d), core.In(call, "a", a), core.In(call, "b", b)
			library := core.Resource(call, cublasKey{}, func() (*cublas.Handle, error) { return cublas.New(call.GPU()) })
			p := cublas.Product{Type: d.Type, M: d.Size(1), N: d.Size(0), K: a.Size(1), Items: 1, C: matrix(d), A: matrix(b), B: matrix(a), Alpha: 1}
			call.Queue(func(s cuda.Stream) error { return library.Gemm(s, p) })
			return nil
		})
	}}}}
}
