package transform

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/indexing"
	"github.com/edgewise-go/edgewise/internal/ops/order"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Quota is how many of a graph's nodes are kept: a share, which is rounded up, and at most a number.
//
//cuda:shared
type Quota struct {
	share   float64
	most, _ int32
}

// NewQuota returns a quota.
func NewQuota(share float64, most int) Quota {
	const slack = 1 - 0x1p-48 // Or else 0.07 of 100, which is 7.000000000000001, would be 8.
	return Quota{share: share * slack, most: int32(min(most, math.MaxInt32))}
}

func (q Quota) of(nodes int32) int32 { return min(int32(math.Ceil(q.share*float64(nodes))), q.most) }

// Bound returns the most that q keeps of so many nodes, however they are divided among the graphs.
func (q Quota) Bound(graphs, nodes int) int {
	return min(nodes, graphs*int(q.most), int(q.share*float64(nodes))+graphs)
}

// Top sets nodes to the columns of each row of members that have the greatest scores, from the greatest
// down, and then zeros. It returns the pattern that has, in each row, their places in that list.
func Top(c *core.Call, nodes core.View, members sparse.Operand, scores core.View, q Quota) sparse.Pattern {
	t := top{from: members.Structure(c), nodes: nodes, quota: q, order: c.Scratch(num.Int32, members.Entries)}
	var p sparse.Pattern
	p, t.rowPtr, t.colIdx = sparse.NewPadded(c, members.Rows, nodes.Len(), nodes.Len())
	c.Clear(nodes)
	if members.Cols > 0 {
		byEntry := c.Scratch(scores.Type, members.Entries)
		indexing.Unique(t.from.ColIdx).Gather(c, byEntry, scores, 0) // A gather does not mind repeats.
		order.ArgSort(c, t.order, byEntry, true)
	}
	switch {
	case c.Err() != nil:
	case members.Cols == 0:
		c.Clear(t.rowPtr)
	case c.GPU() != nil:
		t.onCUDA(c)
	default:
		t.onCPU(c)
	}
	return p
}

// top is the operands of [Top].
type top struct {
	from                  sparse.Structure
	order                 core.View // all its entries, by falling score
	quota                 Quota
	nodes, rowPtr, colIdx core.View
}
