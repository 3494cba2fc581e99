package blas

import (
	"math"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// RaggedGemm is [SegmentedGemm] with the sizes in a vector on the device, such as
// [dense.Bincount] writes. It does not wait for them, and a replay reads them again.
//
// The sizes may add up to less than m. The rows that are left belong to no segment:
// x is not read there, and y becomes beta·y, which is zeros for a beta of 0.
//
// If a size is negative, or their sum passes m, every segment counts as empty. Like a
// bad index, that is an error of the call that reads y, or anything computed from it:
// see package [handle].
func RaggedGemm[T dense.Float](h *handle.Handle, y *dense.Tensor[T], alpha float64, x, w *dense.Tensor[T], beta float64, sizes *dense.Tensor[int32]) error {
	return core.Do((*core.Stream)(h), "blas.RaggedGemm", func(call *core.Call) error {
		y, x, w, sizes := core.In(call, "y", y), core.In(call, "x", x), core.In(call, "w", w), core.In(call, "sizes", sizes)
		call.Fail(checkRagged(x, w, y, sizes))
		call.Distinct(y, x, w, sizes)
		call.Accumulates(y, beta)
		ragged{x: x, w: w, y: y, alpha: alpha, beta: beta}.run(call, sizes)
		return nil
	})
}

// RaggedOuter is [SegmentedOuter] with the sizes of [RaggedGemm]. It does not read
// the rows that belong to no segment.
func RaggedOuter[T dense.Float](h *handle.Handle, w *dense.Tensor[T], alpha float64, x, y *dense.Tensor[T], beta float64, sizes *dense.Tensor[int32]) error {
	return core.Do((*core.Stream)(h), "blas.RaggedOuter", func(call *core.Call) error {
		w, x, y, sizes := core.In(call, "w", w), core.In(call, "x", x), core.In(call, "y", y), core.In(call, "sizes", sizes)
		call.Fail(checkRagged(x, w, y, sizes))
		call.Distinct(w, x, y, sizes)
		call.Accumulates(w, beta)
		ragged{x: x, w: w, y: y, alpha: alpha, beta: beta, outer: true}.run(call, sizes)
		return nil
	})
}

func checkRagged(x, w, y, sizes core.View) error {
	const most = math.MaxInt32 - 1
	if sizes.Rank != 1 {
		return errs.Shape("sizes is %v, and must be a vector", sizes.Layout)
	}
	if err := checkSegmentShapes(x, w, y, sizes.Len()); err != nil {
		return err
	}
	if max(x.Size(0), sizes.Len()) > most {
		return errs.Shape("x is %v and w is %v, and the limit of rows and of segments is %d", x.Layout, w.Layout, most)
	}
	return nil
}

// ragged is the checked operands of RaggedGemm, or with outer those of RaggedOuter.
type ragged struct {
	x, w, y     core.View
	alpha, beta float64
	outer       bool
}

// run computes r, unless the call has failed.
func (r ragged) run(call *core.Call, sizes core.View) {
	if call.Err() != nil || r.outer && r.w.Len() == 0 || !r.outer && r.y.Len() == 0 {
		return
	}
	if call.GPU() != nil {
		raggedCUDA(call, r, offsetsCUDA(call, sizes, r.x.Size(0)))
	} else {
		raggedCPU(call, r, offsetsCPU(call, sizes, r.x.Size(0)))
	}
}

// sumOfSizes is what an error calls the sum that has passed the rows.
const sumOfSizes = "the running sum of sizes"

// product returns the product of the rows from lo up to hi, with the first matrix of w.
func (r ragged) product(lo, hi int) product {
	x, w, y := r.x.With(r.x.Narrow(0, lo, hi)), r.w.With(r.w.Drop(0)), r.y.With(r.y.Narrow(0, lo, hi))
	if r.outer {
		return product{c: w, a: transpose(x), b: y, alpha: r.alpha, beta: r.beta}
	}
	return product{c: y, a: x, b: w, alpha: r.alpha, beta: r.beta}
}

// withWeight returns r with only the matrix of segment s.
func (r ragged) withWeight(s int) ragged {
	r.w.Layout = r.w.Narrow(0, s, s+1)
	return r
}
