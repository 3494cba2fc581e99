package spmm

import (
	"strconv"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cuda"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// kernel is a kernel of sum.cu or message.cu, and how to launch it.
type kernel struct {
	module   *cuda.Module
	name     string
	sumBytes int
	schedule sparse.Schedule
}

// spacedColumns is how many columns a lane of the kernels for any strides has.
const spacedColumns = 4

// prepare picks the kernel for p, and may replace p.x by a copy that is faster
// to gather.
func (p *product) prepare(c *core.Call, s sparse.Structure) kernel {
	masked := !p.picks() && (p.edges.Present() || p.backward && p.reduction != Sum)
	aligned := sparse.InPacks(p.x)
	if !aligned && sparse.WorthPacking(p.x, s.Entries) {
		p.x, aligned = sparse.Repack(c, p.x, false), true
	}
	aligned = aligned && !masked && !p.edges.Present()

	k := kernel{module: &sumKernels, name: "spaced", schedule: sparse.Schedule{Batch: 4, Threads: 1024, Items: p.items.Len(), Chunk: 2048}}
	columns, leastLanes := spacedColumns, 4
	if aligned {
		columns = sparse.PackBytes / p.x.Type.Size()
	}
	sumBytes := p.x.Type.Compute().Size()
	switch {
	case masked:
		k.module, k.name, k.schedule.Threads = &messageKernels, "masked", 512
	case p.picks():
		k.module, k.name, k.schedule.Threads, sumBytes = &messageKernels, "extreme_spaced", 512, 2*sumBytes
		if aligned {
			k.name = "extreme_aligned"
		}
	case p.width() == 1:
		k.name, columns, leastLanes = "vector", 1, 1
	case aligned && p.beta == 0 && p.reduction == Sum && sparse.InPacks(p.y):
		k.name, leastLanes = "plain", 2
	case aligned:
		k.name = "aligned"
	}
	k.sumBytes = columns * sumBytes
	k.schedule.Lanes = sparse.LanesFor(p.width(), columns, leastLanes, 8*sparse.PackBytes/p.x.Type.Size()/columns)
	k.schedule.Tiles = core.CeilDiv(p.width(), k.schedule.Lanes*columns)
	if k.name == "plain" {
		k.name += strconv.Itoa(min(k.schedule.Lanes, 8))
		if k.schedule.Lanes >= 8 {
			k.schedule.Batch = 8
		}
	}
	return k
}
