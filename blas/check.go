package blas

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// checkProduct fails the call unless p can be computed.
func checkProduct(call *core.Call, p product) {
	if call.Err() == nil {
		call.Fail(checkShapes(p.c, p.a, p.b))
		call.Distinct(p.c, p.a, p.b)
		call.Accumulates(p.c, p.beta)
	}
}

func checkShapes(c, a, b core.View) error {
	for _, v := range []core.View{c, a, b} {
		if v.Rank < 2 {
			return errs.Shape("%s is %v, and a matrix has two axes", v.Name, v.Layout)
		}
	}
	if a.Size(-1) != b.Size(-2) {
		return errs.Shape("%s is %v, %s is %v", a.Name, a.Layout, b.Name, b.Layout)
	}
	if c.Size(-2) != a.Size(-2) || c.Size(-1) != b.Size(-1) {
		return errs.Shape("%s is %v, %s is %v, %s is %v", c.Name, c.Layout, a.Name, a.Layout, b.Name, b.Layout)
	}
	for _, v := range []core.View{a, b} {
		if _, ok := v.Leading(2).Broadcast(c.Leading(2).Dims()...); !ok {
			return errs.Shape("%s is %v, and its batch does not broadcast to %s, which is %v", v.Name, v.Layout, c.Name, c.Layout)
		}
	}
	return nil
}
