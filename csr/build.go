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
	var p sparse.Pattern
	err := core.Do((*core.Stream)(h), "csr.FromEdges", func(c *core.Call) error {
		e := edges{rows: rows, cols: cols, i: core.In(c, "i", i), j: core.In(c, "j", j)}
		dst := core.Optional(c, "entries", entries)
		c.Immediate("building a pattern")
		c.Wait()
		if c.Err() != nil {
			return nil
		}
		for _, v := range []core.View{e.j, dst} {
			if v.Present() && (v.Rank != 1 || !v.SameShape(e.i.Layout)) {
				return errs.Shape("i is %v, %s is %v, and they must be vectors of one length", e.i.Layout, v.Name, v.Layout)
			}
		}
		c.Fail(checkSize(rows, cols, e.i.Len()))
		c.Distinct(dst, e.i, e.j)
		e.i, e.j, e.entries = pointwise.Packed(c, e.i), pointwise.Packed(c, e.j), c.Scratch(num.Int32, e.i.Len())
		build := e.buildCPU
		if c.GPU() != nil {
			build = e.buildCUDA
		}
		if p = sparse.BuildPattern(c, cols, build); dst.Present() {
			pointwise.Copy(c, dst, e.entries)
		}
		return nil
	})
	if err != nil {
		p.Close()
		return nil, err
	}
	return (*Pattern)(&p), nil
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
	return checkSize(s.x.Size(0), s.x.Size(1), s.x.Size(0)*s.k)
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
	c.Fail(checkSize(rows, s.x.Size(1), total))
	core.Upload(c, pointers, starts)
	colIdx, columns := c.Alloc(num.Int32, total)
	if total > 0 {
		pick(c, pointers, columns)
	}
	return rowPtr, colIdx
}
