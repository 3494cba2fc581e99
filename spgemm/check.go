package spgemm

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// heads returns the leading axes that the values of a and b broadcast to.
func (p *product) heads(c *core.Call) []int {
	heads := layout.Common(p.a.Heads(), p.b.Heads())
	for _, m := range []sparse.Operand{p.a, p.b} {
		if _, ok := sparse.BroadcastLeading(m.Values, heads, []int{m.Entries}); !ok {
			c.Fail(errs.Shape("a is %v, b is %v, and their heads do not broadcast", p.a, p.b))
		}
	}
	return heads
}

func (p *product) checkPattern(c *core.Call, options Options) {
	switch {
	case p.a.Cols != p.b.Rows:
		c.Fail(errs.Shape("a is %v, b is %v", p.a, p.b))
	case options.Capacity == 0:
		c.Immediate("a product without a capacity")
	default:
		c.Fail(sparse.CheckSize(p.a.Rows, p.b.Cols, options.Capacity))
	}
}

func (p *product) checkMasked(c *core.Call) {
	if p.a.Cols != p.b.Rows || p.c.Rows != p.a.Rows || p.c.Cols != p.b.Cols {
		c.Fail(errs.Shape("dst is %v, a is %v, b is %v", p.c, p.a, p.b))
	}
	c.Distinct(p.c.Values, p.a.Values, p.b.Values)
}
