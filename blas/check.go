package blas

import (
	"cmp"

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
	return cmp.Or(checkBatch(c, 2, a, 2), checkBatch(c, 2, b, 2))
}

// checkBatch refuses an operand whose batch axes do not broadcast to those of dst.
// The inner axes of each are the rest.
func checkBatch(dst core.View, dstInner int, v core.View, inner int) error {
	if _, ok := v.Leading(inner).Broadcast(dst.Leading(dstInner).Dims()...); !ok {
		return errs.Shape("%s is %v, and its batch does not broadcast to %s, which is %v", v.Name, v.Layout, dst.Name, dst.Layout)
	}
	return nil
}
