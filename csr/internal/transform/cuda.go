package transform

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var transformKernels cuda.Module

//cuda:shared
type labelArgs struct {
	nodes, count, labels cuda.Ptr
	inRange, repeated    core.IndexCheck
	capacity, _          int32
}

func (f Filter) labelCUDA(c *core.Call, nodes core.View) {
	args := labelArgs{
		nodes: nodes.Ptr(), count: f.Count.Ptr(), labels: f.labels.Ptr(), capacity: int32(nodes.Len()),
		inRange: c.CheckIndex("nodes", f.From.Rows), repeated: c.Check(repeatedNode, 0),
	}
	core.Launch(c, &transformKernels, "transform_label", sparse.EachOf(nodes.Len()), args)
}

//cuda:shared
type filterArgs struct {
	from                                  sparse.Rows
	mask, draw, ids, count, labels        cuda.Ptr
	bits, ranks                           cuda.Ptr
	rowPtr, rows, cols, numbers           cuda.Ptr
	threshold                             uint64
	capacity, wideMask, undirected, loops int32
}

func (f Filter) onCUDA(c *core.Call, s sparse.Structure, to kept) {
	const warp = 32
	words := s.Entries/warp + 1
	ranks := c.Scratch(num.Int32, words)
	args := filterArgs{
		s.Device(), f.Mask.Ptr(), f.Draw.Ptr(), f.IDs.Ptr(), f.Count.Ptr(), f.labels.Ptr(), c.Scratch(num.Int32, words).Ptr(), ranks.Ptr(),
		to.rowPtr.Ptr(), to.rows.Ptr(), to.cols.Ptr(), to.numbers.Ptr(), f.Threshold,
		int32(s.Entries), sparse.Flag(f.Mask.Type == num.Float64), sparse.Flag(f.Undirected), sparse.Flag(f.Loops),
	}
	core.Launch(c, &transformKernels, "transform_mark", sparse.EachOf(words*warp), args)
	sparse.Scan(c, ranks)
	core.Launch(c, &transformKernels, "transform_lengths", sparse.EachOf(s.Rows), args)
	sparse.ScanLengths(c, to.rowPtr, f.Capacity)
	core.Launch(c, &transformKernels, "transform_move", sparse.EachOf(max(s.Entries, s.Rows)), args)
}

//cuda:shared
type topArgs struct {
	from                                 sparse.Rows
	order, graphs, nodes, rowPtr, colIdx cuda.Ptr
	quota                                Quota
	capacity, _                          int32
}

// onCUDA sorts the entries again, stably, by their graph.
func (t top) onCUDA(c *core.Call) {
	n := t.from.Entries
	graphs, sortedGraphs, order := c.Scratch(num.Int32, n), c.Scratch(num.Int32, n), c.Scratch(num.Int32, n)
	args := topArgs{
		from: t.from.Device(), order: t.order.Ptr(), graphs: graphs.Ptr(), nodes: t.nodes.Ptr(), rowPtr: t.rowPtr.Ptr(), colIdx: t.colIdx.Ptr(),
		quota: t.quota, capacity: int32(n),
	}
	core.Launch(c, &transformKernels, "transform_quotas", sparse.EachOf(max(n, t.from.Rows)), args)
	sparse.ScanLengths(c, t.rowPtr, t.nodes.Len())
	sparse.Sort(c, sortedGraphs, order, graphs, t.order, t.from.Rows+1)
	args.order, args.graphs = order.Ptr(), sortedGraphs.Ptr()
	core.Launch(c, &transformKernels, "transform_top", sparse.EachOf(n), args)
}
