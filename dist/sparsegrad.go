package dist

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/ops/sparsegrad"
)

// SumSparse sets grad to its sum over the ranks, as [AllReduce] does in place for a dense
// gradient. The ranks exchange their ids and rows, of which each may have any number, and
// never the table.
func SumSparse[T dense.Float](h *handle.Handle, grad *autograd.SparseGrad[T], g *Group) error {
	return core.Do((*core.Stream)(h), "dist.SumSparse", func(c *core.Call) error {
		list := (*sparsegrad.Gradient)(grad)
		if c.In("grad", list.Mark()); c.Err() != nil || g.Size() == 1 {
			return nil
		}
		if list.Shards() != nil {
			return errs.Argument("grad is that of a sharded table, which the backward pass has summed over the ranks already")
		}
		mark := c.Out("grad", list.Mark())
		c.Updates(mark)
		c.Renews(mark)
		ids, rows := list.List(c)
		if c.Err() != nil {
			return nil
		}
		counts, err := g.counts(fmt.Sprintf("SumSparse of %v %v", list.Table(), mark.Type), ids.Len())
		if err != nil {
			return err
		}
		ids, rows = g.concatenate(c, ids, counts), g.concatenate(c, rows, counts)
		list.Clear(c)
		list.Add(c, ids, func(dst core.View) { pointwise.Copy(c, dst, rows) })
		return nil
	})
}

// counts returns the n of each rank, at once even under capture.
func (g *Group) counts(step string, n int) ([]int, error) {
	texts, err := g.job().Gather(step, strconv.Itoa(n))
	counts := make([]int, len(texts))
	for i := 0; i < len(texts) && err == nil; i++ {
		counts[i], err = strconv.Atoi(texts[i])
	}
	return counts, err
}

// concatenate returns the x of each rank in turn, along the first axis, whose lengths are counts.
func (g *Group) concatenate(c *core.Call, x core.View, counts []int) core.View {
	rest, total := x.Dims()[1:], 0
	for _, n := range counts {
		total += n
	}
	padded := c.Scratch(x.Type, slices.Concat([]int{slices.Max(counts)}, rest)...)
	gathered := c.Scratch(x.Type, slices.Concat([]int{len(counts)}, padded.Dims())...)
	all := c.Scratch(x.Type, slices.Concat([]int{total}, rest)...)
	if c.Err() != nil {
		return all
	}
	pointwise.Copy(c, padded.With(padded.Narrow(0, 0, x.Size(0))), x)
	g.meet(c, "SumSparse", padded).AllGather(c, gathered, padded)
	at := 0
	for rank, n := range counts {
		pointwise.Copy(c, all.With(all.Narrow(0, at, at+n)), gathered.With(gathered.Narrow(0, rank, rank+1).Drop(0).Narrow(0, 0, n)))
		at += n
	}
	return all
}
