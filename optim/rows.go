package optim

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/layout"
)

// gatherRows gives p, a table with a sparse gradient, only the rows that have one. A step then
// updates those like any parameter, and scatter puts them back. Repeats of an id become zeros,
// which add nothing to a norm and are not put back.
func gatherRows(c *core.Call, p *param[core.View]) (scatter func()) {
	value, parts := p.value, p.state.Size(0)
	states := layout.RowMajor(parts, value.Size(0), value.Size(1))
	states.Offset = p.state.Offset
	state := p.state.With(states)

	grad, rows := p.rows.Merged(c)
	someValues, someStates := c.Scratch(value.Type, grad.Dims()...), c.Scratch(state.Type, parts, grad.Size(0), grad.Size(1))
	rows.Gather(c, someValues, value, 0)
	rows.Gather(c, someStates, state, 1)
	p.value, p.grad, p.state = someValues, grad, someStates
	return func() {
		rows.Scatter(c, value, someValues, 0)
		rows.Scatter(c, state, someStates, 1)
		p.rows.Clear(c)
	}
}
