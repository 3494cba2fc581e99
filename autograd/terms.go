package autograd

import (
	"math"

	"github.com/edgewise-go/edgewise/autograd/internal/gatscore"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// GATTerms returns the keys and the queries for the score [attention.GAT]: the dot
// product of each head of z with its vector for sources, and with that for targets.
// z is nodes×(heads·width), vectors is 2×heads×width, and both results are
// nodes×heads. Each direction is one pass over z.
func GATTerms[T dense.Float](t *Tape, z, vectors *Var[T]) (source, target *Var[T]) {
	const name = "autograd.GATTerms"
	if t.accepts(name, z, vectors) && (len(z.Shape()) != 2 || len(vectors.Shape()) != 3 || vectors.Size(0) != 2 ||
		z.Size(1) != vectors.Size(1)*vectors.Size(2) || z.Size(1) > math.MaxInt32/2) {
		t.check(name, errs.Shape("z is %v, vectors is %v", z.n.value.Layout, vectors.n.value.Layout))
	}
	shape := []int{z.Size(0), vectors.Size(1)}
	padding := keepsZeros.along("nW,ABC=nH").of(t, name, z, vectors)
	source = Apply[T](t, name, shape, nil)
	target = applyCall[T](t, name, shape, func(c *core.Call, target core.View) {
		gatscore.Forward(c, c.Out("source", source.n.value.Array), target, core.In(c, "z", z.Value()), core.In(c, "vectors", vectors.Value()))
	})
	if source, target = padResult(padding, source), padResult(padding, target); target == nil {
		return nil, nil
	}

	var dTarget share
	leader := z
	if !wanted(z) {
		leader = vectors
	}
	source.n.derive(leader.n, func(dSource share) {
		run := func(dz core.Array, beta float64, dVectors core.Array) {
			t.do(backward, func(c *core.Call) {
				gatscore.Backward(c, c.In("dz", dz), beta != 0, c.In("dVectors", dVectors), c.In("dSource", dSource.Array), c.In("dTarget", dTarget.Array),
					core.In(c, "z", z.Value()), core.In(c, "vectors", vectors.Value()))
			})
		}
		with := func(dVectors core.Array) { run(core.Array{}, 0, dVectors) }
		if wanted(z) {
			with = func(dVectors core.Array) {
				z.n.accumulate(z.Shape(), func(dz core.Array, beta float64) { run(dz, beta, dVectors) })
			}
		}
		if wanted(vectors) {
			vectors.n.receive(vectors.Shape(), with)
		} else {
			with(core.Array{})
		}
	}, z, vectors)

	// The rule of target runs just before that of source, and hands its gradient over.
	target.n.derive(source.n, func(dy share) {
		dTarget = dy.as(dy.Array)
		source.n.rules[0].reads = append(source.n.rules[0].reads, dTarget.buffer)
		if !source.n.grad.Present() {
			source.n.receive(shape, func(dx core.Array) { t.fill(dx, 0) })
		}
	})
	return source, target
}
