// Package search finds each query's nearest points, among those of its own graph.
//
// A squared distance is the sum of the squared differences, in the order of the features, with a
// fused multiply-add for each. Points are ordered by that and then by their number. So the result
// depends neither on the back end nor on the order in which the points are visited.
package search

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Cloud is the points, or the queries, of a batch of graphs.
type Cloud struct {
	X core.View // a row for each
	// Offsets is absent for one graph. Count, a scalar, is absent if no row of X is padding.
	Offsets, Count core.View
}

// Graphs returns the number of graphs.
func (c Cloud) Graphs() int {
	if !c.Offsets.Present() {
		return 1
	}
	return c.Offsets.Len() - 1
}

// Problem is a checked search.
type Problem struct {
	Points Cloud
	// Queries has no X if the points are their own queries.
	Queries   Cloud
	SkipsSelf bool
	// Each query takes the first K of the points whose squared distance is under Limit.
	K     int
	Limit float64
}

// Up to treeWidth features the points are put in a tree of boxes. With more, boxes exclude too little.
//
//cuda:shared
const treeWidth = 3

// packed is a cloud in the type of the arithmetic, with a row for each feature. More rows and
// columns of zeros follow, so that the loops need no ends.
type packed struct {
	features, offsets core.View
	count             int
}

func (p packed) graphs() int { return p.offsets.Len() - 1 }

func pack(c *core.Call, cloud Cloud) packed {
	// An odd number of cache lines keeps the rows out of each other's sets.
	const line, longestTile = 32, 256
	n, width := cloud.X.Size(0), cloud.X.Size(1)
	p := packed{count: n, features: c.Scratch(cloud.X.Type.Compute(), max(width+width%2+1, treeWidth), (num.CeilDiv(n+longestTile, line)|1)*line)}
	if p.offsets = c.Scratch(num.Int32, cloud.Graphs()+1); c.Err() != nil {
		return p
	}
	c.Clear(p.features)
	pointwise.Copy(c, p.features.With(p.features.Narrow(0, 0, width).Narrow(1, 0, n).Swap(0, 1)), cloud.X)

	fault := "element {value} of " + cloud.Offsets.Name + " is negative, less than the one before it, or past the last row of " + cloud.X.Name
	cloud.Offsets = pointwise.PackedAs(c, cloud.Offsets, num.Int32)
	if c.GPU() != nil {
		p.setOffsetsCUDA(c, cloud, fault)
	} else {
		p.setOffsetsCPU(c, cloud, fault)
	}
	return p
}

// task is a problem whose clouds are packed.
type task struct {
	points, queries packed
	same, skipsSelf bool
	width, k        int
	limit           float64
}

// pass is where one pass over the queries leaves its results. Each may be absent.
type pass struct {
	lengths, columns core.View
	rowPtr           core.View // Without it, each row has room for k.
}

// Run fills the arrays of a padded pattern that has a row for each query.
func (p Problem) Run(c *core.Call, rowPtr, colIdx core.View) {
	t := task{points: pack(c, p.Points), same: !p.Queries.X.Present(), skipsSelf: p.SkipsSelf, width: p.Points.X.Size(1), limit: p.Limit}
	if t.queries = t.points; !t.same {
		t.queries = pack(c, p.Queries)
	}
	t.k = max(min(p.K, t.points.count), 1)
	if c.Err() != nil {
		return
	}
	prepare, compact := t.onCPU, compactCPU
	if c.GPU() != nil {
		prepare, compact = t.onCUDA, compactCUDA
	}
	search := prepare(c)

	// Room for k in each row saves a second search. It is taken unless it is far more than the result.
	const mostWaste = 8
	first := pass{lengths: rowPtr}
	if room := t.queries.count * t.k; room <= min(mostWaste*colIdx.Len(), math.MaxInt32) {
		first.columns = c.Scratch(num.Int32, t.queries.count, t.k)
	}
	search(first)
	sparse.ScanLengths(c, rowPtr, colIdx.Len())
	if first.columns.Present() {
		compact(c, colIdx, rowPtr, first.columns)
	} else {
		search(pass{columns: colIdx, rowPtr: rowPtr})
	}
}
