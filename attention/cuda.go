package attention

import "github.com/edgewise-go/edgewise/internal/core"

func (p *problem) forwardOnCUDA(c *core.Call) { p.forwardByEntries(c) }

func (p *problem) backwardOnCUDA(c *core.Call, d *gradients) { p.backwardByEntries(c, d) }
