package attention

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
)

// maxWidth is the most that a lane's registers hold of a row.
const maxWidth = 256

// problem is a checked call. Every view has the leading axes of out, but for k
// and v, which have the key heads. An item is an index into those axes in
// row-major order, and item i reads item i/group of k and v.
type problem struct {
	mask                  *Mask
	out, q, k, v          core.View
	bias, weights         core.View // these and the next may be absent
	logSumExp             core.View
	probabilities         core.View
	draw                  core.View // present if dropout is not 0
	nodes                 core.View // may be absent
	heads, keyHeads       int
	queries, keys         int
	width, valueWidth     int
	form                  form
	scale, slope, dropout float64 // scale is 1 unless form is dot
}

func newProblem[T dense.Float](c *core.Call, out *dense.Tensor[T], mask *Mask, q, k, v *dense.Tensor[T], options Options[T]) *problem {
	p := &problem{
		mask: mask, out: core.In(c, "out", out), q: core.In(c, "q", q), k: core.In(c, "k", k), v: core.In(c, "v", v),
		bias: core.Optional(c, "Bias", options.Bias), weights: core.Optional(c, "Weights", options.Weights),
		logSumExp: core.Optional(c, "LogSumExp", options.LogSumExp), draw: core.Optional(c, "Draw", options.Draw),
		nodes: core.Optional(c, "Nodes", options.Nodes), dropout: options.Dropout,
	}
	if mask.hold(c); c.Err() == nil {
		c.Fail(p.readShapes(c))
	}
	if c.Err() == nil {
		c.Fail(p.readSettings(options.Score))
	}
	return p
}

func (p *problem) readShapes(c *core.Call) error {
	for _, v := range []core.View{p.out, p.q, p.k, p.v} {
		switch {
		case v.Rank < 2:
			return errs.Shape("%s is %v, and needs at least rows and a width", v.Name, v.Layout)
		case v.Size(-1) > maxWidth:
			return errs.Shape("%s is %v, and the limit of a head's width is %d", v.Name, v.Layout, maxWidth)
		}
	}
	p.queries, p.keys = p.mask.Dims()
	for _, side := range []struct {
		core.View
		rows int
	}{{p.out, p.queries}, {p.q, p.queries}, {p.k, p.keys}, {p.v, p.keys}} {
		if side.Size(-2) != side.rows {
			return errs.Shape("%s is %v, mask is %dx%d", side.Name, side.Layout, p.queries, p.keys)
		}
	}
	p.width, p.valueWidth = p.q.Size(-1), p.out.Size(-1)
	if p.heads, p.keyHeads = headsOf(p.out), headsOf(p.k); p.keyHeads == 1 {
		p.keyHeads = headsOf(p.v)
	}
	if p.heads > 0 && (p.keyHeads == 0 || p.heads%p.keyHeads != 0) {
		return errs.Shape("k is %v, v is %v, and their heads do not divide those of out, %v", p.k.Layout, p.v.Layout, p.out.Layout)
	}
	p.q = p.broadcast(c, p.q, p.heads, p.queries, p.width)
	p.k = p.broadcast(c, p.k, p.keyHeads, p.keys, p.width)
	p.v = p.broadcast(c, p.v, p.keyHeads, p.keys, p.valueWidth)
	p.bias = p.broadcast(c, p.bias, p.heads, p.mask.Entries())
	p.weights = p.broadcast(c, p.weights, p.heads, p.width)
	p.exactly(c, p.logSumExp, p.heads, p.queries)
	if p.draw.Present() && (p.draw.Rank != 1 || p.draw.Len() != philox.StateLen || !p.draw.Contiguous()) {
		return errs.Shape("Draw is %v, and must be %d contiguous words", p.draw.Layout, philox.StateLen)
	}
	if p.nodes.Present() && (p.nodes.Rank != 1 || p.nodes.Len() < max(p.queries, p.keys)) {
		return errs.Shape("Nodes is %v, and must be a vector with an id for each row and column of the %dx%d mask", p.nodes.Layout, p.queries, p.keys)
	}
	return nil
}

func (p *problem) readSettings(score Score) error {
	switch p.form, p.scale = score.form, 1; {
	case !score.given:
		p.scale = 1 / math.Sqrt(float64(max(p.width, 1)))
	case p.form == dot:
		p.scale = score.factor
	default:
		p.slope = score.factor
	}
	switch {
	case math.IsNaN(score.factor) || math.IsInf(score.factor, 0):
		return errs.Argument("the scale or slope of Score is %v", score.factor)
	case p.form == gat && p.width != 1:
		return errs.Shape("q is %v, and GAT takes a width of 1", p.q.Layout)
	case p.weights.Present() != (p.form == gatv2):
		return errs.Argument("Weights must be given with GATv2, and with no other Score")
	case math.IsNaN(p.dropout) || p.dropout < 0 || p.dropout > 1:
		return errs.Argument("Dropout is %v, which is not from 0 to 1", p.dropout)
	}
	return nil
}

func headsOf(v core.View) int {
	if v.Rank < 3 {
		return 1
	}
	return v.Size(-3)
}

// items returns the number of heads in all batches.
func (p *problem) items() int { return p.out.Leading(2).Len() }

// group returns how many query heads share a key head.
func (p *problem) group() int { return p.heads / p.keyHeads }

// shape returns the batch axes of out, the heads if out has that axis, and inner.
func (p *problem) shape(heads int, inner ...int) []int {
	shape := p.out.Dims()[:p.out.Rank-2]
	if len(shape) > 0 {
		shape[len(shape)-1] = heads
	}
	return append(shape, inner...)
}

// broadcast stretches the leading axes of an operand, which may be absent.
func (p *problem) broadcast(c *core.Call, v core.View, heads int, inner ...int) core.View {
	if !v.Present() {
		return v
	}
	want := p.shape(heads, inner...)
	l, ok := v.Broadcast(want...)
	if !ok || v.Rank < len(inner) || !slices.Equal(v.Dims()[v.Rank-len(inner):], inner) {
		c.Fail(errs.Shape("%s is %v, and must broadcast to %s", v.Name, v.Layout, layout.FormatShape(want)))
		return v
	}
	return v.With(l)
}

// exactly checks the shape of a destination, which may be absent.
func (p *problem) exactly(c *core.Call, v core.View, heads int, inner ...int) {
	if want := p.shape(heads, inner...); v.Present() && !slices.Equal(v.Dims(), want) {
		c.Fail(errs.Shape("%s is %v, and must be %s", v.Name, v.Layout, layout.FormatShape(want)))
	}
}

// present returns the views that were not left out.
func present(views ...core.View) []core.View {
	return slices.DeleteFunc(views, func(v core.View) bool { return !v.Present() })
}
