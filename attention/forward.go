package attention

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
)

// Forward computes out = softmax(score(q, k) + bias)·v, where each row's softmax
// is over its entries in mask. It also fills the Draw, LogSumExp and
// Probabilities of options, where they are not nil.
func Forward[T dense.Float](h *handle.Handle, out *dense.Tensor[T], mask *Mask, q, k, v *dense.Tensor[T], options Options[T]) error {
	return core.Do((*core.Stream)(h), "attention.Forward", func(c *core.Call) error {
		p := newProblem(c, out, mask, q, k, v, options)
		p.Probabilities = core.Optional(c, "Probabilities", options.Probabilities)
		var state core.View
		if p.Dropout > 0 {
			if options.Random == nil {
				c.Fail(errs.Argument("Dropout is %v, and Random is nil", p.Dropout))
			}
			state = core.In(c, "Random", options.Random.State())
		}
		if c.Err() != nil {
			return c.Err()
		}
		checkDestination(c, p, p.Probabilities, p.Heads, mask.Entries())
		if p.Invariant {
			checkInvariant(c, p)
		}
		c.DistinctAll(present(p.Out, p.LogSumExp, p.Probabilities, p.Draw, state), inputs(p))
		if c.Err() != nil {
			return c.Err()
		}

		if p.Dropout > 0 {
			if !p.Draw.Present() {
				p.Draw = c.Scratch(num.Int32, philox.StateLen)
			}
			philox.Take(c, p.Draw, state)
		}
		if p.Items() > 0 {
			forward(c, p)
		}
		return nil
	})
}
