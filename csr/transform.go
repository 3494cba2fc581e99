package csr

import (
	"cmp"
	"math"

	"github.com/edgewise-go/edgewise/csr/internal/transform"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// KeepEdges returns the padded pattern of the entries of p at which mask, a vector with an element for
// each, is not 0. Its capacity is p.Entries(). The caller closes it.
//
// entries, if it is not nil, is a vector as long as the capacity. It gets the number that each
// entry had in p, for data on the edges, and zeros in the padding. It may have two elements in
// place of one, and the capacity is then 2, since package autograd cannot pad an axis of length 1.
//
// It waits for nothing, and can be captured.
func KeepEdges[M dense.Elem](h *handle.Handle, entries *dense.Tensor[int32], p *Pattern, mask *dense.Tensor[M]) (*Pattern, error) {
	return makePattern(h, "csr.KeepEdges", func(c *core.Call) sparse.Pattern {
		mask, kind := core.In(c, "mask", mask), num.Float32
		f := newFilter(c, entries, p, p.Entries(), mask)
		if c.Err() == nil && (mask.Rank != 1 || mask.Len() != p.Entries()) {
			c.Fail(errs.Shape("mask is %v, p has %d entries", mask.Layout, p.Entries()))
		}
		if mask.Type == num.Float64 {
			kind = num.Float64
		}
		f.Mask = pointwise.PackedAs(c, mask, kind)
		return onSameNodes(c, f, p)
	})
}

// DropOptions are those of [DropEdges].
type DropOptions struct {
	// Undirected drops (i, j) and (j, i) together. Without Nodes the pattern must be square.
	Undirected bool
	// Nodes, if not nil, has the ids of the nodes that the rows and the columns stand for, as a
	// sampled batch has. The edges are then dropped that would be in the whole graph.
	Nodes *dense.Tensor[int32]
}

// DropEdges is like [KeepEdges], but leaves out each entry with the probability rate. It takes one draw
// from r, so each replay drops other edges. Which it drops depends only on that draw and on their ends.
func DropEdges(h *handle.Handle, entries *dense.Tensor[int32], p *Pattern, r *dense.Random, rate float64, options DropOptions) (*Pattern, error) {
	return makePattern(h, "csr.DropEdges", func(c *core.Call) sparse.Pattern {
		state, ids := core.In(c, "r", r.State()), core.Optional(c, "Nodes", options.Nodes)
		f := newFilter(c, entries, p, p.Entries(), state, ids)
		switch c.Distinct(state); {
		case c.Err() != nil:
		case math.IsNaN(rate) || rate < 0 || rate > 1:
			c.Fail(errs.Argument("rate is %v, which is not from 0 to 1", rate))
		case ids.Present() && (ids.Rank != 1 || ids.Len() < max(f.From.Rows, f.From.Cols)):
			c.Fail(errs.Shape("Nodes is %v, p is %v", ids.Layout, f.From))
		case options.Undirected && !ids.Present():
			checkSquare(c, f.From)
		}
		f.Draw, f.IDs = c.Scratch(num.Int32, philox.StateLen), pointwise.PackedAs(c, ids, num.Int32)
		f.Threshold, f.Undirected = philox.Threshold(rate), options.Undirected
		c.Updates(state)
		philox.Take(c, f.Draw, state)
		return onSameNodes(c, f, p)
	})
}

// AddSelfLoops is like [KeepEdges], but keeps every entry of the square p, and adds those that its
// diagonal lacks. The capacity is p.Entries() and one for each node. In entries the new loop
// of node i has the number p.Entries() + i.
func AddSelfLoops(h *handle.Handle, entries *dense.Tensor[int32], p *Pattern) (*Pattern, error) {
	return makePattern(h, "csr.AddSelfLoops", func(c *core.Call) sparse.Pattern {
		nodes, _ := p.Dims()
		f := newFilter(c, entries, p, p.Entries()+nodes)
		checkSquare(c, f.From)
		rows, cols := p.inner().Counts()
		if rows != nil && cols != nil && !rows.Same(cols) {
			c.Fail(errs.Argument("the rows of p are padded by one count, and its columns by another"))
		}
		f.Loops, f.Count = true, holdCount(c, cmp.Or(rows, cols))
		return onSameNodes(c, f, p)
	})
}

// Subgraph is like [KeepEdges] for the entries of the square p whose ends are both among nodes. Node i
// of the result is nodes[i], and if that is −1 it has no entries. A capacity of 0 stands for p.Entries().
// The call passes once over all of p, and then sorts as many entries as the capacity.
//
// A node that is repeated or out of range, and a result that passes the capacity, are reported as a bad index is.
func Subgraph(h *handle.Handle, entries *dense.Tensor[int32], p *Pattern, nodes *dense.Tensor[int32], capacity int) (*Pattern, error) {
	return makePattern(h, "csr.Subgraph", func(c *core.Call) sparse.Pattern {
		list := core.In(c, "nodes", nodes)
		f := newFilter(c, entries, p, cmp.Or(capacity, p.Entries()), list)
		if checkSquare(c, f.From); c.Err() == nil && (list.Rank != 1 || list.Len() > math.MaxInt32) {
			c.Fail(errs.Shape("nodes is %v, and must be a vector of at most %d", list.Layout, math.MaxInt32))
		}
		count := paddedRows(c, "nodes", core.Unwrap(nodes))
		if f.Count = holdCount(c, count); c.Err() != nil {
			return sparse.Pattern{}
		}
		sub := f.Among(c, pointwise.Packed(c, list))
		sub.SetCounts(count, count)
		return sub
	})
}

// newFilter checks what the calls above have in common.
func newFilter(c *core.Call, entries *dense.Tensor[int32], p *Pattern, capacity int, operands ...core.View) transform.Filter {
	if capacity == 1 && entries != nil && entries.Len() == 2 {
		capacity++
	}
	f := transform.Filter{From: sparse.InPattern(c, "p", (*sparse.Pattern)(p)), Capacity: capacity, Entries: core.Optional(c, "entries", entries)}
	c.Fail(sparse.CheckSize(f.From.Rows, f.From.Cols, capacity))
	if c.Distinct(f.Entries, operands...); f.Entries.Present() && (f.Entries.Rank != 1 || f.Entries.Len() != capacity) {
		c.Fail(errs.Shape("entries is %v, and the capacity is %d", f.Entries.Layout, capacity))
	}
	return f
}

// onSameNodes runs a filter of p whose result has p's rows and columns.
func onSameNodes(c *core.Call, f transform.Filter, p *Pattern) sparse.Pattern {
	if c.Err() != nil {
		return sparse.Pattern{}
	}
	kept := f.Pattern(c)
	kept.SetCounts(p.inner().Counts())
	return kept
}

func checkSquare(c *core.Call, a sparse.Operand) {
	if a.Rows != a.Cols {
		c.Fail(errs.Shape("%s is %v, which is not square", a.Name, a))
	}
}
