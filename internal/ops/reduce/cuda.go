package reduce

import (
	"math/bits"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

var foldKernels cuda.Module

//cuda:shared
const (
	threads    = 256
	inFlight   = 8  // loads of a thread
	stateBytes = 16 // at most, of an output's running result
)

//cuda:shared
type foldArgs struct {
	dst, x, partials      cuda.Ptr
	batch                 core.Batch[[2][layout.MaxRank]int64]
	outputs, length, step int64
	pieceLength           int64
	divisor               int64
	pieces, group, lanes  int32
	interleaved           int32
}

func onCUDA(c *core.Call, kernel string, p problem) {
	// Enough blocks to fill any GPU. The figure is fixed, and with it the order of a sum.
	const enoughBlocks, fewestRounds = 2048, 4
	args := foldArgs{
		dst: p.dst.Ptr(), x: p.first.Ptr(),
		batch:   core.NewBatch[[2][layout.MaxRank]int64](p.dst.Layout, p.first.Layout),
		outputs: int64(p.dst.Len()), step: int64(p.step), divisor: int64(p.divisor),
	}
	groups := args.share(p.length, p.width())
	round := int(args.lanes) * inFlight
	rounds := max(num.CeilDiv(p.length, round*max(enoughBlocks/groups, 1)), fewestRounds)
	pieces := num.CeilDiv(p.length, rounds*round)
	args.pieceLength, args.pieces = int64(rounds*round), int32(pieces)
	if pieces > 1 {
		args.partials = c.Scratch(num.Float64, p.dst.Len(), pieces, stateBytes/8).Ptr()
	}
	name := "fold_" + kernel + "_" + p.first.Type.String()
	core.Launch(c, &foldKernels, name, cuda.Grid{Blocks: groups * pieces, Threads: threads}, args)
	if pieces > 1 {
		groups = args.share(pieces, 1)
		args.x, args.partials, args.step, args.pieceLength, args.pieces = args.partials, 0, 1, int64(pieces), 1
		core.Launch(c, &foldKernels, name+"_merge", cuda.Grid{Blocks: groups, Threads: threads}, args)
	}
}

// share divides a block into a group of outputs and the lanes of each, so that
// adjacent threads read adjacent memory. It returns the number of groups.
func (a *foldArgs) share(length, width int) int {
	const widestGroup = 64 // A wider one would leave a short column to few blocks.
	lanes := min(1<<bits.Len(uint(num.CeilDiv(length, inFlight)-1)), threads)
	a.interleaved = 0
	if width > 1 {
		lanes = min(lanes, threads/min(width, widestGroup))
		a.interleaved = 1
	}
	a.length, a.lanes, a.group = int64(length), int32(lanes), int32(threads/lanes)
	return num.CeilDiv(int(a.outputs), int(a.group))
}
