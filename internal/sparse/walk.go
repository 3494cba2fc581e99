package sparse

import (
	"math/bits"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

const warp = 32

// Schedule describes a launch of a kernel that shares out entries by a Split.
type Schedule struct {
	// These are those of the kernel's variant.
	Lanes    int // in a group; a power of two
	Batch    int // entries that a group takes in a round
	Resident int // threads that fit on an SM, and the most in a block

	Tiles    int // of columns
	Items    int // in the batch of operands
	RowBytes int // that are gathered for an entry, in one tile

	// These are found by measurement.
	Threads   int // in a block, unless one block for each SM is better
	WarpBytes int // of the rows that a warp takes, where the gathered ones outgrow L2
}

// Split is how the entries are divided among blocks and warps. See walk.cuh.
type Split struct {
	lanes, chunk, blocks, tiles uint32
	count                       Count
	round, waveRound            uint32
}

// Degree returns the mean length of a row, rounded up.
func (s Structure) Degree() int { return num.CeilDiv(max(s.Entries, 1), max(s.Rows, 1)) }

// LongRow is the mean length from which most batches lie within one row.
const LongRow = 32

// FitsL2 tells whether the gathered rows, of the given bytes each, stay in L2
// beside what streams through it.
func (s Structure) FitsL2(gpu *cuda.Device, rowBytes int) bool { return s.Cols*rowBytes <= gpu.L2/5*4 }

// shape chooses the most entries for a warp, and the threads of a block.
func (plan Schedule) shape(gpu *cuda.Device, s Structure) (chunk, threads int) {
	const longChunk = 4096
	chunk = longChunk
	if !s.FitsL2(gpu, plan.RowBytes) {
		// Only the neighbours of the rows in flight can stay in L2, so those must
		// be few. Short blocks also even out what the rows' stores cost.
		least := max(plan.WarpBytes/64, 64)
		most := min(max(8*s.Degree(), 1024), longChunk)
		chunk = min(max(s.Degree()*plan.WarpBytes/plan.RowBytes, least), most)
	}
	// With one block an SM, neighbouring rows share an L1. But the SM idles while
	// a block ends, so that takes long blocks, and locality or a single wave.
	if chunk >= longChunk/2 && (s.Local || s.Entries <= gpu.SMs*plan.Resident/warp*chunk) {
		return chunk, plan.Resident
	}
	return chunk, plan.Threads
}

// split shares out the entries of s so that the blocks make whole waves.
func (plan Schedule) split(gpu *cuda.Device, s Structure, mostThreads int) (Split, cuda.Grid) {
	most, threads := plan.shape(gpu, s)
	if threads > mostThreads {
		threads = plan.Threads
	}
	sweeps, round := plan.Tiles*plan.Items, warp/plan.Lanes*plan.Batch
	// Where no warp has a second round, smaller blocks spread the work over more SMs.
	const fewestThreads = 128
	for threads > fewestThreads && threads%(2*warp) == 0 && num.CeilDiv(s.Entries, round)*sweeps <= gpu.SMs*threads/(2*warp) {
		threads /= 2
	}
	warps := threads / warp
	// Sweeps share the GPU as far as their gathered rows fit in L2. If they take
	// turns, half of it is left for those that follow.
	wave, sharers := gpu.SMs*(plan.Resident/threads), sweeps
	if fit := gpu.L2 / max(s.Cols*plan.RowBytes, 1); fit < sweeps {
		sharers = max(fit/2, 1)
	}
	entries := max(s.Entries, 1)
	waves := num.CeilDiv(entries*sharers, wave*warps*most)
	blocks := max(waves*wave/sharers, 1)
	chunk := num.CeilDiv(entries, blocks*warps*round) * round
	// Empty rows need blocks too, each of whose groups clears a few.
	empty := min(blocks, num.CeilDiv((s.Rows-max(s.filled, 0))*plan.Lanes, 4*threads))
	blocks = max(num.CeilDiv(s.Entries, warps*chunk), empty)
	waveRound := min(blocks, max(wave/sharers, 1)) * warps * round
	return Split{uint32(plan.Lanes), uint32(chunk), uint32(blocks), uint32(plan.Tiles), s.Count(), uint32(round), uint32(waveRound)},
		cuda.Grid{Blocks: blocks * sweeps, Threads: threads, Dependent: true}
}

// Split prepares a launch of a kernel that works on each entry by itself.
func (plan Schedule) Split(gpu *cuda.Device, s Structure) (Split, cuda.Grid) {
	return plan.split(gpu, s, plan.Resident)
}

// Walk is what reduceRows in walk.cuh takes.
type Walk struct {
	rows                   Rows
	split                  Split
	parts, arrivals, swaps cuda.Ptr
}

// Unsplit returns s for a kernel that has the arguments of a walk, and shares out the entries itself.
func (s Structure) Unsplit() Walk { return Walk{rows: s.Device(), split: Split{count: s.Count()}} }

// mostSwapBytes is the largest sum of a lane that two blocks exchange directly.
//
//cuda:shared
const mostSwapBytes = 32

// Walk prepares a launch of reduceRows, whose lanes each sum sumBytes.
func (plan Schedule) Walk(c *core.Call, s Structure, sumBytes int) (Walk, cuda.Grid) {
	const mostShared = 40 << 10
	partBytes := 2 * plan.Lanes * sumBytes
	split, grid := plan.split(c.GPU(), s, mostShared/partBytes*warp)
	grid.Shared = grid.Threads / warp * partBytes
	w := Walk{rows: s.Device(), split: split}
	if split.blocks > 1 {
		w.parts, w.arrivals = c.Scratch(num.Int32, grid.Blocks, partBytes/4).Ptr(), c.Counters(grid.Blocks)
		// That saves a microsecond, which is not worth clearing more counters for.
		if first := grid.Blocks + grid.Blocks%2; sumBytes <= mostSwapBytes && first+grid.Blocks*partBytes/4 <= core.KeptCounters {
			w.swaps = w.arrivals + cuda.Ptr(4*first)
		}
	}
	return w, grid
}

// LanesFor returns the group, of least to most lanes, that covers a width with
// the given columns a lane.
func LanesFor(width, columns, least, most int) int {
	return min(max(1<<bits.Len(uint(max(num.CeilDiv(width, columns), 1)-1)), least), most)
}
