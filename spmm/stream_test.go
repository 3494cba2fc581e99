package spmm_test

import (
	"runtime"
	"testing"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/spmm"
)

// All of this waits behind slow work, which ends by spoiling the memory that it gets. An
// upload, a clear, a plan or a transpose that left the stream would come too early.
func TestEveryStepOfACallIsOnTheStream(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		h, e := sparsetest.Another(c, c.H.Backend()), newExact(c)
		zeros := func(n int) *dense.Tensor[float32] {
			t, err := dense.Zeros[float32](h, n)
			c.Must(err)
			return t
		}
		var spoiled []*dense.Tensor[float32]
		for size := 1; size <= 1<<16; size += 1 + size/16 {
			spoiled = append(spoiled, zeros(size))
		}
		if h.Backend() == handle.CUDA && !testing.Short() {
			c.Must(dense.Sum(h, zeros(1), zeros(1).Broadcast((*core.Stream)(h).Config().GPU.SMs<<25)))
		}
		for _, t := range spoiled {
			c.Must(dense.Fill(h, t, nan))
			c.Must(t.Close())
		}

		cleared := zeros(1000)
		a, err := csr.Upload(h, e.a)
		c.Must(err)
		y, x := e.operands(h)
		c.Must(spmm.Mul(h, y, a.T(), x))
		runtime.GC() // The operands are dropped, and not closed.
		c.Must(dense.Fill(h, zeros(1<<16), nan))
		c.Must(e.verify(h, y))
		nonzero, _, err := cleared.Nonzero(h)
		if c.Must(err); len(nonzero) > 0 {
			c.Errorf("%d elements of new zeros are not 0", len(nonzero))
		}
	})
}
