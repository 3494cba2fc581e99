package optim

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// These refuse negative numbers and NaN too.
func finite(v float64) bool   { return v >= 0 && v < math.Inf(1) }
func fraction(v float64) bool { return v >= 0 && v <= 1 }
func belowOne(v float64) bool { return v >= 0 && v < 1 }

func (s settings) check(rate float64) error {
	switch {
	case !finite(rate):
		return errs.Argument("Rate is %v", rate)
	case !belowOne(s.momentum):
		return errs.Argument("Momentum is %v, not in [0, 1)", s.momentum)
	case s.rule == nesterovSGD && s.momentum == 0:
		return errs.Argument("Nesterov needs a Momentum")
	case !belowOne(s.betas[0]) || !belowOne(s.betas[1]):
		return errs.Argument("Betas are %v, not in [0, 1)", s.betas)
	case !finite(s.epsilon):
		return errs.Argument("Epsilon is %v", s.epsilon)
	case !finite(s.clip.Norm) || !finite(s.clip.Value):
		return errs.Argument("Clip is %+v", s.clip)
	}
	return s.schedule.check()
}

// checkParam returns the value and the gradient of p.
func checkParam(c *core.Call, p param[core.Array]) []core.View {
	value, grad := c.In(p.name, p.value), c.In("the gradient of "+p.name, p.grad)
	shape := grad.Layout
	if p.rows != nil {
		shape = p.rows.Table()
	}
	switch {
	case !value.SameShape(shape):
		c.Fail(errs.Shape("%s is %v, its gradient is %v", p.name, value, shape))
	case !value.Contiguous() || !grad.Contiguous():
		c.Fail(errs.Argument("%s or its gradient is not contiguous", p.name))
	}
	return []core.View{value, grad}
}
