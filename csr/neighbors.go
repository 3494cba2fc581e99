package csr

import (
	"math"

	"github.com/edgewise-go/edgewise/csr/internal/search"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// NeighborOptions are those of [KNN] and [Radius]. The zero value joins the points of one
// graph, each to others than itself.
type NeighborOptions[T dense.Float] struct {
	// Offsets divide the points among the graphs of a batch: graph g has those from Offsets[g] up to
	// Offsets[g+1]. Points past the last offset are padding, and can hold anything.
	Offsets *dense.Tensor[int32]
	// Queries, if not nil, are the rows of the result in place of the points. If the points have
	// Offsets, then QueryOffsets divide the queries among as many graphs.
	Queries      *dense.Tensor[T]
	QueryOffsets *dense.Tensor[int32]
	// SelfLoops lets a point be one of its own neighbours. With Queries nothing is left out anyway.
	SelfLoops bool
	// Capacity is the room for entries. Zero gives every row room for all its neighbours.
	Capacity int
}

// KNN returns the padded pattern that has, in the row of each point, its k nearest points of the
// same graph, or all if there are fewer. x is points×features. So messages go from the neighbours to the
// point. A row is in the order of its columns, as in any pattern. The caller closes the pattern.
//
// A distance is Euclidean. Its square is summed from the differences, in float32 unless T is float64,
// and both back ends get the same bits. In a tie the lowest column wins. A pair whose square is not finite is
// no edge, so a point with a NaN or an infinity has no neighbours, and is nobody's neighbour.
//
// With up to three features the time is about n log n for a graph of n points. With more it
// is n². The memory grows only with the points and the entries.
//
// It waits for nothing, and can be captured. Offsets that fall or pass the last point, and a result
// that passes the capacity, are reported as a bad index is.
func KNN[T dense.Float](h *handle.Handle, x *dense.Tensor[T], k int, options NeighborOptions[T]) (*Pattern, error) {
	return makePattern(h, "csr.KNN", func(c *core.Call) sparse.Pattern {
		if k < 1 {
			c.Fail(errs.Argument("k is %d, and must be at least 1", k))
		}
		return options.search(c, x, math.Inf(1), k)
	})
}

// Radius is like [KNN] for the points that are nearer than radius. Where a row would have more than
// most of those, it has the nearest. If most is 0 it has them all, and the options must give a capacity.
func Radius[T dense.Float](h *handle.Handle, x *dense.Tensor[T], radius float64, most int, options NeighborOptions[T]) (*Pattern, error) {
	return makePattern(h, "csr.Radius", func(c *core.Call) sparse.Pattern {
		switch {
		case radius < 0 || math.IsNaN(radius) || most < 0:
			c.Fail(errs.Argument("radius is %v and most is %d, and each must be at least 0", radius, most))
		case most == 0 && options.Capacity == 0:
			c.Fail(errs.Argument("neither most nor Capacity limits the entries"))
		case most == 0:
			most = math.MaxInt32
		}
		return options.search(c, x, radius*radius, most)
	})
}

func (o NeighborOptions[T]) search(c *core.Call, x *dense.Tensor[T], limit float64, k int) sparse.Pattern {
	problem := search.Problem{K: k, Limit: limit, SkipsSelf: o.Queries == nil && !o.SelfLoops}
	var rows, cols *core.Count
	problem.Points, cols = cloud(c, "x", x, core.Optional(c, "Offsets", o.Offsets))
	queries := problem.Points
	if rows = cols; o.Queries != nil {
		queries, rows = cloud(c, "Queries", o.Queries, core.Optional(c, "QueryOffsets", o.QueryOffsets))
		problem.Queries = queries
	}
	switch points := problem.Points; {
	case c.Err() != nil:
	case o.Queries == nil && o.QueryOffsets != nil:
		c.Fail(errs.Argument("QueryOffsets are given without Queries"))
	case queries.X.Size(1) != points.X.Size(1):
		c.Fail(errs.Shape("x is %v, Queries is %v", points.X.Layout, queries.X.Layout))
	case queries.Graphs() != points.Graphs():
		c.Fail(errs.Shape("the points are in %d graphs, and the queries in %d", points.Graphs(), queries.Graphs()))
	}
	if c.Err() != nil {
		return sparse.Pattern{}
	}
	m, n := queries.X.Size(0), problem.Points.X.Size(0)
	if o.Capacity == 0 {
		o.Capacity = core.CapacityFor(m * min(k, n))
	}
	if c.Fail(sparse.CheckSize(m, n, o.Capacity)); c.Err() != nil {
		return sparse.Pattern{}
	}
	p, rowPtr, colIdx := sparse.NewPadded(c, m, n, o.Capacity)
	p.SetCounts(rows, cols)
	problem.Run(c, rowPtr, colIdx)
	return p
}

// cloud checks the points or the queries, and returns them with the count of their rows if those are padded.
func cloud[T dense.Float](c *core.Call, name string, x *dense.Tensor[T], offsets core.View) (search.Cloud, *core.Count) {
	v := core.In(c, name, x)
	switch {
	case c.Err() != nil:
	case v.Rank != 2 || max(v.Size(0), v.Size(1)) >= math.MaxInt32:
		c.Fail(errs.Shape("%s is %v, and must be a matrix with fewer than %d rows and columns", name, v.Layout, math.MaxInt32))
	case offsets.Present() && (offsets.Rank != 1 || offsets.Len() == 0 || offsets.Len() >= math.MaxInt32):
		c.Fail(errs.Shape("%s is %v, and must be a vector with one element more than there are graphs", offsets.Name, offsets.Layout))
	}
	rows := paddedRows(c, name, core.Unwrap(x))
	return search.Cloud{X: v, Offsets: offsets, Count: holdCount(c, rows)}, rows
}

// paddedRows returns the count of a's first axis, or nil if that is not padded. No other axis may be.
func paddedRows(c *core.Call, name string, a core.Array) *core.Count {
	counts, _, err := a.Counts()
	c.Fail(errs.In(name, err))
	if n := counts[0]; counts != (core.Counts{n}) || n != nil && n.Capacity != a.Size(0) {
		c.Fail(errs.Argument("%s is padded in another way than by its rows", name))
	}
	return counts[0]
}

// holdCount holds n for the call. If n is nil the view is absent.
func holdCount(c *core.Call, n *core.Count) core.View {
	if n == nil {
		return core.View{}
	}
	return c.In("the count of the padded rows", n.Array)
}
