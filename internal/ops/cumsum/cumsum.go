// Package cumsum takes running sums along an axis, in an order that depends only on
// the back end and on the shapes and strides.
package cumsum

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// Run sets dst to the running sums of x, from the start of the axis or, backward, from its
// end. They have one shape and type, and are apart or the very same view. Once the call
// has failed it does nothing.
func Run(c *core.Call, dst, x core.View, axis int, backward bool) {
	if c.Err() != nil || dst.Len() == 0 {
		return
	}
	if c.GPU() != nil && suitsColumns(dst, x, axis) {
		columnsCUDA(c, dst, x, axis, backward)
		return
	}
	staging := pointwise.NewStaging(c)
	x = pointwise.Packed(c, x.With(x.Swap(axis, -1)))
	dst = staging.Out(dst.With(dst.Swap(axis, -1)), dst.Type)
	switch {
	case c.GPU() != nil:
		rowsCUDA(c, dst, x, backward)
	case x.Type == num.Int32:
		rowsCPU[float64, int64](c, dst, x, backward)
	case x.Type == num.Float32:
		rowsCPU[float32, float64](c, dst, x, backward)
	default:
		rowsCPU[float64, float64](c, dst, x, backward)
	}
	staging.Finish()
}

func rowsCPU[F num.Native, Sum int64 | float64](c *core.Call, dst, x core.View, backward bool) {
	overflow := pointwise.OverflowOnHost(c, x.Type)
	c.Run(func() { sumRows[F, Sum](dst, x, backward, overflow) })
}

// sumRows adds one term after another. A Sum in float32 would lose the terms of a long row.
func sumRows[F num.Native, Sum int64 | float64](dst, x core.View, backward bool, overflow pointwise.HostOverflow) {
	to, from, n := pointwise.Flatten[F](dst), pointwise.Flatten[F](x), x.Size(-1)
	parallel.For(x.Len()/n, pointwise.Grain/n, func(firstRow, endRow int) {
		var spare [pointwise.Chunk]F
		var sum Sum
		left := n // in the row
		for done, all := 0, (endRow-firstRow)*n; done < all; done += len(spare) {
			size := min(len(spare), all-done)
			start, i, step := firstRow*n+done, 0, 1
			if backward {
				start, i, step = endRow*n-done-size, size-1, -1
			}
			terms, sums := from.Read(start, spare[:size]), to.Room(start, spare[:size])
			for range size {
				sum += Sum(terms[i])
				sums[i], i = F(sum), i+step
				if left--; left == 0 {
					sum, left = 0, n
				}
			}
			pointwise.CheckFit(overflow, sums)
			to.Write(start, sums)
		}
	})
}
