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
		p.probabilities = core.Optional(c, "Probabilities", options.Probabilities)
		var state core.View
		if p.dropout > 0 {
			if options.Random == nil {
				c.Fail(errs.Argument("Dropout is %v, and Random is nil", p.dropout))
			}
			state = core.In(c, "Random", options.Random.State())
		}
		if c.Err() != nil {
			return c.Err()
		}
		p.exactly(c, p.probabilities, p.heads, mask.Entries())
		c.DistinctAll(present(p.out, p.logSumExp, p.probabilities, p.draw, state), present(p.q, p.k, p.v, p.bias, p.weights, p.nodes))
		if c.Err() != nil {
			return c.Err()
		}

		if p.dropout > 0 {
			if !p.draw.Present() {
				p.draw = c.Scratch(num.Int32, philox.StateLen)
			}
			philox.Take(c, p.draw, state)
		}
		switch {
		case p.items() == 0:
		case c.GPU() == nil:
			p.forwardOnCPU(c)
		default:
			p.forwardOnCUDA(c)
		}
		return nil
	})
}
