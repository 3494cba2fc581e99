package sparse

import (
	"math/bits"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

const warp = 32

// Schedule is how a kernel of walk.cuh is to go over a structure.
type Schedule struct {
	Lanes   int // in a group; a power of two
	Batch   int // entries that a group takes in a round
	Threads int // in a block
	Tiles   int // of columns
	Items   int // in the batch of operands
	// Chunk is the most entries for a warp. Fewer are taken to fill the GPU.
	Chunk int
	// Together lets all sweeps share the GPU. Otherwise each fills it alone, so
	// that only one tile of the gathered operand competes for L2.
	Together bool
}

// Split is the twin of the kernels' Split.
type Split struct{ lanes, chunk, blocks, tiles uint32 }

// residentThreads is how many threads of these kernels fit on an SM.
const residentThreads = 1024

// Split shares out the entries of s so that the blocks make whole waves.
func (plan Schedule) Split(gpu *cuda.Device, s Structure) (Split, cuda.Grid) {
	sweeps, warps := plan.Tiles*plan.Items, plan.Threads/warp
	round := warp / plan.Lanes * plan.Batch
	wave, sharers := gpu.SMs*max(residentThreads/plan.Threads, 1), 1
	if plan.Together {
		sharers = max(sweeps, 1)
	}
	waves := core.CeilDiv(max(s.Entries, 1)*sharers, wave*warps*plan.Chunk)
	blocks := max(waves*wave/sharers, 1)
	chunk := core.CeilDiv(max(s.Entries, 1), blocks*warps*round) * round
	// Empty rows need blocks too, each of whose groups clears a few.
	empty := min(blocks, core.CeilDiv((s.Rows-s.filled)*plan.Lanes, 4*plan.Threads))
	blocks = max(core.CeilDiv(s.Entries, warps*chunk), empty)
	return Split{uint32(plan.Lanes), uint32(chunk), uint32(blocks), uint32(plan.Tiles)},
		cuda.Grid{Blocks: blocks * sweeps, Threads: plan.Threads}
}

// Walk is the twin of the kernels' Walk.
type Walk struct {
	Rows            Rows
	split           Split
	parts, arrivals cuda.Ptr
}

// Walk prepares a launch of reduceRows, whose lanes each sum sumBytes.
func (plan Schedule) Walk(c *core.Call, s Structure, sumBytes int) (Walk, cuda.Grid) {
	const mostShared = 32 << 10
	partBytes := 2 * plan.Lanes * sumBytes
	plan.Threads = min(plan.Threads, warp<<(bits.Len(uint(mostShared/partBytes))-1))
	split, grid := plan.Split(c.GPU(), s)
	grid.Shared = plan.Threads / warp * partBytes
	w := Walk{Rows: s.Device(), split: split}
	if split.blocks > 1 {
		w.parts, w.arrivals = c.Scratch(num.Int32, grid.Blocks, partBytes/4).Ptr(), c.Counters(grid.Blocks)
	}
	return w, grid
}

// LanesFor returns the group, of least to most lanes, that covers a width with
// the given columns a lane.
func LanesFor(width, columns, least, most int) int {
	return min(max(1<<bits.Len(uint(max(core.CeilDiv(width, columns), 1)-1)), least), most)
}
