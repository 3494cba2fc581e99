package search

import (
	"math/bits"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var searchKernels cuda.Module

//cuda:shared
const (
	threads     = 128
	treeBlocks  = 8 // on an SM
	tileBlocks  = 4
	tileQueries = 8
	mostLevels  = 6 // of boxes, each of which has a warp's number of children
)

const warp = 32

//cuda:shared
type cloud struct {
	features, offsets cuda.Ptr
	pitch             uint32
	count, graphs, _  int32
}

func (p packed) device() cloud {
	return cloud{features: p.features.Ptr(), offsets: p.offsets.Ptr(), pitch: uint32(p.features.Size(1)), count: int32(p.count), graphs: int32(p.graphs())}
}

//cuda:shared
type offsetsArgs struct {
	given, count, offsets cuda.Ptr
	check                 core.IndexCheck
	capacity, graphs      int32
}

func (p packed) setOffsetsCUDA(c *core.Call, from Cloud, fault string) {
	args := offsetsArgs{given: from.Offsets.Ptr(), count: from.Count.Ptr(), offsets: p.offsets.Ptr(), capacity: int32(p.count), graphs: int32(p.graphs())}
	if from.Offsets.Present() {
		args.check = c.Check(fault, 0)
	}
	core.Launch(c, &searchKernels, "search_offsets", sparse.EachOf(p.offsets.Len()), args)
}

//cuda:shared
type searchArgs struct {
	points, queries                              cloud
	order, boxes, lengths, columns, rowPtr, keys cuda.Ptr
	limit                                        sparse.Scalar
	levelStart                                   [mostLevels + 1]uint32
	levels, width, k, room, same, skipsSelf, _   int32
}

// onCUDA queues what the passes share, and returns the function that queues one.
func (t task) onCUDA(c *core.Call) func(pass) {
	shared := searchArgs{
		points: t.points.device(), queries: t.queries.device(), limit: sparse.ScalarOf(t.limit),
		width: int32(t.width), k: int32(t.k), same: sparse.Flag(t.same), skipsSelf: sparse.Flag(t.skipsSelf),
	}
	kind, blocks, queries := "search_tiles_", tileBlocks, tileQueries
	if t.width <= treeWidth {
		kind, blocks, queries = "search_tree_", treeBlocks, 1
		if t.points.repaysTree() {
			t.plantTree(c, &shared)
		}
	}
	queries *= threads / warp // of a block
	element := t.points.features.Type

	return func(p pass) {
		args, list := shared, "many_"
		args.lengths, args.columns, args.rowPtr = p.lengths.Ptr(), p.columns.Ptr(), p.rowPtr.Ptr()
		grid := cuda.Grid{Blocks: min(num.CeilDiv(t.queries.count, queries), blocks*c.GPU().SMs), Threads: threads}
		switch {
		case t.k <= warp && element == num.Float32:
			list = "few_"
		case t.k <= 2*warp && element == num.Float32:
			list = "more_"
		case p.columns.Present() && t.k < t.points.count:
			const mostKeys = 1 << 25
			room := min(1<<bits.Len(uint(t.k+max(t.k, warp+warp/2)-1)), t.points.count+warp)
			grid.Blocks = min(grid.Blocks, max(mostKeys/(room*queries), 1))
			args.room, args.keys = int32(room), c.Scratch(element, min(grid.Blocks*queries, t.queries.count), room, 2).Ptr()
		}
		core.Launch(c, &searchKernels, kind+list+element.String(), grid, args)
	}
}

// repaysTree tells whether to sort the points. The host does not know the sizes of the graphs,
// so a small mean is trusted only while one graph of all the points would do no great harm.
func (p packed) repaysTree() bool {
	const few, smallGraph, harmless = 1 << 12, 256, 1 << 18
	return p.count > harmless || p.count > max(few, smallGraph*p.graphs())
}

//cuda:shared
type treeArgs struct {
	points                                         cloud
	extents, order, codes, sorted, children, boxes cuda.Ptr
	count                                          uint32
	shift, axisBits, _                             int32
}

// plantTree sorts each graph's points along a Hilbert curve, and puts boxes around runs of them.
func (t task) plantTree(c *core.Call, search *searchArgs) {
	const wordBits, boxElements = 32, 8
	n, features, slots := t.points.count, t.points.features, t.points.graphs()+2
	extents, codes, sortedCodes := c.Scratch(features.Type, slots, 2*treeWidth), c.Scratch(num.Int32, n), c.Scratch(num.Int32, n)
	args := treeArgs{points: search.points, extents: extents.Ptr(), codes: codes.Ptr(), axisBits: int32((2*wordBits - bits.Len(uint(slots-1))) / treeWidth)}
	launch := func(name string, n int) {
		core.Launch(c, &searchKernels, name+features.Type.String(), sparse.EachOf(n), args)
	}
	c.Clear(extents)
	launch("search_extents_", n)
	var order core.View
	for ; args.shift < 2*wordBits; args.shift += wordBits {
		launch("search_codes_", n)
		next := c.Scratch(num.Int32, n)
		sparse.SortRows(c, sortedCodes, next, codes, order, n, wordBits)
		order, args.order = next, next.Ptr()
	}

	counts := []int{n}
	for level := 0; level == 0 || counts[level] > warp; level++ {
		counts = append(counts, num.CeilDiv(counts[level], warp))
		search.levelStart[level+1], search.levels = search.levelStart[level]+uint32(counts[level+1]), int32(level+1)
	}
	boxes := c.Scratch(features.Type, int(search.levelStart[search.levels]), boxElements)
	args.sorted = c.Scratch(features.Type, treeWidth, features.Size(1)).Ptr()
	for level, count := range counts[:search.levels] {
		args.children, args.count = args.boxes, uint32(count)
		args.boxes = boxes.Ptr() + cuda.Ptr(int(search.levelStart[level])*boxElements*features.Type.Size())
		launch("search_boxes_", count)
	}
	search.order, search.boxes, search.points.features = args.order, boxes.Ptr(), args.sorted
	if t.same {
		search.queries = search.points
	}
}

//cuda:shared
type compactArgs struct {
	staged, rowPtr, columns cuda.Ptr
	count, k                uint32
}

func compactCUDA(c *core.Call, colIdx, rowPtr, staged core.View) {
	args := compactArgs{staged.Ptr(), rowPtr.Ptr(), colIdx.Ptr(), uint32(staged.Len()), uint32(staged.Size(1))}
	core.Launch(c, &searchKernels, "search_compact", sparse.EachOf(staged.Len()), args)
}
