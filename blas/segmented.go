package blas

import (
	"cmp"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// SegmentedGemm multiplies each segment of the rows of x by a weight of its own,
// as relational layers and mixtures of experts do:
//
//	y[rows of s] = alpha·x[rows of s]·w[s] + beta·y[rows of s]
//
// x is m×k, w is g×k×n and y is m×n. The g segments are consecutive and have the
// given sizes, which may be 0 and add up to m. A recording keeps the sizes that it
// was captured with, and [RaggedGemm] takes sizes that change. It fails as [Gemm] does.
//
// The gradient for x is SegmentedGemm of dy and w.T(), and that for w is
// [SegmentedOuter] of x and dy.
func SegmentedGemm[T dense.Float](h *handle.Handle, y *dense.Tensor[T], alpha float64, x, w *dense.Tensor[T], beta float64, sizes []int) error {
	return core.Do((*core.Stream)(h), "blas.SegmentedGemm", func(call *core.Call) error {
		y, x, w := core.In(call, "y", y), core.In(call, "x", x), core.In(call, "w", w)
		call.Fail(checkSegments(x, w, y, sizes))
		call.Distinct(y, x, w)
		call.Accumulates(y, beta)
		bySegment(call, ragged{x: x, w: w, y: y, alpha: alpha, beta: beta}, sizes)
		return nil
	})
}

// SegmentedOuter sums the outer products of the rows of x and y over each segment:
//
//	w[s] = alpha·x[rows of s]ᵀ·y[rows of s] + beta·w[s]
//
// Shapes and sizes are those of [SegmentedGemm]. The sum of an empty segment is 0.
func SegmentedOuter[T dense.Float](h *handle.Handle, w *dense.Tensor[T], alpha float64, x, y *dense.Tensor[T], beta float64, sizes []int) error {
	return core.Do((*core.Stream)(h), "blas.SegmentedOuter", func(call *core.Call) error {
		w, x, y := core.In(call, "w", w), core.In(call, "x", x), core.In(call, "y", y)
		call.Fail(checkSegments(x, w, y, sizes))
		call.Distinct(w, x, y)
		call.Accumulates(w, beta)
		bySegment(call, ragged{x: x, w: w, y: y, alpha: alpha, beta: beta, outer: true}, sizes)
		return nil
	})
}

func checkSegmentShapes(x, w, y core.View, sizes int) error {
	if err := cmp.Or(checkRank(2, x), checkRank(3, w), checkRank(2, y)); err != nil {
		return err
	}
	if x.Size(0) != y.Size(0) || x.Size(1) != w.Size(1) || y.Size(1) != w.Size(2) {
		return errs.Shape("x is %v, w is %v, y is %v", x.Layout, w.Layout, y.Layout)
	}
	if sizes != w.Size(0) {
		return errs.Shape("w is %v, and there are %d sizes", w.Layout, sizes)
	}
	return nil
}

func checkSegments(x, w, y core.View, sizes []int) error {
	if err := checkSegmentShapes(x, w, y, len(sizes)); err != nil {
		return err
	}
	left := x.Size(0)
	for s, size := range sizes {
		if size < 0 {
			return errs.Argument("sizes[%d] is %d", s, size)
		}
		if size > left {
			return errs.Shape("x is %v, and sizes[%d] is %d where %d rows are left", x.Layout, s, size, left)
		}
		left -= size
	}
	if left > 0 {
		return errs.Shape("x is %v, and the sizes add up to %d", x.Layout, x.Size(0)-left)
	}
	return nil
}

// bySegment computes the product of each segment, unless the call has failed.
func bySegment(call *core.Call, r ragged, sizes []int) {
	if call.Err() != nil {
		return
	}
	work := segmentPipeline(r)
	if plan, ok := work.choose(call); ok {
		work.offsets = core.Constant(call, offsetsOf(sizes))
		work.launch(call, plan)
		return
	}
	group, first := make([]product, len(sizes)), 0
	for s, size := range sizes {
		group[s] = r.withWeight(s).product(first, first+size)
		first += size
	}
	grouped(call, group)
}

// offsetsOf returns the first row of each segment, and the end of the last.
func offsetsOf(sizes []int) []int32 {
	offsets := make([]int32, len(sizes)+1)
	for s, size := range sizes {
		offsets[s+1] = offsets[s] + int32(size)
	}
	return offsets
}
