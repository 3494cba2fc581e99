// Package padding writes the padding of an array, which is the rows past a count on the device.
package padding

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

var paddingKernels cuda.Module

//cuda:shared
const threads = 256

const (
	mostBlocks     = 1024 // fill any card
	elementsAtOnce = 1 << 10
)

// BadCount is the fault of a count that is not within its capacity.
const BadCount = "count of padded rows is {value}, and the capacity is {most}"

//cuda:shared
type fillArgs struct {
	row                   core.Batch[[1][layout.MaxRank]int64]
	dst, count            cuda.Ptr
	length, stride, width int64
	value                 float64
	check                 core.IndexCheck
}

// Fill sets the padding along an axis of dst to v, and leaves the true rows alone. A count
// past its capacity is reported as a bad index is.
func Fill(c *core.Call, dst core.View, axis int, n *core.Count, v float64) {
	count := c.In("the count", n.Array)
	if c.Err() != nil || dst.Len() == 0 {
		return
	}
	c.Updates(dst)
	length := dst.Size(axis)
	if c.GPU() == nil {
		check := c.CheckOnHost(BadCount, n.Capacity+1)
		c.Run(func() {
			if rows := core.Slice[int32](count)[0]; check.Allows(rows) {
				FillOnCPU(dst.With(dst.Narrow(axis, int(rows)*(length/n.Capacity), length)), v)
			}
		})
		return
	}
	grid := cuda.Grid{Blocks: min(num.CeilDiv(dst.Len(), 4*threads), mostBlocks), Threads: threads, Dependent: true}
	core.Launch(c, &paddingKernels, "padding_fill_"+dst.Type.String(), grid, fillArgs{
		row: core.NewBatch[[1][layout.MaxRank]int64](dst.Narrow(axis, 0, 1)), dst: dst.Ptr(), count: count.Ptr(),
		length: int64(length), stride: int64(dst.Stride[axis]), width: int64(dst.Len() / length), value: v,
		check: c.Check(BadCount, n.Capacity+1),
	})
}

// FillOnCPU sets all of dst to v at once, for work that has found the padding itself.
func FillOnCPU(dst core.View, v float64) {
	switch {
	case dst.Len() == 0:
	case v == 0 && dst.Contiguous():
		clear(core.Bytes(dst))
	default:
		flat, values := pointwise.Flatten[float64](dst), slices.Repeat([]float64{v}, min(dst.Len(), elementsAtOnce))
		for at := 0; at < dst.Len(); at += len(values) {
			room := flat.Room(at, values[:min(len(values), dst.Len()-at)])
			copy(room, values)
			flat.Write(at, room)
		}
	}
}
