// Package refill copies many arrays to the starts of longer ones, in one launch.
package refill

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var refillKernels cuda.Module

// Copy is two contiguous arrays of one type. Src may be absent.
type Copy struct {
	Dst, Src core.View
	// Rest is what the other elements of Dst get. It is 0 unless they are int32.
	Rest int32
}

//cuda:shared
const mostCopies = 24

// copyArgs counts in units of 4 bytes, or in half precision of 2.
//
//cuda:shared
type copyArgs struct {
	dst, src      cuda.Ptr
	copied, units int64
	firstBlock    uint32
	rest          int32
	halves        bool
	_             [7]byte
}

//cuda:shared
type refillArgs struct {
	copies [mostCopies]copyArgs
	count  int64
}

// Run queues the copies.
func Run(c *core.Call, copies []Copy) {
	if c.GPU() == nil {
		c.Run(func() { onCPU(copies) })
		return
	}
	for some := range slices.Chunk(copies, mostCopies) {
		args, grid := refillArgs{count: int64(len(some))}, sparse.EachOf(0)
		for i, k := range some {
			unit := min(k.Dst.Type.Size(), 4)
			units := func(v core.View) int { return v.Len() * v.Type.Size() / unit }
			args.copies[i] = copyArgs{dst: k.Dst.Ptr(), src: k.Src.Ptr(), units: int64(units(k.Dst)), firstBlock: uint32(grid.Blocks), rest: k.Rest, halves: unit == 2}
			if k.Src.Present() {
				args.copies[i].copied = int64(units(k.Src))
			}
			grid.Blocks += sparse.EachOf(units(k.Dst)).Blocks
		}
		core.Launch(c, &refillKernels, "refill", grid, args)
	}
}

func onCPU(copies []Copy) {
	for _, k := range copies {
		dst := core.Bytes(k.Dst)
		copied := copy(dst, core.Bytes(k.Src))
		if clear(dst[copied:]); k.Rest != 0 {
			rest := core.Slice[int32](k.Dst)[copied/num.Int32.Size():]
			for i := range rest {
				rest[i] = k.Rest
			}
		}
	}
}
