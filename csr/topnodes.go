package csr

import (
	"cmp"
	"math"

	"github.com/edgewise-go/edgewise/csr/internal/transform"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// TopOptions say how many nodes of each graph [TopNodes] keeps. Give at most one of them.
// The zero value keeps half.
type TopOptions struct {
	// Ratio is the share of the nodes, up to 1. Their number is rounded up.
	Ratio float64
	// Nodes is their number. A smaller graph keeps all that it has.
	Nodes int
}

// Check returns an error if [TopNodes] would refuse o.
func (o TopOptions) Check() error {
	switch {
	case math.IsNaN(o.Ratio) || o.Ratio < 0 || o.Ratio > 1:
		return errs.Argument("Ratio is %v, which is not from 0 to 1", o.Ratio)
	case o.Nodes < 0:
		return errs.Shape("Nodes is %d, and must be at least 0", o.Nodes)
	case o.Ratio != 0 && o.Nodes != 0:
		return errs.Argument("both Ratio and Nodes are given")
	}
	return nil
}

func (o TopOptions) quota() transform.Quota {
	if o.Nodes > 0 {
		return transform.NewQuota(1, o.Nodes)
	}
	return transform.NewQuota(cmp.Or(o.Ratio, 0.5), math.MaxInt32)
}

// TopNodes chooses the nodes with the greatest scores in each graph of a batch. members has
// a row for each graph, whose columns are its nodes, and scores has an element for each node. In a tie the lowest
// node wins. NaN is the greatest score and −Inf the least, so the number of nodes never depends on the scores.
//
// nodes lists them by graph, and in each the greatest score comes first. [Subgraph] takes it.
// kept is the padded pattern of the smaller batch's members, so its RowPtr has the offsets of the graphs.
// nodes is padded, with zeros after kept.Count() of them. The caller closes both, and keeps kept open
// while nodes, or anything that is padded as it is, is in use.
//
// It waits for nothing, and can be captured.
func TopNodes[T dense.Float](h *handle.Handle, members *Pattern, scores *dense.Tensor[T], options TopOptions) (nodes *dense.Tensor[int32], kept *Pattern, err error) {
	var list core.Array
	kept, err = makePattern(h, "csr.TopNodes", func(c *core.Call) sparse.Pattern {
		from, scores := sparse.InPattern(c, "members", (*sparse.Pattern)(members)), core.In(c, "scores", scores)
		if c.Fail(options.Check()); c.Err() == nil && (scores.Rank != 1 || scores.Len() != from.Cols) {
			c.Fail(errs.Shape("scores is %v, members is %v", scores.Layout, from))
		}
		if c.Err() != nil {
			return sparse.Pattern{}
		}
		capacity := core.CapacityFor(options.quota().Bound(from.Rows, from.Entries))
		var chosen core.View
		list, chosen = c.AllocIndices(capacity)
		p := transform.Top(c, chosen, from, scores, options.quota())
		graphs, _ := members.inner().Counts()
		p.SetCounts(graphs, p.EntryCount())
		list = list.Padded(p.EntryCount())
		return p
	})
	if err != nil {
		return nil, nil, err
	}
	return (*dense.Tensor[int32])(core.Wrap[int32](list)), kept, nil
}
