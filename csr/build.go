package csr

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// FromEdges makes, on the device, the pattern with the entries (i[k], j[k]). They
// may come in any order, and one that is repeated counts once. For messages from
// source to target, i holds the targets. The first edge that is outside the matrix
// is an error.
//
// entries, if it is not nil, is as long as i and j, and gets the number of the
// entry that each edge became, for data on the edges.
//
// It waits for the device, so it cannot be captured. The caller closes the pattern.
func FromEdges(h *handle.Handle, entries *dense.Tensor[int32], rows, cols int, i, j *dense.Tensor[int32]) (*Pattern, error) {
	return makePattern(h, "csr.FromEdges", func(c *core.Call) sparse.Pattern {
		return fromEdges(c, entries, rows, cols, i, j, func(list sparse.Edges, c *core.Call) sparse.Pattern {
			c.Immediate("building a pattern")
			c.Wait()
			e := edges{rows, cols, list.I, list.J, c.Scratch(num.Int32, list.I.Len())}
			if list.Entries.Present() {
				defer pointwise.Copy(c, list.Entries, e.entries)
			}
			if c.GPU() != nil {
				return sparse.BuildPattern(c, cols, e.buildCUDA)
			}
			return sparse.BuildPattern(c, cols, e.buildCPU)
		})
	})
}

// fromEdges checks a list of edges, and has build make its pattern.
func fromEdges(c *core.Call, entries *dense.Tensor[int32], rows, cols int, i, j *dense.Tensor[int32], build func(sparse.Edges, *core.Call) sparse.Pattern) (p sparse.Pattern) {
	e := sparse.Edges{Rows: rows, Cols: cols, I: core.In(c, "i", i), J: core.In(c, "j", j)}
	dst := core.Optional(c, "entries", entries)
	for _, v := range []*core.View{&e.J, &dst} {
		if v.Present() && (v.Rank != 1 || !v.SameShape(e.I.Layout)) {
			c.Fail(errs.Shape("i is %v, %s is %v, and they must be vectors of one length", e.I.Layout, v.Name, v.Layout))
		}
	}
	c.Fail(sparse.CheckSize(rows, cols, e.I.Len()))
	if c.Distinct(dst, e.I, e.J); c.Err() != nil {
		return p
	}
	staging := pointwise.NewStaging(c)
	e.I, e.J, e.Entries = pointwise.Packed(c, e.I), pointwise.Packed(c, e.J), staging.Out(dst, num.Int32)
	p = build(e, c)
	staging.Finish()
	return p
}

// edges is a checked call of FromEdges, with contiguous views.
type edges struct {
	rows, cols    int
	i, j, entries core.View
}

// outside refuses edge k, whose ends are i and j.
func (e edges) outside(k int, i, j int32) error {
	return errs.Argument("i[%d], j[%d] is (%d, %d), outside the %dx%d matrix", k, k, i, j, e.rows, e.cols)
}

// FromDense makes, on the device, a matrix of the elements of x that are not zero.
// It waits for the device, so it cannot be captured. The caller closes the matrix.
func FromDense[T dense.Float](h *handle.Handle, x *dense.Tensor[T]) (*Matrix[T], error) {
	return choose(h, "csr.FromDense", x, selection{nonZeros: true})
}

// TopK makes, on the device, a matrix of the k largest elements of each row of x.
// NaN is the largest, and in a tie the lowest columns win. −Inf is never selected,
// so a row that it masks can have fewer than k entries.
//
// It waits for the device, so it cannot be captured. The caller closes the matrix.
func TopK[T dense.Float](h *handle.Handle, x *dense.Tensor[T], k int) (*Matrix[T], error) {
	return choose(h, "csr.TopK", x, selection{k: k})
}

// selection picks from each row of x its non-zeros, or else its k largest above −Inf.
type selection struct {
	x        core.View
	nonZeros bool
	k        int
}

func choose[T dense.Float](h *handle.Handle, name string, x *dense.Tensor[T], s selection) (*Matrix[T], error) {
	return create[T](h, name, func(c *core.Call) (parts sparse.Parts) {
		s.x = core.In(c, "x", x)
		c.Immediate("building a pattern")
		c.Wait()
		if c.Err() == nil {
			c.Fail(s.check())
		}
		if c.Err() != nil {
			return parts
		}
		parts.Pattern = sparse.BuildPattern(c, s.x.Size(1), s.build)
		a := sparse.InPattern(c, "the matrix", &parts.Pattern)
		parts.Values, a.Values = c.Alloc(s.x.Type, a.Entries)
		sample(c, a, s.x)
		return parts
	})
}

func (s selection) check() error {
	if s.x.Rank != 2 {
		return errs.Shape("x is %v, and must be a matrix", s.x.Layout)
	}
	if s.k < 0 || s.k > s.x.Size(1) {
		return errs.Shape("k is %d, x is %v", s.k, s.x.Layout)
	}
	return sparse.CheckSize(s.x.Size(0), s.x.Size(1), s.x.Size(0)*s.k)
}

func (s selection) build(c *core.Call) (rowPtr, colIdx core.Array) {
	pick := s.pickCUDA
	if c.GPU() == nil {
		s.x = sparse.Stage(c, s.x)
		pick = s.pickCPU
	}
	rows := s.x.Size(0)
	rowPtr, pointers := c.Alloc(num.Int32, rows+1)
	if c.Err() != nil {
		return rowPtr, colIdx
	}
	// The lengths are added up here, where a total past int32 can be seen.
	starts, total := make([]int32, rows+1), 0
	if s.nonZeros || s.k > 0 {
		pick(c, pointers, core.View{})
		core.Download(c, starts[:rows], pointers)
	}
	for row := range rows {
		starts[row], total = int32(total), total+int(starts[row])
	}
	starts[rows] = int32(total)
	c.Fail(sparse.CheckSize(rows, s.x.Size(1), total))
	core.Upload(c, pointers, starts)
	colIdx, columns := c.Alloc(num.Int32, total)
	if total > 0 {
		pick(c, pointers, columns)
	}
	return rowPtr, colIdx
}
