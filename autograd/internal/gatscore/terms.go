// Package gatscore computes the two terms of GAT's scores: for each node and head, the
// dot products of its features with a vector for sources and one for targets.
//
// z is nodes×(heads·width), vectors is 2×heads×width, and each term is nodes×heads.
// The functions trust their arguments, and do nothing once the call has failed.
package gatscore

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// problem has contiguous views, which on the CPU are of the compute type.
type problem struct {
	z, vectors          core.View
	terms               [2]core.View // or their gradients
	dz, dVectors        core.View
	adds                bool // to dz
	nodes, heads, width int
}

func newProblem(c *core.Call, z, vectors core.View) problem {
	return problem{z: stage(c, z, true), vectors: stage(c, vectors, true), nodes: z.Size(0), heads: vectors.Size(1), width: vectors.Size(2)}
}

// stage returns v, which may be absent, or else room for it as a problem wants it.
func stage(c *core.Call, v core.View, filled bool) core.View {
	kind := v.Type
	if c.GPU() == nil {
		kind = kind.Compute()
	}
	if !v.Present() || v.Contiguous() && v.Type == kind {
		return v
	}
	staged := c.Scratch(kind, v.Dims()...)
	if filled {
		pointwise.Copy(c, staged, v)
	}
	return staged
}

func unstage(c *core.Call, v, staged core.View) {
	if v.Present() && !v.Same(staged) {
		pointwise.Copy(c, v, staged)
	}
}

// Forward overwrites source and target.
func Forward(c *core.Call, source, target, z, vectors core.View) {
	if c.Err() != nil {
		return
	}
	p := newProblem(c, z, vectors)
	p.terms = [2]core.View{stage(c, source, false), stage(c, target, false)}
	switch {
	case c.GPU() != nil:
		p.forwardCUDA(c)
	case z.Type == num.Float64:
		c.Run(func() { forwardCPU[float64](p) })
	default:
		c.Run(func() { forwardCPU[float32](p) })
	}
	unstage(c, source, p.terms[0])
	unstage(c, target, p.terms[1])
}

// Backward overwrites dVectors, and dz too unless it adds to it, in one pass over
// the nodes. Either may be absent, and so may dTarget, which is then zero.
func Backward(c *core.Call, dz core.View, adds bool, dVectors, dSource, dTarget, z, vectors core.View) {
	if c.Err() != nil {
		return
	}
	if !dTarget.Present() {
		dTarget = c.Scratch(dSource.Type, dSource.Dims()...)
		c.Clear(dTarget)
	}
	p := newProblem(c, z, vectors)
	p.terms = [2]core.View{stage(c, dSource, true), stage(c, dTarget, true)}
	p.dz, p.adds, p.dVectors = stage(c, dz, adds), adds, stage(c, dVectors, false)
	switch {
	case c.GPU() != nil:
		p.backwardCUDA(c)
	case z.Type == num.Float64:
		backwardCPU[float64](c, p)
	default:
		backwardCPU[float32](c, p)
	}
	unstage(c, dz, p.dz)
	unstage(c, dVectors, p.dVectors)
}

// chunks cuts the nodes into at most so many runs, whose sums are added in order.
func (p problem) chunks(most int) (count, length int) {
	const shortest = 32
	length = max(num.CeilDiv(p.nodes, most), shortest)
	return max(num.CeilDiv(p.nodes, length), 1), length
}
