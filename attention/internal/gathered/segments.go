package gathered

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var segmentsKernels cuda.Module

// blockSegment is some of the rows that chose a block.
//
//cuda:shared
type blockSegment struct{ block, firstChooser, begin, end, index, count, firstPart, _ int32 } //nolint:unused // Only the kernels fill and read it.

//cuda:shared
type listArgs struct {
	lists, ranges, lengths, pointers, firsts, segments    cuda.Ptr
	items, groups, planeGroups, slots, groupSize, queries int32
	blocks, blockSize, perItem, rows, length, keys        int32
}

func (e *engine) listArgs() listArgs {
	return listArgs{
		lists: e.Arrays.Blocks.Ptr(), ranges: e.Arrays.Ranges.Ptr(), lengths: e.lengths.Ptr(), pointers: e.pointers.Ptr(),
		items: int32(e.maskItems), groups: int32(e.groups), planeGroups: int32(e.groups / e.planes), slots: int32(e.slots), groupSize: int32(e.Arrays.Group), queries: int32(e.Queries),
		blocks: int32(e.blocks), blockSize: int32(e.blockSize), rows: int32(e.rows), keys: int32(e.Keys),
	}
}

// measure queues e.lengths: how many keys each list has, for a small group up to the last that it attends to.
func (e *engine) measure() {
	e.lengths = e.c.Scratch(num.Int32, e.maskItems, e.groups)
	core.Launch(e.c, &segmentsKernels, "gathered_measure", sparse.EachOf(e.lengths.Len()), e.listArgs())
}

// transpose gives args the choices of each item in the order of their blocks, by a stable sort.
func (e *engine) transpose(args *gatherArgs) {
	if c, items := e.c, e.maskItems; !e.choosers.Present() {
		sorted := c.Scratch(num.Int32, e.Arrays.Blocks.Len())
		e.choosers, e.pointers = c.Scratch(num.Int32, sorted.Len()), c.Scratch(num.Int32, items, e.blocks+1)
		sparse.SortRows(c, sorted, e.choosers, e.Arrays.Blocks, core.View{}, e.groups*e.slots, bits.Len(uint(e.blocks)))
		ofSorted := e.listArgs()
		ofSorted.lists = sorted.Ptr()
		core.Launch(c, &segmentsKernels, "gathered_point", sparse.EachOf(e.pointers.Len()), ofSorted)
	}
	args.choosers, args.pointers = e.choosers.Ptr(), e.pointers.Ptr()
}

// cut gives args the rows that chose each block, in segments of at most the given length. Their number
// is known only on the device, so an item gets as many as any choices could need, which it returns.
func (e *engine) cut(args *gatherArgs, length int) (perItem int) {
	const segmentWords = int(unsafe.Sizeof(blockSegment{})) / 4
	c, items := e.c, e.maskItems
	if perItem = e.blocks + e.groups*e.slots*e.rows/length; items*(perItem+1) > math.MaxInt32 {
		c.Fail(errs.Shape("the mask's choices take %d segments, and the limit is %d", items*perItem, math.MaxInt32))
		return 1
	}
	e.transpose(args)
	firsts, segments := c.Scratch(num.Int32, items, e.blocks+1), c.Scratch(num.Int32, items, perItem, segmentWords)
	l := e.listArgs()
	l.firsts, l.segments, l.perItem, l.length = firsts.Ptr(), segments.Ptr(), int32(perItem), int32(length)
	core.Launch(c, &segmentsKernels, "gathered_count_segments", sparse.EachOf(firsts.Len()), l)
	sparse.Scan(c, firsts)
	core.Launch(c, &segmentsKernels, "gathered_list_segments", sparse.EachOf(items*perItem), l)
	args.segments = segments.Ptr()
	return perItem
}
