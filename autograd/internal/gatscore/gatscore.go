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
	t := z.Type
	if c.GPU() == nil {
		t = t.Compute()
	}
	return problem{z: pointwise.PackedAs(c, z, t), vectors: pointwise.PackedAs(c, vectors, t), nodes: z.Size(0), heads: vectors.Size(1), width: vectors.Size(2)}
}

// Forward overwrites source and target.
func Forward(c *core.Call, source, target, z, vectors core.View) {
	if c.Err() != nil {
		return
	}
	p, staging := newProblem(c, z, vectors), pointwise.NewStaging(c)
	p.terms = [2]core.View{staging.Out(source, p.z.Type), staging.Out(target, p.z.Type)}
	switch {
	case c.GPU() != nil:
		p.forwardCUDA(c)
	case z.Type == num.Float64:
		c.Run(func() { forwardCPU[float64](p) })
	default:
		c.Run(func() { forwardCPU[float32](p) })
	}
	staging.Finish()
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
	p, staging := newProblem(c, z, vectors), pointwise.NewStaging(c)
	p.terms = [2]core.View{pointwise.PackedAs(c, dSource, p.z.Type), pointwise.PackedAs(c, dTarget, p.z.Type)}
	if p.adds = adds; adds {
		p.dz = staging.InOut(dz, p.z.Type)
	} else {
		p.dz = staging.Out(dz, p.z.Type)
	}
	p.dVectors = staging.Out(dVectors, p.z.Type)
	switch {
	case c.GPU() != nil:
		p.backwardCUDA(c)
	case z.Type == num.Float64:
		backwardCPU[float64](c, p)
	default:
		backwardCPU[float32](c, p)
	}
	staging.Finish()
}

// chunks cuts the nodes into at most so many runs, whose sums are added in order.
func (p problem) chunks(most int) (count, length int) {
	const shortest = 32
	length = max(num.CeilDiv(p.nodes, most), shortest)
	return max(num.CeilDiv(p.nodes, length), 1), length
}
