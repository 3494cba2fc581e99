package attention

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
)

func (p *problem) forwardOnCUDA(c *core.Call) {
	if p.probabilities.Present() && !p.logSumExp.Present() {
		p.logSumExp = c.Scratch(num.Float64, p.shape(p.heads, p.queries)...)
	}
	if p.suitsTiles(c, forward) {
		p.forwardByTiles(c)
	} else {
		p.forwardByEntries(c)
	}
	if p.probabilities.Present() {
		p.probabilitiesByEntries(c)
	}
}

func (p *problem) backwardOnCUDA(c *core.Call, d *gradients) {
	if p.suitsTiles(c, backward) {
		p.backwardByTiles(c, d)
	} else {
		p.backwardByEntries(c, d)
	}
}
