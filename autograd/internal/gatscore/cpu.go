package gatscore

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// On the CPU z has a row for each head of each node, and the vectors one for each end of an edge and
// head. A term joins two such rows, so the terms are an SDDMM, and their gradients are two SpMMs.

// batchElements of z are taken at a time, and stay in L1 between the products.
const batchElements = 4096

// batch returns the nodes that are taken at a time.
func (p problem) batch() int { return min(num.CeilDiv(batchElements, p.heads*(p.width+8)), p.nodes) }

// rowsOf returns the rows of z, or of an array like it, from a node on.
func rowsOf[F num.Native](p problem, v core.View, node int) cpu.Dense[F] {
	return cpu.Dense[F]{Data: core.Slice[F](v)[node*p.heads*p.width:], Stride: p.width}
}

// list returns f(0) to f(n−1).
func list(n int, f func(i int) int) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = int32(f(i))
	}
	return values
}

func forwardCPU[F num.Native](p problem) {
	if p.z.Len() == 0 {
		clear(core.Slice[F](p.terms[0]))
		clear(core.Slice[F](p.terms[1]))
		return
	}
	batch := p.batch()
	rows, heads := list(batch*p.heads, func(i int) int { return i }), list(batch*p.heads, func(i int) int { return i % p.heads })
	parallel.For(p.nodes, batch*num.CeilDiv(pointwise.Grain, batchElements), func(lo, hi int) {
		for ; lo < hi; lo += batch {
			n := min(batch, hi-lo) * p.heads
			for end, terms := range p.terms {
				simd.Dots(core.Slice[F](terms)[lo*p.heads:][:n], 1, rowsOf[F](p, p.z, lo), rows, rowsOf[F](p, p.vectors, end), heads[:n], 0, p.width)
			}
		}
	})
}

func backwardCPU[F num.Native](c *core.Call, p problem) {
	const mostChunks = 256
	chunks, length := p.chunks(mostChunks)
	size := p.vectors.Len()
	room := c.Scratch(p.z.Type, chunks, size)
	c.Run(func() {
		sums, dVectors := core.Slice[F](room), core.Slice[F](p.dVectors)
		clear(sums)
		if clear(dVectors); p.z.Len() == 0 {
			return
		}
		pattern := newPattern(p)
		parallel.For(chunks, num.CeilDiv(pointwise.Grain, length*size), func(lo, hi int) {
			values := make([]F, len(pattern.vectorOf))
			for chunk := lo; chunk < hi; chunk++ {
				for node, end := chunk*length, min((chunk+1)*length, p.nodes); node < end; node += pattern.batch {
					backwardBatch(p, pattern, values, sums[chunk*size:][:size], node, min(pattern.batch, end-node))
				}
			}
		})
		for chunk := range chunks {
			simd.Add(dVectors, dVectors, sums[chunk*size:])
		}
	})
}

// pattern has the terms of a batch as CSR.
type pattern struct {
	batch           int
	pairs, vectorOf []int32 // by the rows of z
	heads           []int32 // the rows of z that one head has
}

func newPattern(p problem) *pattern {
	batch := p.batch()
	return &pattern{
		batch:    batch,
		pairs:    list(batch*p.heads+1, func(i int) int { return 2 * i }),
		vectorOf: list(2*batch*p.heads, func(e int) int { return e%2*p.heads + e/2%p.heads }),
		heads:    list(batch, func(node int) int { return node * p.heads }),
	}
}

// backwardBatch sets the rows of dz of so many nodes, and adds their terms to the sums of dVectors.
func backwardBatch[F num.Native](p problem, t *pattern, room, sums []F, first, nodes int) {
	n, z := nodes*p.heads, rowsOf[F](p, p.z, first)
	for end, terms := range p.terms {
		d := core.Slice[F](terms)[first*p.heads:][:n]
		for head := range p.heads {
			num.Load(room[:nodes], d[head:], p.heads)
			sum := cpu.Dense[F]{Data: sums[(end*p.heads+head)*p.width:]}
			simd.SpMM(sum, 1, cpu.Sparse[F]{RowPtr: []int32{0, int32(nodes)}, ColIdx: t.heads, Values: room}, z.From(head, 0), 1, p.width, false)
		}
	}
	if !p.dz.Present() {
		return
	}
	for end, terms := range p.terms {
		num.Store(room[end:], 2, core.Slice[F](terms)[first*p.heads:][:n])
	}
	a := cpu.Sparse[F]{RowPtr: t.pairs[:n+1], ColIdx: t.vectorOf[:2*n], Values: room}
	simd.SpMM(rowsOf[F](p, p.dz, first), 1, a, rowsOf[F](p, p.vectors, 0), num.Choose[F](p.adds, 1, 0), p.width, false)
}
