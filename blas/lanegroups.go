package blas

import (
	"math/bits"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/kernel/divisor"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

// vectorThreads is the size of a block in the kernels on vectors.
//
//cuda:shared
const vectorThreads = 128

const (
	warpBits  = 5
	warpLanes = 1 << warpBits
)

// laneGroups cuts each warp into groups of lanes that share a sum.
type laneGroups struct{ laneBits, gapBits int32 }

// adjacentGroups returns groups of adjacent lanes: the fewest that are at least
// the given number, or a whole warp.
func adjacentGroups(lanes int) laneGroups {
	return laneGroups{laneBits: int32(min(bits.Len(uint(max(lanes, 1)-1)), warpBits))}
}

// interleavedGroups is like adjacentGroups, but adjacent threads are in adjacent groups.
func interleavedGroups(lanes int) laneGroups {
	g := adjacentGroups(lanes)
	g.gapBits = warpBits - g.laneBits
	return g
}

func (g laneGroups) lanes() int { return 1 << g.laneBits }

// warps returns how many warps hold n groups.
func (g laneGroups) warps(n int) int { return num.CeilDiv(n, warpLanes>>g.laneBits) }

func warpGrid(warps int) cuda.Grid {
	return cuda.Grid{Blocks: num.CeilDiv(warps, vectorThreads/warpLanes), Threads: vectorThreads, Dependent: true}
}

// pieceDepth returns how many of a sum's terms one group takes, round at a time.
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

// axes tells a kernel where the items of its operands start, from the last batch
// axis to the first. Groups has a divisor for each operand, and Strides a
// [layout.MaxRank]int.
type axes[Groups, Strides any] struct {
	rank   int
	size   [layout.MaxRank]divisor.Int64
	group  Groups
	stride Strides
}

// newAxes starts the axes of the results that b serves.
func newAxes[Groups, Strides any](b batching) (a axes[Groups, Strides]) {
	a.rank = b.Rank
	for axis := range b.Rank {
		a.size[axis] = divisor.NewInt64(b.Size(-1 - axis))
	}
	return a
}

// forKernel returns the group and the strides of b, for axes.
func (b batching) forKernel() (group divisor.Int64, strides [layout.MaxRank]int) {
	for axis := range b.Rank {
		strides[axis] = b.Step(-1 - axis)
	}
	return divisor.NewInt64(b.group), strides
}
