package entrywise

import (
	"math"
	"math/bits"

	"github.com/edgewise-go/edgewise/attention/internal/masks"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var planKernels cuda.Module

//cuda:shared
const (
	shortestBatch = 4  // Lengths that differ by less take as long.
	mostChildren  = 16 // of a join
)

// Among rows that are all sorted, only those up to shortSegment are taken in turns. Several long
// ones would keep a block busy after the others have ended.
const shortSegment = 16

// The counts of a sorted plan.
//
//cuda:shared
const (
	usedSpares = iota
	singles
	planCounts
)

//cuda:shared
type cutArgs struct {
	ptr, before, segments, joins, keys   cuda.Ptr
	rows, spares, lengthBits, beforeBits uint32
	windowBits, classes                  uint32
}

//cuda:shared
type orderArgs struct {
	cut                     cutArgs
	order, segments, counts cuda.Ptr
	firstShortKey, _        int32
}

// cutting is a way to cut the rows of a pattern into segments, and what a mask keeps those under.
//
// The device does it, and the host does not wait to learn how many there are. Each row has a slot, and each cut
// a spare one, with two partial sums and a counter. There are as many spare slots as any rows could need.
type cutting struct {
	transposed bool
	length     int // the most entries of a segment, a power of two
}

// sourceOfPattern returns s, which has a row, cut into segments of at most the given entries.
//
// One launch cuts them. A plan that is large, or is used again and again, is also sorted as by [cutRows], and
// drops its unused slots once their count has arrived. The segments and their joins stay the same, and so do the bits.
// Only a pass that learns a table adds up terms of the rows that share a warp, so its plan is always sorted.
func sourceOfPattern(c *core.Call, p *problem.Problem, s structure, length int, learns bool) (src source) {
	const manyTerms, fewUses = 1 << 22, 2
	how, spares, kept := cutting{s.transposed, length}, 0, c.Err() == nil && !s.origin.Recorded()
	if s.pattern.Cols > length {
		spares = num.CeilDiv(s.pattern.Entries, length)
	}
	p.Mask.WithPlan(c, how, func(plan *masks.Plan) {
		plan.Uses++
		repays := learns || p.Terms() >= manyTerms || kept && (plan.Uses > fewUses || c.Capturing())
		if !plan.Refined && repays && s.rows+spares <= math.MaxInt32 {
			plan.Forget()
			plan.Refined = true
		}
		views := plan.Arrays(c, s.origin, func(c *core.Call) []core.Array { return how.build(c, s.pattern, spares, plan.Refined) })
		if c.Err() != nil {
			return
		}
		counts := [planCounts]int32{usedSpares: int32(spares), singles: int32(s.rows + spares)}
		if plan.Refined && kept {
			plan.Counts.Poll(c, counts[:], views[2])
		}
		used := uint32(counts[usedSpares])
		src = source{
			col: s.pattern.ColIdx.Ptr(), number: s.pattern.Number.Ptr(), segments: views[0].Ptr(), joins: views[1].Ptr(),
			segmentCount: uint32(s.rows) + used, singles: uint32(counts[singles]), partCount: 2 * used, counterCount: used,
		}
	})
	return src
}

// build queues the segments of s, their joins, and their counts, which only a sorted plan fills in.
func (how cutting) build(c *core.Call, s sparse.Structure, spares int, sorted bool) []core.Array {
	const words, mostLocalClasses = 4, 256 // The latter keeps the keys within 31 bits.
	slots, lengthBits := s.Rows+spares, uint32(bits.TrailingZeros(uint(how.length)))
	segments, segmentsView := c.Alloc(num.Int32, slots, words)
	joins, joinsView := c.Alloc(num.Int32, 2*spares, words)
	counts, countsView := c.Alloc(num.Int32, planCounts)
	// A row can take the spare slots of the multiples of the length among its entries, which needs no count.
	args := cutArgs{
		ptr: s.RowPtr.Ptr(), before: s.RowPtr.Ptr(), segments: segmentsView.Ptr(), joins: joinsView.Ptr(),
		rows: uint32(s.Rows), spares: uint32(spares), lengthBits: lengthBits, beforeBits: lengthBits,
	}
	if !sorted {
		core.Launch(c, &planKernels, "attention_cut_rows", sparse.EachOf(slots), args)
		return []core.Array{segments, joins, counts}
	}

	windowBits, classes := 31, how.length/shortestBatch+1
	firstShortKey := classes - shortSegment/shortestBatch
	if s.Local {
		windowBits, classes, firstShortKey = neighbourBits, min(classes, mostLocalClasses), 1
	}
	before, keys := c.Scratch(num.Int32, s.Rows+1), c.Scratch(num.Int32, slots)
	args.before, args.beforeBits, args.keys, args.segments = before.Ptr(), 0, keys.Ptr(), c.Scratch(num.Int32, slots, words).Ptr()
	args.windowBits, args.classes = uint32(windowBits), uint32(classes)
	core.Launch(c, &planKernels, "attention_count_cuts", sparse.EachOf(s.Rows+1), args)
	sparse.Scan(c, before)
	core.Launch(c, &planKernels, "attention_cut_rows", sparse.EachOf(slots), args)
	sortedKeys, order := c.Scratch(num.Int32, slots), c.Scratch(num.Int32, slots)
	sparse.Sort(c, sortedKeys, order, keys, core.View{}, ((s.Rows-1)>>windowBits+1)*classes+2)
	args.keys = sortedKeys.Ptr()
	core.Launch(c, &planKernels, "attention_order_segments", sparse.EachOf(slots), orderArgs{
		cut: args, order: order.Ptr(), segments: segmentsView.Ptr(), counts: countsView.Ptr(), firstShortKey: int32(firstShortKey),
	})
	return []core.Array{segments, joins, counts}
}

//cuda:shared
type placesArgs struct {
	rowPtr, colIdx, colPtr, rowIdx, places cuda.Ptr
	rows                                   int64
}

type placesKey struct{}

// placesInColumns returns, for each entry of the mask's pattern, its place in the order of the columns.
func placesInColumns(c *core.Call, p *problem.Problem, views *operandViews) (places cuda.Ptr) {
	s, columns := structureFor(c, p, rowPass, views), structureFor(c, p, columnPass, views).pattern
	build := func(c *core.Call) []core.Array {
		array, view := c.Alloc(num.Int32, s.pattern.Entries)
		args := placesArgs{s.pattern.RowPtr.Ptr(), s.pattern.ColIdx.Ptr(), columns.RowPtr.Ptr(), columns.ColIdx.Ptr(), view.Ptr(), int64(s.rows)}
		core.Launch(c, &planKernels, "attention_places", sparse.EachOf(view.Len()), args)
		return []core.Array{array}
	}
	p.Mask.WithPlan(c, placesKey{}, func(plan *masks.Plan) {
		if held := plan.Arrays(c, s.origin, build); held != nil {
			places = held[0].Ptr()
		}
	})
	return places
}
