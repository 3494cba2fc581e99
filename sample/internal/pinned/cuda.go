package pinned

import (
	"math/bits"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/kernel/divisor"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var pinnedKernels cuda.Module

//cuda:shared
const (
	mostPieces = 128
	// A lane reads a chunk, and the bus is fastest for whole lines.
	chunkBytes, lineBytes = 16, 128
	fetchThreads          = 1024
	// wide elements of a row go to one lane, where the rows are aligned for that.
	wide = 4
)

// fetchBlocks is the fewest that fill PCIe 5.
const fetchBlocks = 4

// index finds the rows of a cache.
type index struct {
	rank, filled          cuda.Ptr
	counts, missing, slot cuda.Ptr
}

//cuda:shared
type gatherArgs struct {
	index                                  index
	dst, nodes                             cuda.Ptr
	values, mean, deviation, divisors      cuda.Ptr
	rowBytes, slotBytes                    int64
	lines                                  divisor.Int64
	slotsInPiece                           divisor.Uint32
	count, width, kept, slots, laneBits, _ int32
	from, to                               num.Type
	pieces                                 [mostPieces]cuda.Ptr
}

// newArgs returns those that do not depend on the slots.
func (k *cache) newArgs(c *core.Call, dst core.View) gatherArgs {
	return gatherArgs{
		values: k.memory.values.Ptr, divisors: k.memory.divisors.Ptr,
		mean: c.In("the features", k.mean).Ptr(), deviation: c.In("the features", k.deviation).Ptr(),
		rowBytes: int64(k.rowBytes()), slotBytes: int64(k.slotBytes), width: int32(k.table.width), from: k.table.elem, to: dst.Type,
		lines: divisor.NewInt64(k.span(lineBytes) / lineBytes), slotsInPiece: divisor.NewUint32(min(k.slotsInPiece, k.table.rows)),
	}
}

// aim completes a for one launch.
func (k *cache) aim(a *gatherArgs, dst, nodes core.View) {
	a.dst, a.nodes, a.count, a.kept, a.slots = dst.Ptr(), nodes.Ptr(), int32(nodes.Len()), int32(k.kept), int32(k.slots())
	if a.slots > 0 {
		a.index = k.index()
	}
	for i := 1; i < k.spare.Pieces(); i++ {
		a.pieces[i-1] = k.spare.Piece(i)
	}
}

// fetch fills slots with the rows that are missing, as far as there are any.
func (k *cache) fetch(c *core.Call, a gatherArgs) {
	if a.slots == 0 {
		return
	}
	k.spare.InTurn(c, func() {
		zero(c, a.index.counts, 2)
		core.Launch(c, &pinnedKernels, "pinned_locate", sparse.EachOf(int(a.count)), a)
		core.Launch(c, &pinnedKernels, "pinned_fetch", cuda.Grid{Blocks: fetchBlocks, Threads: fetchThreads}, a)
	})
}

func (k *cache) convert(c *core.Call, a gatherArgs) {
	kernel, packs := "pinned_convert_"+a.from.String(), int(a.width)
	if packs%wide == 0 && int(a.values)%(wide*a.from.Size()) == 0 && int(a.dst)%(wide*a.to.Size()) == 0 {
		kernel, packs = kernel+"_wide", packs/wide
	}
	// Half a warp has more rows in flight, and still reads whole lines.
	if a.laneBits = int32(min(bits.Len(uint(packs-1)), 5)); packs <= 64 {
		a.laneBits = min(a.laneBits, 4)
	}
	grid := sparse.EachOf(int(a.count) << a.laneBits)
	core.Launch(c, &pinnedKernels, kernel, grid, a)
}
