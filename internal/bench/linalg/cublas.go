package linalg

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cublas"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
)

type cublasKey struct{}

// cublasPeer returns a function of cuBLAS as the one algorithm of a peer, or none
// where there is no cuBLAS. The arguments are those after cuBLAS's handle, and
// what they point to must stay in place.
func cublasPeer(c *measure.Case, function string, args ...uintptr) []measure.Work {
	if !c.GPU() {
		c.Notef("cuBLAS needs a GPU: its cases are timed alone and not checked")
		return nil
	}
	library, err := cublas.Load()
	if err != nil {
		c.Notef("Edgewise is timed alone and not checked: %v", err)
		return nil
	}
	c.Notef("a peer is cuBLAS %s", library.Version)
	f, err := cublas.Find(function)
	c.Check(err)
	return []measure.Work{{Name: function, Run: func() error {
		return core.Do((*core.Stream)(c.H), "bench", func(call *core.Call) error {
			h := core.Resource(call, cublasKey{}, func() (*cublas.Handle, error) { return cublas.New(call.GPU()) })
			call.Queue(func(s cuda.Stream) error { return h.Call(s, f, args) })
			return nil
		})
	}}}
}

// address returns where t starts on the GPU.
func address[T dense.Elem](c *measure.Case, t *dense.Tensor[T]) (at uintptr) {
	c.Check(core.Do((*core.Stream)(c.H), "bench", func(call *core.Call) error {
		at = uintptr(core.In(call, "an operand", t).Ptr())
		return nil
	}))
	return at
}
