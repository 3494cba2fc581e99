package blas

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// offsetsCPU returns the first row of each segment, and the end of the last. After
// a bad size, which it reports, they are all 0.
func offsetsCPU(call *core.Call, sizes core.View, rows int) core.View {
	each, sum := call.CheckHostIndex(sizes.Name, rows+1), call.CheckHostIndex(sumOfSizes, rows+1)
	sizes, offsets := pointwise.Packed(call, sizes), call.Scratch(num.Int32, sizes.Len()+1)
	call.Run(func() {
		offsets := core.Slice[int32](offsets)
		offsets[0] = 0
		for s, size := range core.Slice[int32](sizes) {
			offsets[s+1] = int32(min(int64(offsets[s])+int64(size), math.MaxInt32))
			if !each.Allows(size) || !sum.Allows(offsets[s+1]) {
				clear(offsets)
				return
			}
		}
	})
	return offsets
}

func raggedCPU(call *core.Call, r ragged, offsets core.View) {
	staging, compute := pointwise.NewStaging(call), r.x.Type.Compute()
	if isHalf(r.x.Type) {
		dst, operand := &r.y, &r.w
		if r.outer {
			dst, operand = operand, dst
		}
		r.x, *operand = pointwise.PackedAs(call, r.x, compute), pointwise.PackedAs(call, *operand, compute)
		if r.beta != 0 {
			*dst = staging.InOut(*dst, compute)
		} else {
			*dst = staging.Out(*dst, compute)
		}
	}
	multiply := gemmItems[float32]
	if compute == num.Float64 {
		multiply = gemmItems[float64]
	}
	call.Run(func() {
		offsets := core.Slice[int32](offsets)
		parallel.For(len(offsets), 1, func(s, _ int) {
			if p := r.segment(offsets, s); p.c.Present() && p.c.Len() > 0 {
				multiply(new(p.simplified()))
			}
		})
	})
	staging.Finish()
}

// segment returns the product of segment s. After the last come the rows that are
// left, which have no matrix.
func (r ragged) segment(offsets []int32, s int) product {
	switch {
	case s < len(offsets)-1:
		return r.withWeight(s).product(int(offsets[s]), int(offsets[s+1]))
	case r.outer:
		return product{}
	}
	r.alpha = 0
	return r.product(int(offsets[s]), r.x.Size(0))
}
