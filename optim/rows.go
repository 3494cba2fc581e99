package optim

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/collective"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/ops/reduce"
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

// acrossRanks returns the parameters, with the norm over all ranks in place of the gradient of a sharded
// table. Every rank then finds the same norm, to the bit, and so their copies of the others stay alike.
func acrossRanks(c *core.Call, params []param[core.View]) []param[core.View] {
	for i, p := range params {
		shards := p.rows.Shards()
		if shards == nil || c.Err() != nil {
			continue
		}
		squares, own := c.Scratch(num.Float64, p.grad.Dims()...), c.Scratch(num.Float64, 1, 1)
		all, norm := c.Scratch(num.Float64, shards.Group.World().Size, 1), c.Scratch(p.grad.Type, 1, 1)
		pointwise.Copy(c, squares, p.grad)
		pointwise.Map(c, "*", squares, squares, squares)
		reduce.Sum(c, own, squares)
		collective.Meet(c, shards.Group, "the norm of the gradient of "+p.name).AllGather(c, all, own)
		reduce.Sum(c, own, all)
		pointwise.Map(c, "sqrt", own, own)
		pointwise.Copy(c, norm, own)
		params = slices.Clone(params)
		params[i].value, params[i].grad = norm, norm
	}
	return params
}
