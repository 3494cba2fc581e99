package attention

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
)

func (p *problem) forwardByEntries(c *core.Call) { c.Fail(errs.Device("not implemented")) }

func (p *problem) backwardByEntries(c *core.Call, _ *gradients) {
	c.Fail(errs.Device("not implemented"))
}
