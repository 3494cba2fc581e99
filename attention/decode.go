package attention

import (
	"github.com/edgewise-go/edgewise/attention/internal/decode"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
)

// Append writes the keys and values of a step's tokens to their places in a cache, and leaves out the padding.
//
//	keys    [pages, key heads, page size, width]
//	values  [pages, key heads, page size, value width]
//	k       [sequences, key heads, tokens, width]
//	v       [sequences, key heads, tokens, value width]
func Append[T dense.Float](h *handle.Handle, keys, values *dense.Tensor[T], step *Step, k, v *dense.Tensor[T]) error {
	return core.Do((*core.Stream)(h), "attention.Append", func(c *core.Call) error {
		s := step.in(c)
		cache, fresh := [2]core.View{core.In(c, "keys", keys), core.In(c, "values", values)}, [2]core.View{core.In(c, "k", k), core.In(c, "v", v)}
		if checkCache(c, s, cache[0], cache[1]); c.Err() != nil {
			return c.Err()
		}
		sequences, tokens := step.Dims()
		for i, pages := range cache {
			checkShape(c, fresh[i], sequences, pages.Size(1), tokens, pages.Size(3))
			c.Updates(pages)
		}
		if c.DistinctAll(cache[:], fresh[:]); c.Err() == nil {
			s.Append(c, cache, fresh)
		}
		return nil
	})
}

// Decode is [Forward] for the tokens of a step, whose keys and values [Append] has put in the cache.
// Each attends to those of its sequence up to its own. Padding attends to none, and gives zeros. What else
// the pages hold reaches no result, but a page that is needed and out of range is an error.
//
//	q    [sequences, heads, tokens, width]
//	out  [sequences, heads, tokens, value width]
//
// The options are those of dot products: Score, Modify, Tables, Sinks, LogSumExp and Invariant. In a formula batch
// is the sequence, and query and key are positions in it, so a table that they index must cover the capacity.
func Decode[T dense.Float](h *handle.Handle, out *dense.Tensor[T], step *Step, q, keys, values *dense.Tensor[T], options Options[T]) error {
	return core.Do((*core.Stream)(h), "attention.Decode", func(c *core.Call) error {
		s, p := step.in(c), hold(c, out, q, options)
		p.K, p.V = core.In(c, "keys", keys), core.In(c, "values", values)
		if checkCache(c, s, p.K, p.V); c.Err() != nil {
			return c.Err()
		}
		sequences, tokens := step.Dims()
		p.Heads, p.KeyHeads, p.Queries, p.Keys = problem.HeadsOf(p.Out), p.K.Size(1), tokens, s.Capacity()
		p.Width, p.ValueWidth = p.K.Size(3), p.V.Size(3)
		checkShape(c, p.Out, sequences, p.Heads, tokens, p.ValueWidth)
		if checkShape(c, p.Q, sequences, p.Heads, tokens, p.Width); c.Err() != nil {
			return c.Err()
		}
		if p.Heads%p.KeyHeads != 0 {
			return errs.Shape("keys is %v, and its heads do not divide those of out, %v", p.K.Layout, p.Out.Layout)
		}
		p.Sinks = broadcast(c, p, p.Sinks, p.Heads)
		checkDestination(c, p, p.LogSumExp, p.Heads, tokens)
		c.Fail(checkSettings(p))
		c.Fail(checkPlain(p, options.Probabilities != nil, "a paged cache"))
		if c.Err() == nil {
			c.Fail(readFormula(c, p, (*expr.Function)(options.Modify)))
		}
		if c.DistinctAll(present(p.Out, p.LogSumExp), inputs(p)); c.Err() == nil && p.Items() > 0 {
			pack(c, p)
			decode.Paged(c, p, s)
		}
		return nil
	})
}

// checkPlain refuses the options that package decode lacks, for the named reason.
func checkPlain(p *problem.Problem, probabilities bool, reason string) error {
	if !p.Score.TensorCores || p.Bias.Present() || p.Dropout > 0 || probabilities {
		return errs.Argument("%s takes only dot products, without Bias, Dropout or Probabilities", reason)
	}
	return nil
}

// checkCache checks the pages of keys and values against a step and each other.
func checkCache(c *core.Call, s decode.Step, keys, values core.View) {
	for _, v := range []core.View{keys, values} {
		if c.Err() == nil && (v.Rank != 4 || v.Size(1) == 0 || v.Size(3) > problem.MaxWidth) {
			c.Fail(errs.Shape("%s is %v, and must be [pages, key heads, page size, width], with a key head and a width of at most %d", v.Name, v.Layout, problem.MaxWidth))
		}
		if c.Err() == nil {
			checkShape(c, v, s.Pages, keys.Size(1), s.PageSize, v.Size(3))
		}
	}
}

// checkInvariant refuses a call of Forward that asks for invariant bits, and cannot have them.
func checkInvariant(c *core.Call, p *problem.Problem) {
	if c.Fail(checkPlain(p, p.Probabilities.Present(), "Invariant")); c.Err() != nil {
		return
	}
	if _, _, ok := p.Ranges(c); !ok {
		c.Fail(errs.Argument("Invariant needs a mask in which each query has one run of keys; make that of a scattered pattern with NewMask and Entries"))
	}
}
