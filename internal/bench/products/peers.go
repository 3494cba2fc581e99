package products

import (
	"errors"
	"fmt"
	"strings"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/bench/cpupeer"
	"github.com/edgewise-go/edgewise/internal/bench/cusparse"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// peer is a library that has prepared a product.
type peer struct {
	name       string
	algorithms []measure.Work
	// fetch is set if the result is not written to the destination, and copies it there.
	fetch func() error
}

func (p peer) deliver() error {
	if p.fetch == nil {
		return nil
	}
	return p.fetch()
}

func algorithmName(library, algorithm string) string {
	return strings.TrimSpace(library + " " + algorithm)
}

func spmmPeers[T dense.Float](c *measure.Case, as role, y *dense.Tensor[T], a *csr.Matrix[T], x *dense.Tensor[T]) []peer {
	if !c.GPU() {
		if y, ok := any(y).(*dense.Tensor[float32]); ok {
			return cpuPeers(c, as, y, any(a).(*csr.Matrix[float32]), any(x).(*dense.Tensor[float32]))
		}
		c.Notef("only float32 has a peer on the CPU: the other types are timed alone and not checked")
		return nil
	}
	name, algorithms, prepare := result.CuSPARSESpMM, cusparse.SpMMAlgorithms, cusparse.SpMM[T]
	if len(x.Shape()) == 1 {
		name, algorithms, prepare = result.CuSPARSESpMV, cusparse.SpMVAlgorithms, cusparse.SpMV[T]
	}
	return gpuPeers(c, as, name, algorithms, func(alg cusparse.Algorithm) (*cusparse.Product, error) { return prepare(c.H, alg, y, a, x) })
}

func sddmmPeers[T dense.Float](c *measure.Case, as role, s *csr.Matrix[T], q, k *dense.Tensor[T]) []peer {
	if !c.GPU() {
		c.Notef("SDDMM has no peer on the CPU: it is timed alone and not checked")
		return nil
	}
	return gpuPeers(c, as, result.CuSPARSESDDMM, cusparse.SDDMMAlgorithms, func(alg cusparse.Algorithm) (*cusparse.Product, error) {
		return cusparse.SDDMM(c.H, alg, s, q, k)
	})
}

// hasCuSPARSE tells whether that is installed, and tells the user too.
func hasCuSPARSE(c *measure.Case) bool {
	version, err := cusparse.Load()
	if err != nil {
		c.Notef("Edgewise is timed alone and not checked: %v", err)
		return false
	}
	c.Notef("the peer is cuSPARSE %s", version)
	return true
}

// gpuPeers returns cuSPARSE, if it is installed, with the algorithms that it accepts.
func gpuPeers(c *measure.Case, as role, name string, algorithms []cusparse.Algorithm, prepare func(cusparse.Algorithm) (*cusparse.Product, error)) []peer {
	if !hasCuSPARSE(c) {
		return nil
	}
	p := peer{name: name}
	for _, alg := range algorithms {
		switch product, err := prepare(alg); {
		case errors.Is(err, cusparse.ErrRefused):
			c.Notef("left out where it refuses: %v", err)
		case err != nil:
			c.Check(err)
		default:
			c.Defer(product.Close)
			p.algorithms = append(p.algorithms, measure.Work{Name: alg.Name, Run: product.Run})
			if as == referenceOnly {
				return []peer{p}
			}
		}
	}
	if len(p.algorithms) == 0 {
		c.Check(fmt.Errorf("%s refuses every algorithm", name))
		return nil
	}
	return []peer{p}
}

// cpuPeers returns MKL, if it is installed, and james-bowman/sparse. MKL works on
// our own arrays.
func cpuPeers(c *measure.Case, as role, y *dense.Tensor[float32], a *csr.Matrix[float32], x *dense.Tensor[float32]) (peers []peer) {
	var problem cpupeer.Problem
	var out []float32
	if !c.Check(core.Do((*core.Stream)(c.H), "bench", func(call *core.Call) error {
		a := sparse.In(call, "a", a)
		rows := a.Structure(call).Host()
		problem = cpupeer.Problem{
			Rows: a.Rows, Cols: a.Cols, Width: x.Len() / max(a.Cols, 1), RowPtr: rows.RowPtr, ColIdx: rows.ColIdx,
			Values: core.Slice[float32](a.Values), X: core.Slice[float32](core.In(call, "x", x)),
		}
		out = core.Slice[float32](core.In(call, "y", y))
		return nil
	})) {
		return nil
	}
	switch mkl, err := cpupeer.NewMKL(problem, out); {
	case errors.Is(err, cpupeer.ErrNoMKL):
		c.Notef("%v", err)
	case c.Check(err):
		c.Notef("a peer is %s", mkl.Version())
		c.Defer(func() error { mkl.Close(); return nil })
		mkl.Rest()
		peers = append(peers, peer{name: result.MKL, algorithms: []measure.Work{{Run: mkl.Mul, Rest: mkl.Rest}}})
		if as == referenceOnly {
			return peers
		}
	}
	bowman := cpupeer.NewBowman(problem)
	return append(peers, peer{
		name: result.Bowman, algorithms: []measure.Work{{Run: bowman.Mul}},
		fetch: func() error { return y.SetSlice(c.H, bowman.Result()) },
	})
}
