package blas

import (
	"math"
	"math/bits"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

// These are the figures of team.cuh.
const (
	teamThreads = 128 // in a block
	warpBits    = 5
	warpLanes   = 1 << warpBits
)

// teams cuts each warp into teams of lanes that share a sum.
type teams struct{ laneBits, gapBits int32 }

// adjacentTeams returns teams of adjacent lanes: the fewest that are at least
// the given number, or a whole warp.
func adjacentTeams(lanes int) teams {
	return teams{laneBits: int32(min(bits.Len(uint(max(lanes, 1)-1)), warpBits))}
}

// wovenTeams is like adjacentTeams, but adjacent threads are in adjacent teams.
func wovenTeams(lanes int) teams {
	t := adjacentTeams(lanes)
	t.gapBits = warpBits - t.laneBits
	return t
}

func (t teams) lanes() int { return 1 << t.laneBits }

// warps returns how many warps hold n teams.
func (t teams) warps(n int) int { return num.CeilDiv(n, warpLanes>>t.laneBits) }

func warpGrid(warps int) cuda.Grid {
	return cuda.Grid{Blocks: num.CeilDiv(warps, teamThreads/warpLanes), Threads: teamThreads, Early: true}
}

// pieceDepth returns how many of a sum's terms one team takes, round at a time.
// Uncut, the sums would occupy the given warps. They are cut if those are too few
// to keep the memory busy, or if the sums are uneven, and then more finely.
func pieceDepth(gpu *cuda.Device, warps, terms, round int, uneven bool) int {
	const (
		enough, wanted, wantedIfUneven = 16, 64, 192 // warps for each SM
		fewestRounds                   = 8
		mostPieces                     = 4096 // which one warp has to add up
	)
	pieces := 1
	if uneven {
		pieces = num.CeilDiv(gpu.SMs*wantedIfUneven, warps)
	} else if warps < gpu.SMs*enough {
		pieces = num.CeilDiv(gpu.SMs*wanted, warps)
	}
	return max(num.CeilDiv(terms, min(pieces, mostPieces)*round), fewestRounds) * round
}

// divisor lets a kernel divide by a multiplication.
type divisor struct {
	value   int
	inverse uint64
}

func newDivisor(n int) divisor { return divisor{n, math.MaxUint64 / uint64(n)} }

// axes tells a kernel where the items of its operands start, from the last batch
// axis to the first. Groups has a divisor for each operand, and Strides a
// [layout.MaxRank]int.
type axes[Groups, Strides any] struct {
	rank   int
	size   [layout.MaxRank]divisor
	group  Groups
	stride Strides
}

// newAxes starts the axes of the results that b serves.
func newAxes[Groups, Strides any](b batching) (a axes[Groups, Strides]) {
	a.rank = b.Rank
	for axis := range b.Rank {
		a.size[axis] = newDivisor(b.Size(-1 - axis))
	}
	return a
}

// forKernel returns the group and the strides of b, for axes.
func (b batching) forKernel() (group divisor, strides [layout.MaxRank]int) {
	for axis := range b.Rank {
		strides[axis] = b.Step(-1 - axis)
	}
	return newDivisor(b.group), strides
}
