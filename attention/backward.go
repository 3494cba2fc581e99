package attention

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// Grads are the destinations of [Backward]. Those that are nil are skipped.
//
// Each has the shape that its operand is broadcast to, so the gradient of a
// broadcast operand is still to be summed. K and V have the key heads, and are
// summed over the query heads that share one.
type Grads[T dense.Float] struct {
	Q, K, V, Bias, Weights *dense.Tensor[T]
}

// gradients is Grads, held by a call, with the gradient of the result.
type gradients struct {
	q, k, v, bias, weights core.View // any may be absent
	out                    core.View
}

// Backward overwrites grads with the gradients of Σ dOut∘out, where out, mask, q,
// k, v and options are those of a [Forward] call, unchanged since. That call must
// have been given LogSumExp, and with dropout Draw. The scores are computed again.
func Backward[T dense.Float](h *handle.Handle, grads Grads[T], dOut, out *dense.Tensor[T], mask *Mask, q, k, v *dense.Tensor[T], options Options[T]) error {
	return core.Do((*core.Stream)(h), "attention.Backward", func(c *core.Call) error {
		p := newProblem(c, out, mask, q, k, v, options)
		d := &gradients{
			q: core.Optional(c, "grads.Q", grads.Q), k: core.Optional(c, "grads.K", grads.K), v: core.Optional(c, "grads.V", grads.V),
			bias: core.Optional(c, "grads.Bias", grads.Bias), weights: core.Optional(c, "grads.Weights", grads.Weights),
			out: core.In(c, "dOut", dOut),
		}
		switch {
		case c.Err() != nil:
			return c.Err()
		case !p.logSumExp.Present():
			return errs.Argument("LogSumExp is nil, and must be what Forward wrote")
		case p.dropout > 0 && !p.draw.Present():
			return errs.Argument("Draw is nil, and with dropout must be what Forward wrote")
		case d.bias.Present() && !p.bias.Present():
			return errs.Argument("grads.Bias is given, and Bias is nil")
		case d.weights.Present() && !p.weights.Present():
			return errs.Argument("grads.Weights is given, and Weights is nil")
		}
		d.out = p.broadcast(c, d.out, p.heads, p.queries, p.valueWidth)
		p.exactly(c, d.q, p.heads, p.queries, p.width)
		p.exactly(c, d.k, p.keyHeads, p.keys, p.width)
		p.exactly(c, d.v, p.keyHeads, p.keys, p.valueWidth)
		p.exactly(c, d.bias, p.heads, mask.Entries())
		p.exactly(c, d.weights, p.heads, p.width)
		wanted := present(d.q, d.k, d.v, d.bias, d.weights)
		c.DistinctAll(wanted, present(d.out, p.out, p.q, p.k, p.v, p.bias, p.weights, p.logSumExp, p.nodes))
		switch {
		case c.Err() != nil || len(wanted) == 0:
		case p.items() == 0:
			// Key heads that no query head uses.
			for _, grad := range wanted {
				pointwise.Fill(c, grad, 0)
			}
		case c.GPU() == nil:
			p.backwardOnCPU(c, d)
		default:
			p.backwardOnCUDA(c, d)
		}
		return nil
	})
}
