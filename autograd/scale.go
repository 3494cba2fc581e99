package autograd

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/lossscale"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// lossScale is the factor that all the gradients within a backward pass have. Its share,
// a float32 scalar, is absent for a factor of 1.
type lossScale struct {
	share
	tape *Tape
}

func checkLossScale(scale float64) error {
	if fraction, _ := math.Frexp(scale); scale != 0 && (fraction != 0.5 || scale < 1 || scale > lossscale.Most) {
		return errs.Argument("LossScale is %v, not a power of two from 1 to %d", scale, lossscale.Most)
	}
	return nil
}

// shrinks notes that the gradient of n is divided by about so much on its way to x. What
// follows a scalar, as in a weighted sum of losses, adds up with what made it.
func (n *node) shrinks(x *node, divisor float64) {
	if n == nil || !x.wanted {
		return
	}
	if n.value.Len() == 1 {
		weight := max(x.weight, 1)
		if x.value.Len() == 1 && !math.IsInf(divisor, 1) {
			weight, divisor = weight*divisor, 1
		}
		n.weight, divisor = max(n.weight, weight), divisor*max(x.divisor, 1)
	}
	n.divisor = max(n.divisor, divisor)
}

// shrinksByData is shrinks for a factor that only the device knows, such as the count
// that a sum is divided by.
func (n *node) shrinksByData(x *node) {
	if n != nil && n.value.Len() == 1 {
		n.shrinks(x, math.Inf(1))
	}
}

// scaleLoss chooses the scale of a backward pass from the loss. The caller releases it.
func (t *Tape) scaleLoss(loss *node) *lossScale {
	s, fixed, largest := &lossScale{tape: t}, t.options.LossScale, 0
	for _, n := range t.nodes {
		if n.wanted && n.value.Type == num.Float16 {
			largest = max(largest, n.value.Len())
		}
	}
	if fixed == 1 || fixed == 0 && largest == 0 || !loss.wanted {
		return s
	}
	t.do(backward, func(c *core.Call) {
		boosts, terms := c.ScaleLoss(holdSinks(c, t.sinks)...), max(min(loss.divisor, float64(largest)), 1)*max(loss.weight, 1)
		if fixed == 0 && boosts == nil && !lossscale.Needed(terms) {
			return
		}
		owner, scale := c.Alloc(num.Float32)
		if fixed != 0 {
			pointwise.Fill(c, scale, fixed)
		} else {
			lossscale.Choose(c, scale, c.In("the loss", loss.value.Array), terms, boosts)
		}
		s.share = own(owner)
	})
	return s
}

// seed sets the gradient of the loss.
func (s *lossScale) seed(dx core.Array) {
	if !s.Present() {
		s.tape.fill(dx, 1)
		return
	}
	l, _ := s.Broadcast(dx.Dims()...)
	s.tape.copy(dx, s.Borrow(l))
}

// undo sets dst to the true gradient that scaled stands for, if there is a scale.
func (s *lossScale) undo(dst, scaled core.Array) {
	if !s.Present() {
		return
	}
	s.tape.do(backward, func(c *core.Call) { s.divide(c, c.Out("a gradient", dst), c.In("a gradient", scaled)) })
}

// divide is undo within a call.
func (s *lossScale) divide(c *core.Call, dst, scaled core.View) {
	if !s.Present() {
		return
	}
	scale := c.Scratch(dst.Type)
	pointwise.Copy(c, scale, c.In("the loss scale", s.Array))
	scale.Layout, _ = scale.Broadcast(dst.Dims()...)
	pointwise.Map(c, "/", dst, scaled, scale)
}
