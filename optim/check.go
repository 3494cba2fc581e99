package optim

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/nn"
)

// within tells whether v is in [0, limit), which NaN is not.
func within(v, limit float64) bool { return v >= 0 && v < limit }

func checkGroups[T Float](c *core.Call, groups []Group[T]) {
	var seen []core.View
	for i, group := range groups {
		if !within(group.WeightDecay, math.Inf(1)) {
			c.Fail(errs.Argument("WeightDecay of group %d is %v", i, group.WeightDecay))
		}
		for _, p := range group.Params {
			if p == nil {
				c.Fail(errs.Argument("a parameter of group %d is nil", i))
				return
			}
			for _, v := range checkParam(c, p) {
				c.Distinct(v, seen...)
				seen = append(seen, v)
			}
		}
	}
	if seen == nil {
		c.Fail(errs.Argument("there are no parameters"))
	}
}

// checkParam returns the value and the gradient of p.
func checkParam[T Float](c *core.Call, p *nn.Param[T]) [2]core.View {
	value, grad := core.In(c, p.Name, p.Value), core.In(c, "the gradient of "+p.Name, p.Grad)
	switch {
	case !value.SameShape(grad.Layout):
		c.Fail(errs.Shape("%s is %v, its gradient is %v", p.Name, value, grad))
	case !value.Contiguous() || !grad.Contiguous():
		c.Fail(errs.Argument("%s or its gradient is not contiguous", p.Name))
	}
	return [2]core.View{value, grad}
}
