package spgemm

import (
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var valuesKernels cuda.Module

//cuda:shared
const (
	fewThreads = 256
	fewLanes   = 4  // of a row
	fewSteps   = 20 // the most searches of a lane

	pieceEntries = 504 // of c. Bisecting a power of two would read one bank.
	leastPiece   = 16  // entries, where a row is cut for its many terms
	pieceWords   = 512 // of a piece's bitmap
	lightRow     = 128 // entries of a. The pieces of longer rows start first.

	// Each piece of a row goes through all of a's row, so a longer one is cut into slices instead.
	longRow      = 4096
	sliceEntries = 64 // of a
)

// phase is a pass over the long rows.
type phase int32

//cuda:shared
const (
	phaseClear phase = iota
	phaseWeigh
	phaseAdd
	phaseRound
)

//cuda:shared
type agenda struct{ Heavy, Light, Slices, Drawn uint64 }

//cuda:shared
type valueArgs struct {
	a, b, c                                   lists
	x, y, z                                   sparse.Values
	batch                                     core.Batch[[3][layout.MaxRank]int64]
	heavy, light, slices, agenda, peaks, sums cuda.Ptr
	items                                     int64
	rows, entries, blocks                     uint32
	phase                                     phase
}

func (p *product) valuesCUDA(c *core.Call, items sparse.Items) {
	const warp, jobWords = 32, 3
	a, entries, n := p.a, p.c.Entries, items.Len()
	pieces, slices := min(a.Rows, entries)+entries/leastPiece, 0
	list := c.Scratch(num.Int32, pieces, jobWords).Ptr()
	counts := c.Scratch(num.Int32, int(unsafe.Sizeof(agenda{})/4))
	few := cuda.Grid{Blocks: max(1, num.CeilDiv(a.Rows, fewThreads/fewLanes)), Threads: fewThreads}
	args := valueArgs{
		a: listsOf(a.Unplanned(c)), b: listsOf(p.b.Unplanned(c)), c: listsOf(p.c.Unplanned(c)),
		x: sparse.ValuesOf(a.Values), y: sparse.ValuesOf(p.b.Values), z: sparse.ValuesOf(p.c.Values),
		batch: core.NewBatch[[3][layout.MaxRank]int64](items.Layouts(a.Values, p.b.Values, p.c.Values)...),
		heavy: list, light: list + cuda.Ptr(4*jobWords*(pieces-1)), agenda: counts.Ptr(),
		items: int64(n), rows: uint32(a.Rows), entries: uint32(entries), blocks: uint32(few.Blocks),
	}
	t := p.c.Values.Type
	if !p.noLongRows && min(a.Cols, a.Entries) > longRow {
		slices = a.Entries/longRow + a.Entries/sliceEntries
		args.slices, args.peaks = c.Scratch(num.Int32, slices, jobWords).Ptr(), c.Scratch(num.Int32, n, entries).Ptr()
		args.sums = c.Scratch(t.Compute(), n, entries, 2).Ptr()
	}
	warps := func(jobs int) cuda.Grid { return cuda.Grid{Blocks: min(jobs*n, resident(c, warp)), Threads: warp} }
	few.Blocks *= n
	c.Clear(counts)
	core.Launch(c, &valuesKernels, "spgemm_few_"+t.String(), few, args)
	core.Launch(c, &valuesKernels, "spgemm_pieces_"+t.String(), warps(pieces), args)
	for ; args.phase <= phaseRound; args.phase++ {
		core.Launch(c, &valuesKernels, "spgemm_slices_"+t.String(), warps(slices), args)
	}
}
