// Package modify applies a user's formula to the scores, for every engine.
//
// The gradient of a table is a pass over the mask for each place where the formula reads it.
// Entries of many rows add to one element, so the sums are those of package fixed.
package modify

import (
	"fmt"
	"math"

	"github.com/edgewise-go/edgewise/attention/internal/fixed"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

const (
	// mostPositions is where float32 stops counting.
	mostPositions = 1 << 24
	// longestAxis is what the kernels' conversion of an index allows.
	longestAxis = 1 << 23
)

// Formula is a formula with its tables. The zero value leaves the scores as they are.
type Formula struct {
	Score      *expr.Score
	Tables     []core.View // float32. The engines take them contiguous
	FirstQuery int         // the position of query 0
	Positions  core.View   // of each query of each item, contiguous and among the keys. If present they replace FirstQuery
}

// Present tells whether there is a formula.
func (f Formula) Present() bool { return f.Score != nil }

// Uses tells whether f depends on an input of package expr.
func (f Formula) Uses(input int) bool { return f.Present() && f.Score.Uses(input) }

// Extent is how many values each position has.
type Extent struct{ Batches, Heads, Queries, Keys int }

// CheckRanks checks that each table has an axis for each of its indices.
func (f Formula) CheckRanks() error {
	for i, t := range f.Tables {
		switch rank := f.Score.Ranks[i]; {
		case rank == 0 && t.Len() != 1:
			return errs.Shape("%s is %v, and Modify gives it no index, so it must be one element", t.Name, t.Layout)
		case rank > 0 && t.Rank != rank:
			return errs.Shape("%s is %v, and Modify gives it %d indices", t.Name, t.Layout, rank)
		case t.Len() > math.MaxInt32:
			return errs.Shape("%s is %v, and the limit of a table is %d elements", t.Name, t.Layout, math.MaxInt32)
		}
	}
	return nil
}

// CheckIndices checks what can be known ahead about the indices of a call that has entries.
func (f Formula) CheckIndices(e Extent, inFloat32 bool) error {
	ranges := map[int][2]float64{
		expr.Batch: {0, float64(e.Batches - 1)}, expr.Head: {0, float64(e.Heads - 1)},
		expr.Query: {float64(f.FirstQuery), float64(f.FirstQuery + e.Queries - 1)}, expr.Key: {0, float64(e.Keys - 1)},
	}
	if f.Positions.Present() {
		ranges[expr.Query] = ranges[expr.Key]
	}
	for _, input := range []int{expr.Batch, expr.Head, expr.Query, expr.Key} {
		if r := ranges[input]; inFloat32 && f.Uses(input) && max(-r[0], r[1]) >= mostPositions {
			return errs.Shape("Modify reads positions from %.0f to %.0f, and float32 tells them apart only below %d", r[0], r[1], mostPositions)
		}
	}
	for i, t := range f.Tables {
		for _, size := range t.Dims() {
			if f.Score.Ranks[i] > 0 && (size == 0 || size > longestAxis) {
				return errs.Shape("%s is %v, and each axis of a table must be from 1 to %d", t.Name, t.Layout, longestAxis)
			}
		}
	}
	for _, b := range f.Score.Bounds {
		r := [2]float64{b.Index.Value(), b.Index.Value()}
		if b.Index.Op == expr.Input {
			r = ranges[b.Index.Args[0]]
		}
		if t := f.Tables[b.Table]; r[0] < 0 || r[1] >= float64(t.Size(b.Axis)) {
			return errs.Shape("%s is %v, and Modify reads its axis %d from %.0f to %.0f", t.Name, t.Layout, b.Axis, r[0], r[1])
		}
	}
	return nil
}

// checkOf returns what a fault of an index is reported under, and the bound of the index.
func (f Formula) checkOf(axis int) (name string, bound int) {
	t, axis := f.Tables[axis/expr.MaxTableRank], axis%expr.MaxTableRank
	return fmt.Sprintf("Modify's index into axis %d of %s", axis, t.Name), t.Size(axis)
}

// Learn queues the gradients of the tables, of which any may be absent. pass adds the terms of
// one read to the sums. There are at most so many, which is the entries of all the heads.
func (f Formula) Learn(c *core.Call, grads []core.View, terms int, pass func(want expr.Want, sums fixed.Sums)) {
	for table, grad := range grads {
		if !grad.Present() {
			continue
		}
		reads := f.readsOf(table)
		if len(reads) == 0 {
			pointwise.Fill(c, grad, 0)
			continue
		}
		sums := fixed.New(c, grad.Len(), terms*len(reads))
		for _, r := range reads {
			pass(expr.Want{Partial: true, Read: r}, sums)
		}
		sums.Round(c, grad)
	}
}

// readsOf lists the reads that give a table a gradient.
func (f Formula) readsOf(table int) (reads []int) {
	if !f.Present() { // The call has no entries.
		return nil
	}
	for r, read := range f.Score.Reads {
		if read.Table == table && read.Differentiable {
			reads = append(reads, r)
		}
	}
	return reads
}
