// Package order finds the elements of each line of a view that come first in a
// stable sort. NaN is larger than any number, and −0 equals 0.
//
// The functions trust their arguments, and do nothing once the call has failed.
// The lines run along the last axis, and have fewer than 2³¹ elements.
package order

import (
	"math"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// ArgSort sets indices to the places of x's elements in sorted order.
func ArgSort(c *core.Call, indices, x core.View, descending bool) {
	run(c, core.View{}, indices, x, newOrdering(x.Type, descending, false))
}

// TopK sets indices to the places of the largest elements of x, with −1 for −Inf,
// and values, if it is present, to those elements.
func TopK(c *core.Call, values, indices, x core.View) {
	run(c, values, indices, x, newOrdering(x.Type, true, true))
}

// ordering maps the bits of an element to an unsigned key, which rises in sorted order.
//
//cuda:shared
type ordering struct {
	infinity uint64 // its bits, or 0 for integers
	flip     uint64 // all ones to descend
	masked   uint64 // the bits of an element that gets the index −1, or 0 for none
}

func newOrdering(t num.Type, descending, masks bool) (o ordering) {
	switch inf := math.Inf(1); t {
	case num.Float64:
		o.infinity = math.Float64bits(inf)
	case num.Float32:
		o.infinity = uint64(math.Float32bits(float32(inf)))
	case num.Float16:
		o.infinity = uint64(half.NewFloat16(inf).Bits())
	case num.BFloat16:
		o.infinity = uint64(half.NewBFloat16(inf).Bits())
	}
	if descending {
		o.flip = math.MaxUint64
	}
	if masks && t != num.Int32 {
		o.masked = o.infinity | 1<<(8*t.Size()-1)
	}
	return o
}

// problem is contiguous matrices. A row of values and of indices takes the first k of a row of x.
type problem struct {
	values, indices, x core.View
	ordering
}

func (p problem) sizes() (rows, n, k int) { return p.x.Size(0), p.x.Size(1), p.indices.Size(1) }

func run(c *core.Call, values, indices, x core.View, o ordering) {
	if c.Err() != nil || indices.Len() == 0 {
		return
	}
	rows, k := indices.Leading(1).Len(), indices.Size(-1)
	matrix := func(v core.View, cols int) core.View {
		l := layout.RowMajor(rows, cols)
		l.Offset = v.Offset
		return v.With(l)
	}
	staging := pointwise.NewStaging(c)
	p := problem{indices: matrix(staging.Out(indices, num.Int32), k), x: matrix(pointwise.Packed(c, x), x.Size(-1)), ordering: o}
	if values.Present() {
		p.values = matrix(staging.Out(values, x.Type), k)
	}
	switch {
	case c.GPU() != nil:
		p.onCUDA(c)
	case x.Type.Size() == 2:
		c.Run(func() { onCPU[uint16](p) })
	case x.Type.Size() == 4:
		c.Run(func() { onCPU[uint32](p) })
	default:
		c.Run(func() { onCPU[uint64](p) })
	}
	staging.Finish()
}
