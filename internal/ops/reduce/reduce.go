// Package reduce folds axes of a view, in an order that depends only on its
// shape, strides and alignment.
//
// The functions trust their arguments, and do nothing once the call has failed.
// The destination has the rank of x, with length 1 on the axes to fold. The
// fold of no terms is 0.
//
// A new reduction needs a folder in cpu.go and one in fold.cu.
package reduce

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// Sum sets dst to the sums of x, accumulated in x's compute type. Both have one
// type.
func Sum(c *core.Call, dst, x core.View) { sumOver(c, dst, x, 1) }

// Mean is [Sum] divided by the number of terms, before it is rounded.
func Mean(c *core.Call, dst, x core.View) { sumOver(c, dst, x, x.Len()/max(dst.Len(), 1)) }

func sumOver(c *core.Call, dst, x core.View, divisor int) {
	run(c, dst, x, divisor, "sum", onCPU[float32, sum[float32]], onCPU[float64, sum[float64]])
}

// Max sets dst to the largest elements of x, which has its type. A NaN is largest.
func Max(c *core.Call, dst, x core.View) {
	run(c, dst, x, 1, "max", onCPU[float32, largest[float32]], onCPU[float64, largest[float64]])
}

// ArgMax sets the int32 dst to where x is largest along its one folded axis,
// which is not empty. A NaN is largest, and in a tie the lowest index wins.
func ArgMax(c *core.Call, dst, x core.View) {
	run(c, dst, x, 1, "argmax", onCPU[float32, argMax[float32]], onCPU[float64, argMax[float64]])
}

func run(c *core.Call, dst, x core.View, divisor int, kernel string, float32s, float64s func(*core.Call, problem)) {
	if c.Err() != nil || dst.Len() == 0 {
		return
	}
	if x.Len() == 0 {
		pointwise.Fill(c, dst, 0)
		return
	}
	p := arrange(c, dst, x)
	p.divisor = float64(divisor)
	switch {
	case c.GPU() != nil:
		onCUDA(c, kernel, p)
	case x.Type.Compute() == num.Float64:
		float64s(c, p)
	default:
		float32s(c, p)
	}
}

// problem is a reduction of one axis.
type problem struct {
	dst, first   core.View // the outputs, and the first term of each, in the order of x's memory
	length, step int       // of the folded axis
	inner        int       // how many of the last axes of first have a shorter stride than step
	divisor      float64   // of a sum
}

// width returns how many outputs have their terms interleaved in memory.
func (p problem) width() int { return p.dst.Len() / p.dst.Leading(p.inner).Len() }

// terms returns the terms, with the folded axis at the given place among those of first.
func (p problem) terms(axis int) core.View {
	v := p.first.With(p.first.Insert(axis))
	v.Shape[axis], v.Stride[axis] = p.length, p.step
	return v
}

func arrange(c *core.Call, dst, x core.View) problem {
	var kept, folded []int
	for _, axis := range layout.AxesByStride(x.Layout) {
		if dst.Shape[axis] == 1 {
			folded = append(folded, axis)
		} else {
			kept = append(kept, axis)
		}
	}
	terms := layout.Coalesce(layout.Pick(x.Layout, folded))
	p := problem{
		dst: dst.With(layout.Pick(dst.Layout, kept)), first: x.With(layout.Pick(x.Layout, kept)),
		length: terms.Len(), step: terms.Step(-1),
	}
	if terms.Rank > 1 { // The terms are unevenly spaced, and a copy makes one axis of them.
		packed := pointwise.Packed(c, x.With(layout.Pick(x.Layout, slices.Concat(kept, folded))))
		p.first, p.step = packed.With(packed.Leading(len(folded))), 1
	}
	for _, stride := range p.first.Stride[:p.first.Rank] {
		if stride < p.step || p.length == 1 {
			p.inner++
		}
	}
	return p
}
