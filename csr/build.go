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
// It waits for the device, once, so it cannot be captured; [FromPaddedEdges] does not.
// The caller closes the pattern.
func FromEdges(h *handle.Handle, entries *dense.Tensor[int32], rows, cols int, i, j *dense.Tensor[int32]) (*Pattern, error) {
	return makePattern(h, "csr.FromEdges", func(c *core.Call) sparse.Pattern {
		return fromEdges(c, entries, rows, cols, i, j, sparse.Edges.Exact)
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

// PaddedTopK is like [TopK], but makes a padded pattern with room for k entries
// of each row. It waits for nothing, and can be captured.
func PaddedTopK[T dense.Float](h *handle.Handle, x *dense.Tensor[T], k int) (*Matrix[T], error) {
	return choose(h, "csr.PaddedTopK", x, selection{k: k, padded: true})
}

// selection picks from each row of x its non-zeros, or else its k largest above −Inf.
type selection struct {
	x                core.View
	nonZeros, padded bool
	k                int
}

func choose[T dense.Float](h *handle.Handle, name string, x *dense.Tensor[T], s selection) (*Matrix[T], error) {
	return create[T](h, name, func(c *core.Call) (parts sparse.Parts) {
		if s.x = core.In(c, "x", x); !s.padded {
			c.Immediate("building a pattern")
			c.Wait()
		}
		if c.Err() == nil {
			c.Fail(s.check())
		}
		if c.Err() != nil {
			return parts
		}
		if s.padded {
			parts.Pattern = s.buildPadded(c)
		} else {
			parts.Pattern = sparse.BuildPattern(c, s.x.Size(1), s.build)
		}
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

// picker returns pickCPU or its twin.
func (s selection) picker(c *core.Call) func(c *core.Call, pointers, columns core.View) {
	if c.GPU() != nil {
		return s.pickCUDA
	}
	s.x = sparse.Stage(c, s.x)
	return s.pickCPU
}

func (s selection) buildPadded(c *core.Call) sparse.Pattern {
	pick, rows := s.picker(c), s.x.Size(0)
	p, pointers, columns := sparse.NewPadded(c, rows, s.x.Size(1), rows*s.k)
	if rows*s.k == 0 {
		c.Clear(pointers)
		return p
	}
	pick(c, pointers, core.View{})
	sparse.ScanLengths(c, pointers, rows*s.k)
	pick(c, pointers, columns)
	return p
}

func (s selection) build(c *core.Call) (rowPtr, colIdx core.Array) {
	pick, rows := s.picker(c), s.x.Size(0)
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
