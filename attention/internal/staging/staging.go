// Package staging gives the tensor cores' kernels matrices whose rows are whole, aligned packs.
package staging

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

const packElements = sparse.PackBytes / 2

// Staging substitutes scratch for the views that the kernels cannot take.
type Staging struct {
	call *core.Call
	*pointwise.Staging
}

// New returns a Staging, whose Finish the caller defers.
func New(c *core.Call) Staging { return Staging{c, pointwise.NewStaging(c)} }

// PackedIn returns v with rows of whole, aligned packs, padded with zeros.
func (s Staging) PackedIn(v core.View) core.View {
	if sparse.InPacks(v) {
		return v
	}
	width := v.Size(-1)
	v = pointwise.Restride(s.call, v, v.Type, inPacks(width))
	v.Shape[v.Rank-1] = inPacks(width)
	padding := v.Narrow(-1, width, inPacks(width))
	for axis := range v.Rank - 1 {
		if padding.Stride[axis] == 0 {
			padding.Shape[axis] = 1
		}
	}
	pointwise.Fill(s.call, v.With(padding), 0)
	return v
}

// PackedOut is PackedIn for a destination, which may be absent.
func (s Staging) PackedOut(v core.View) core.View {
	if !v.Present() || sparse.InPacks(v) {
		return v
	}
	shape := v.Dims()
	shape[v.Rank-1] = inPacks(v.Size(-1))
	staged := s.call.Scratch(v.Type, shape...)
	s.Substitute(v, staged.With(staged.Narrow(-1, 0, v.Size(-1))))
	return staged
}

func inPacks(width int) int { return num.CeilDiv(width, packElements) * packElements }

// ReshapedIn returns the elements of v, or of a copy, in another shape.
func (s Staging) ReshapedIn(v core.View, shape []int) core.View {
	if l, ok := v.Reshape(shape...); ok && sparse.InPacks(v.With(l)) {
		return v.With(l)
	}
	staged := s.call.Scratch(v.Type, v.Dims()...)
	pointwise.Copy(s.call, staged, v)
	return staged.With(layout.RowMajor(shape...))
}

// ReshapedOut is ReshapedIn for a destination, which may be absent.
func (s Staging) ReshapedOut(v core.View, shape []int) core.View {
	if !v.Present() {
		return v
	}
	staged := s.Out(v, v.Type)
	staged.Layout, _ = staged.Reshape(shape...)
	return staged
}
