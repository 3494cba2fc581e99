package csr

import (
	"github.com/edgewise-go/edgewise/csr/internal/transform"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Normalization is a way to divide a matrix A by its degrees D, which are the sums of its rows.
type Normalization int

const (
	// Symmetric is D^(−½)·A·D^(−½), of a square A. After [AddSelfLoops] that is the propagation matrix of a GCN.
	Symmetric Normalization = iota
	// ByRows is D⁻¹·A.
	ByRows
)

// Normalize sets dst to a, divided by its degrees. An entry that would be divided by 0 becomes 0.
// The root of a negative degree is reported as a bad index is, by an error that names the node.
func Normalize[T dense.Float](h *handle.Handle, dst, a *Matrix[T], how Normalization) error {
	return core.Do((*core.Stream)(h), "csr.Normalize", func(c *core.Call) error {
		w := rowWork{dst: sparse.Out(c, "dst", dst), a: sparse.In(c, "a", a)}
		how.run(c, w, func(n normalizer, dst sparse.Operand) { n.scale(dst, n.a) })
		return nil
	})
}

// NormalizeGrad sets da to the gradient of the operand a of [Normalize], given dy, the gradient of its result.
func NormalizeGrad[T dense.Float](h *handle.Handle, da, a, dy *Matrix[T], how Normalization) error {
	return core.Do((*core.Stream)(h), "csr.NormalizeGrad", func(c *core.Call) error {
		w := rowWork{dst: sparse.Out(c, "da", da), a: sparse.In(c, "a", a), b: sparse.In(c, "dy", dy)}
		how.run(c, w, normalizer.gradient)
		return nil
	})
}

// normalizer has the operands of a call in the type of the arithmetic, so that half precision is rounded once.
type normalizer struct {
	c       *core.Call
	how     Normalization
	a, dy   sparse.Operand
	factors core.View // 1/D, or its root
}

// run checks w, and has body write its destination.
func (how Normalization) run(c *core.Call, w rowWork, body func(n normalizer, dst sparse.Operand)) {
	if how == Symmetric {
		checkSquare(c, w.a)
	} else if how != ByRows {
		c.Fail(errs.Argument("the normalization is %d, which is neither Symmetric nor ByRows", how))
	}
	if w.checkSpread(c); c.Err() != nil || w.dst.Values.Len() == 0 {
		return
	}
	wide, staging := w.dst.Values.Type.Compute(), pointwise.NewStaging(c)
	n := normalizer{c, how, w.a, w.b, c.Scratch(wide, append(w.dst.Heads(), w.a.Rows)...)}
	n.a.Values, n.dy.Values = pointwise.PackedAs(c, w.a.Values, wide), pointwise.PackedAs(c, w.b.Values, wide)
	w.dst.Values = staging.Out(w.dst.Values, wide)
	rowWork{op: rowSums, perRow: n.factors, a: n.a}.reduce(c)
	transform.Factors(c, n.factors, how == Symmetric)
	body(n, w.dst)
	staging.Finish()
}

// scale sets dst to x times the factors.
func (n normalizer) scale(dst, x sparse.Operand) {
	rowWork{op: scaleRows, dst: dst, a: x, perRow: n.factors}.spread(n.c)
	if n.how == Symmetric {
		rowWork{op: scaleRows, dst: dst.T(), a: dst.T(), perRow: n.factors}.spread(n.c)
	}
}

// gradient is dy times the factors, and in each row what its degree passes on. That is −Σ dy ⊙ y / D over
// the row, or for Symmetric the mean of that and the same over the node's column.
func (n normalizer) gradient(da sparse.Operand) {
	c, direct, through := n.c, n.a, n.a
	like := func(v core.View) core.View { return c.Scratch(v.Type, v.Dims()...) }
	direct.Values, through.Values = like(da.Values), like(da.Values)
	n.scale(direct, n.dy)
	products, sums, share := direct, like(n.factors), 1.0
	if n.a.Values.Present() {
		products = through
		pointwise.Map(c, "*", products.Values, direct.Values, n.a.Values)
	}
	rowWork{op: rowSums, perRow: sums, a: products}.reduce(c)
	if n.how == Symmetric {
		byColumns := like(sums)
		rowWork{op: rowSums, perRow: byColumns, a: products.T()}.reduce(c)
		pointwise.Map(c, "+", sums, sums, byColumns)
		pointwise.Map(c, "*", sums, sums, n.factors)
		share = 0.5
	}
	pointwise.Map(c, "*", sums, sums, n.factors)
	ones := n.a
	ones.Values = core.View{}
	rowWork{op: scaleRows, dst: through, a: ones, perRow: sums}.spread(c)
	pointwise.AddScaled(c, da.Values, 1, direct.Values, -share, through.Values)
}
