package attention

import (
	"fmt"
	"slices"

	"github.com/edgewise-go/edgewise/attention/internal/problem"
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
	Q, K, V, Bias, Weights, Sinks *dense.Tensor[T]
	// Tables is empty, or has a place for each table. Those gradients have the tables'
	// own shapes, and are summed over all batches and heads.
	Tables []*dense.Tensor[float32]
}

// Backward overwrites grads with the gradients of Σ dOut∘out + Σ LogSumExpGrad∘LogSumExp,
// where out, mask, q, k, v and options are those of a [Forward] call, unchanged since. That call
// must have been given LogSumExp, and with dropout Draw. The scores are computed again.
func Backward[T dense.Float](h *handle.Handle, grads Grads[T], dOut, out *dense.Tensor[T], mask *Mask, q, k, v *dense.Tensor[T], options Options[T]) error {
	return core.Do((*core.Stream)(h), "attention.Backward", func(c *core.Call) error {
		p := newProblem(c, out, mask, q, k, v, options)
		d := &problem.Gradients{
			Q: core.Optional(c, "grads.Q", grads.Q), K: core.Optional(c, "grads.K", grads.K), V: core.Optional(c, "grads.V", grads.V),
			Bias: core.Optional(c, "grads.Bias", grads.Bias), Weights: core.Optional(c, "grads.Weights", grads.Weights),
			Sinks: core.Optional(c, "grads.Sinks", grads.Sinks),
			Out:   core.In(c, "dOut", dOut), LogSumExp: core.Optional(c, "LogSumExpGrad", options.LogSumExpGrad),
		}
		for i, table := range grads.Tables {
			d.Tables = append(d.Tables, core.Optional(c, fmt.Sprintf("grads.Tables[%d]", i), table))
		}
		switch {
		case c.Err() != nil:
			return c.Err()
		case !p.LogSumExp.Present():
			return errs.Argument("LogSumExp is nil, and must be what Forward wrote")
		case p.Dropout > 0 && !p.Draw.Present():
			return errs.Argument("Draw is nil, and with dropout must be what Forward wrote")
		case d.Bias.Present() && !p.Bias.Present():
			return errs.Argument("grads.Bias is given, and Bias is nil")
		case d.Weights.Present() && !p.Weights.Present():
			return errs.Argument("grads.Weights is given, and Weights is nil")
		case d.Sinks.Present() && !p.Sinks.Present():
			return errs.Argument("grads.Sinks is given, and Sinks is nil")
		case len(d.Tables) > 0 && len(d.Tables) != len(p.Modify.Tables):
			return errs.Argument("grads.Tables has %d places, and there are %d Tables", len(d.Tables), len(p.Modify.Tables))
		}
		d.Out = broadcast(c, p, d.Out, p.Heads, p.Queries, p.ValueWidth)
		checkDestination(c, p, d.Q, p.Heads, p.Queries, p.Width)
		checkDestination(c, p, d.K, p.KeyHeads, p.Keys, p.Width)
		checkDestination(c, p, d.V, p.KeyHeads, p.Keys, p.ValueWidth)
		checkDestination(c, p, d.Bias, p.Heads, mask.Entries())
		checkDestination(c, p, d.Weights, p.Heads, p.Width)
		checkDestination(c, p, d.Sinks, p.Heads)
		for i, grad := range d.Tables {
			if table := p.Modify.Tables[i]; grad.Present() && !slices.Equal(grad.Dims(), table.Dims()) {
				return errs.Shape("%s is %v, %s is %v", grad.Name, grad.Layout, table.Name, table.Layout)
			}
		}
		d.LogSumExp = broadcast(c, p, d.LogSumExp, p.Heads, p.Queries)
		wanted := present(append([]core.View{d.Q, d.K, d.V, d.Bias, d.Weights, d.Sinks}, d.Tables...)...)
		c.DistinctAll(wanted, append(inputs(p), present(d.Out, d.LogSumExp, p.Out, p.LogSumExp)...))
		switch {
		case c.Err() != nil || len(wanted) == 0:
		case p.Items() == 0 || p.Queries == 0:
			// Key heads that no query head uses, or keys that no query does.
			for _, grad := range wanted {
				pointwise.Fill(c, grad, 0)
			}
		default:
			backward(c, p, d)
		}
		return nil
	})
}
