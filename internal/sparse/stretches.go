package sparse

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

//cuda:shared
const (
	stretchThreads = 1024
	stretchTile    = 4 * stretchThreads
)

// stretches cuts the terms of a prefix sum into one stretch for each block. See stretches.cuh.
type stretches struct {
	sums    cuda.Ptr
	n, each int64
}

// stretchesOf cuts n terms, which are as much work as so many plain ones.
func stretchesOf(c *core.Call, n, work int) (stretches, cuda.Grid) {
	s, grid := stretches{n: int64(n), each: int64(n)}, cuda.Grid{Blocks: 1, Threads: stretchThreads, Dependent: true}
	if work > 2*stretchTile { // Less takes a block no longer than a second launch would.
		grid.Blocks = min(num.CeilDiv(work, stretchTile), stretchThreads)
		s.sums, s.each = c.Scratch(num.Float64, grid.Blocks).Ptr(), int64(num.CeilDiv(n, grid.Blocks))
	}
	return s, grid
}

// scanKernels returns the kernels that a prefix sum launches: name_sums, unless there is one stretch, and name_scan.
func scanKernels(name string, grid cuda.Grid) []string {
	if grid.Blocks == 1 {
		return []string{name + "_scan"}
	}
	return []string{name + "_sums", name + "_scan"}
}
