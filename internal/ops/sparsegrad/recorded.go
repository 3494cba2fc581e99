package sparsegrad

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// recorded is what the calls of a capture have made of a gradient.
type recorded struct {
	of    *Gradient
	parts []part
	// adds tells that the parts come after those that the gradient has at a replay.
	adds bool
	// startsEmpty tells that a recorded call has taken the parts for the whole list.
	startsEmpty bool
}

// recorded returns nil if the work of c runs at once.
func (g *Gradient) recorded(c *core.Call) *recorded {
	if c.Err() != nil {
		return nil
	}
	r, _ := c.StandInFor(g, func() core.StandIn { return &recorded{of: g, adds: true} }).(*recorded)
	return r
}

func (r *recorded) Check() error {
	r.of.mu.Lock()
	defer r.of.mu.Unlock()
	if r.startsEmpty && len(r.of.parts) > 0 {
		return errs.Argument("a recording cannot use a sparse gradient from outside it, whose number of ids it does not know: capture the step together with all its backward passes, or leave the step out")
	}
	return nil
}

// Apply gives the gradient a copy, since the next replay overwrites the recorded parts.
func (r *recorded) Apply(replay *core.Call) {
	if !r.adds {
		r.of.Clear(replay)
	}
	for _, p := range r.parts {
		r.of.Add(replay, replay.In("the ids", p.ids), func(rows core.View) {
			pointwise.Copy(replay, rows, replay.In("the rows", p.rows))
		})
	}
}

func (r *recorded) Close() { closeAll(&r.parts) }
