package nn

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/job"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/collective"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/ops/sparsegrad"
)

// shards returns nil unless p has only this rank's rows of a table.
func (p *Param[T]) shards() *collective.Shards { return (*sparsegrad.Gradient)(p.SparseGrad).Shards() }

// newShard adds this rank's rows of a table. They start as they would in the whole of it.
func (m *Model[T]) newShard(name string, rows, width int, options EmbeddingOptions) *Param[T] {
	if m.Fail(errs.In("nn.NewEmbedding: "+name, layout.CheckShape([]int{rows, width}))); m.Err() != nil {
		return nil
	}
	shards := collective.EvenShards((*job.Group)(options.ShardOver), rows)
	lo, hi := shards.Own()
	p := m.NewSparseParam(name, func(h *handle.Handle, value *dense.Tensor[T], random *dense.Random) error {
		return core.Do((*core.Stream)(h), "drawing a shard", func(c *core.Call) error {
			part, state := philox.Part{View: core.In(c, "the weight", value), First: lo * width}, core.In(c, "the generator", random.State())
			if c.Distinct(part.View); options.Bound != 0 {
				part.Uniform(c, state, -options.Bound, options.Bound)
			} else {
				part.Normal(c, state, 0, cmp.Or(options.Deviation, 1))
			}
			return nil
		})
	}, hi-lo, width)
	if p != nil {
		(*sparsegrad.Gradient)(p.SparseGrad).SetShards(shards)
	}
	return p
}

// gather returns the rows of the table p that a vector names, from whichever ranks have them.
func (p *Param[T]) gather(t *autograd.Tape, ids *dense.Tensor[int32]) *autograd.Var[T] {
	const name = "nn.Embedding"
	table := p.Var(t)
	if t.Err() != nil || p.shards() == nil {
		return autograd.Gather(t, table, 0, ids)
	}
	width, count := table.Size(1), autograd.Const(t, ids).Count()
	round, err := routeIDs(t.Handle(), p.shards(), fmt.Sprintf("%s, of width %d in %v", p.Name, width, num.TypeOf[T]()), ids, count)
	if t.Fail(errs.In(name, err)); err != nil {
		return nil
	}
	asked := autograd.Apply(t, name, []int{len(round.Asked)}, func(h *handle.Handle, y *dense.Tensor[int32]) error { return y.SetSlice(h, round.Asked) })
	asked.Keep() // The gradient reads it.
	own := autograd.Gather(t, table, 0, asked.Value())
	y := autograd.Apply(t, name, []int{ids.Len(), width}, func(h *handle.Handle, y *dense.Tensor[T]) error {
		return core.Do((*core.Stream)(h), "fetching the rows", func(c *core.Call) error {
			y := core.In(c, "y", y)
			c.Distinct(y)
			round.Deliver(c, y, core.In(c, "the rows", own.Value()), c.Scratch(y.Type, y.Dims()...))
			return nil
		})
	}, own)
	autograd.Derive(y, own, func(h *handle.Handle, dx, dy *dense.Tensor[T]) error {
		return core.Do((*core.Stream)(h), "returning the gradient", func(c *core.Call) error {
			dx, staging := core.In(c, "dx", dx), pointwise.NewStaging(c)
			c.Distinct(dx)
			round.Return(c, staging.Out(dx, dx.Type), core.In(c, "dy", dy))
			staging.Finish()
			return nil
		})
	})
	return autograd.Padded(t, y, count)
}

// routeIDs waits for the ids. If a rank has one that is out of range, it fails on all.
func routeIDs(h *handle.Handle, shards *collective.Shards, table string, ids, count *dense.Tensor[int32]) (round collective.Round, err error) {
	wanted, err := ids.ToSlice(h)
	if err == nil && count != nil { // The zeros in the padding would give row 0 an optimiser's step.
		var n []int32
		if n, err = count.ToSlice(h); err == nil {
			for i := max(int(n[0]), 0); i < len(wanted); i++ {
				wanted[i] = wanted[0]
			}
		}
	}
	if i := slices.IndexFunc(wanted, func(id int32) bool { return id < 0 || int(id) >= shards.Rows() }); i >= 0 {
		err = errs.Argument("ids[%d] is %d, and there are %d", i, wanted[i], shards.Rows())
	}
	if err = shards.Group.Agree("looking up "+table, err); err != nil {
		return round, err
	}
	rounds, err := shards.Route(table, wanted, math.MaxInt32)
	if err != nil {
		return round, err
	}
	return rounds[0], nil
}
