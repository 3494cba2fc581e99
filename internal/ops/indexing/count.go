package indexing

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

var countKernels cuda.Module

//cuda:shared
const (
	countThreads = 256
	threadIDs    = 16
	sharedBins   = 4096
)

//cuda:shared
type countArgs struct {
	counts, ids cuda.Ptr
	n           int64
	check       core.IndexCheck
}

// Count sets each element of the vector counts to how often its index is among ids,
// which have any shape, and are fewer than 2³¹.
func Count(c *core.Call, counts, ids core.View) { count(c, counts, ids, core.BadIndex(ids.Name)) }

// Forbid reports a fault if any of the int32 flags is not 0.
func Forbid(c *core.Call, flags core.View, fault string) {
	count(c, c.Scratch(num.Int32, 1), flags, fault)
}

func count(c *core.Call, counts, ids core.View, fault string) {
	staging := pointwise.NewStaging(c)
	counts, ids = staging.Out(counts, num.Int32), pointwise.Packed(c, ids)
	if c.Clear(counts); c.GPU() != nil {
		grid := cuda.Grid{Blocks: num.CeilDiv(ids.Len(), countThreads*threadIDs), Threads: countThreads}
		core.Launch(c, &countKernels, "index_count", grid, countArgs{counts.Ptr(), ids.Ptr(), int64(ids.Len()), c.Check(fault, counts.Len())})
	} else {
		check := c.CheckOnHost(fault, counts.Len())
		c.Run(func() {
			counts := core.Slice[int32](counts)
			for _, id := range core.Slice[int32](ids) {
				if check.Allows(id) {
					counts[id]++
				}
			}
		})
	}
	staging.Finish()
}
