package linalg

import (
	"cmp"
	"fmt"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/python"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/num"
)

type bf16 = half.BFloat16

// mixture is a layer of experts, each with an in×out weight.
type mixture struct{ rows, experts, in, out int }

var mixtures = []mixture{{32_768, 8, 4096, 4096}, {65_536, 64, 2048, 1408}}

// The operands repeat a pool of random numbers, and the peer returns a sample of the
// rows of a result, since a pipe would take seconds for all. Both are primes.
const poolLen, sampleStep = 1_000_003, 61

func (m mixture) String() string { return fmt.Sprintf("%dx%dx%d", m.experts, m.in, m.out) }

// sizes differ from their mean by up to a quarter. PyTorch needs multiples of 8.
func (m mixture) sizes() []int32 {
	sizes, mean := make([]int32, m.experts), m.rows/m.experts
	for i := 0; i < m.experts; i += 2 {
		more := mean * (i*37%101 + 1) / 404 &^ 7
		sizes[i], sizes[i+1] = int32(mean+more), int32(mean-more)
	}
	return sizes
}

func timeExperts(r *measure.Run) {
	r.Do("experts", func(c *measure.Case) {
		peer := startTorch(c, "experts_peer.py")
		for _, m := range mixtures {
			c.Do(fmt.Sprint("experts ", m), func(c *measure.Case) { m.time(c, peer) })
		}
	})
}

// time times the three products of a training step. It times us alone if peer is nil.
func (m mixture) time(c *measure.Case, peer *torch) {
	pools := measure.Random[bf16](c, 3, poolLen)
	x, w, dy := repeated(c, pools.Index(0, 0), m.rows, m.in), repeated(c, pools.Index(0, 1), m.experts, m.in, m.out), repeated(c, pools.Index(0, 2), m.rows, m.out)
	sizes, err := dense.FromSlice(c.H, m.sizes(), m.experts)
	c.Defer(sizes.Close)
	values, valuesErr := pools.ToSlice(c.H)
	c.Check(cmp.Or(err, valuesErr))
	for _, p := range []struct {
		name  string
		shape []int
		run   func(h *handle.Handle, dst *dense.Tensor[bf16]) error
	}{
		{"y", dy.Shape(), func(h *handle.Handle, y *dense.Tensor[bf16]) error { return blas.RaggedGemm(h, y, 1, x, w, 0, sizes) }},
		{"dx", x.Shape(), func(h *handle.Handle, dx *dense.Tensor[bf16]) error {
			return blas.RaggedGemm(h, dx, 1, dy, w.T(), 0, sizes)
		}},
		{"dw", w.Shape(), func(h *handle.Handle, dw *dense.Tensor[bf16]) error {
			return blas.RaggedOuter(h, dw, 1, x, dy, 0, sizes)
		}},
	} {
		got := measure.Zeros[bf16](c, p.shape...)
		line := productLine[bf16](c, result.Experts, m.String()+"/"+p.name, result.NoPeer, x.Len()+w.Len()+dy.Len())
		line.MS = result.MS(c.Fastest([]measure.Work{{Run: c.Replayed(func(h *handle.Handle) error { return p.run(h, got) })}})[0].Time)
		if peer != nil && c.OK() {
			request := map[string]any{"product": p.name, "sizes": m.sizes(), "in": m.in, "out": m.out, "pool": poolLen, "step": sampleStep}
			peer.compare(c, &line, request, values, got.Reshape(-1, got.Size(-1)).Step(0, sampleStep))
		}
		c.Emit(line)
	}
}

// repeated returns a tensor whose elements are those of the pool, over and over.
func repeated(c *measure.Case, pool *dense.Tensor[bf16], shape ...int) *dense.Tensor[bf16] {
	n := 1
	for _, size := range shape {
		n *= size
	}
	all := measure.Zeros[bf16](c, num.CeilDiv(n, poolLen), poolLen)
	c.Check(dense.Copy(c.H, all, pool))
	return all.Reshape(-1).Slice(0, 0, n).Reshape(shape...)
}

// compare gives line the peer's time, and checks the sample of our result against the peer's.
func (t *torch) compare(c *measure.Case, line *result.Line, request any, pools []bf16, sample *dense.Tensor[bf16]) {
	var answer timing
	theirs, got, want := make([]bf16, sample.Len()), measure.Zeros[bf16](c, sample.Shape()...), measure.Zeros[bf16](c, sample.Shape()...)
	err := t.Ask(request, [][]byte{python.Bytes(pools)}, &answer, python.Bytes(theirs))
	if err := cmp.Or(err, dense.Copy(c.H, got, sample), want.SetSlice(c.H, theirs), measure.Compare(c.H, got, want)); err != nil {
		c.Check(fmt.Errorf("against %s: %w", result.PyTorch, err))
	}
	line.Peer, line.PeerMS, line.Algorithm = result.PyTorch, answer.MS, answer.Algorithm
}
