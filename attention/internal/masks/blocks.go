package masks

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/order"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var blocksKernels cuda.Module

// Chosen is the blocks that the groups of queries list, and what else bounds their keys.
type Chosen struct {
	Index         core.View // [leading…, groups, k]
	Queries, Keys int
	Group, Size   int
	Causal        bool
	Within        *Mask // may be nil
}

//cuda:shared
type blocksArgs struct {
	ranges, blocks, index, order, positions cuda.Ptr
	lists                                   int64
	check                                   core.IndexCheck
	queries, keys, firstQuery, groups       int32
	group, size, count, lanes               int32
	within, causal                          int32
}

// FromBlocks returns the mask of b. It queues a copy of each list without what gives its group no key.
func FromBlocks(c *core.Call, b Chosen) *Mask {
	leading, within := b.Index.Leading(2).Dims(), core.View{}
	if b.Within != nil {
		var ok bool
		if within, ok = b.Within.Ranges(c); !ok {
			c.Fail(errs.Argument("Within must be a mask of ranges, or have one run of keys for each query"))
			return nil
		}
		leading = layout.Common(leading, within.Leading(2).Dims())
	}
	index, fits := sparse.BroadcastLeading(b.Index, leading, b.Index.Dims()[b.Index.Rank-2:])
	bounds, alsoFits := sparse.BroadcastLeading(within, leading, []int{b.Queries, 2})
	switch {
	case !fits || !alsoFits:
		c.Fail(errs.Shape("index is %v, Within has the leading axes %v, and they do not broadcast", b.Index.Layout, within.Leading(2)))
		return nil
	case max(index.Len(), index.Leading(1).Len()) > math.MaxInt32:
		c.Fail(errs.Shape("index is %v, and the limit is %d elements", index.Layout, math.MaxInt32))
		return nil
	case index.Size(-1) == 0:
		index = c.Scratch(num.Int32, append(index.Leading(1).Dims(), 1)...)
		pointwise.Fill(c, index, -1)
	}

	m, a := OnDevice(c, leading, b.Queries, b.Keys, Choice{Group: b.Group, Size: b.Size, Count: index.Size(-1)})
	var positions core.View
	if b.Within != nil {
		pointwise.Copy(c, a.Ranges, bounds)
		m.firstQuery, m.disputed = b.Within.firstQuery, b.Within.disputed
		if given := c.In("Within", b.Within.positions); given.Present() {
			m.positions, positions = c.AllocIndices(slices.Concat(leading, []int{b.Queries})...)
			given.Layout, _ = given.Broadcast(positions.Dims()...)
			pointwise.Copy(c, positions, given)
		}
	}
	index = pointwise.Packed(c, index)
	places := c.Scratch(num.Int32, index.Dims()...)
	order.ArgSort(c, places, index, false)
	switch t := (tidying{b, a, index, places, positions, m.firstQuery}); {
	case c.Err() != nil || index.Len() == 0:
	case c.GPU() != nil:
		t.onCUDA(c)
	default:
		t.onCPU(c)
	}
	return m
}

// tidying fills the arrays of a mask from contiguous lists, given the order that sorts each. With Within the ranges are there already.
type tidying struct {
	given Chosen
	Arrays
	index, order, positions core.View
	firstQuery              int
}

func (t tidying) onCUDA(c *core.Call) {
	lists, lanes := t.index.Len()/t.Count, sparse.LanesFor(max(t.Count, t.Group), 1, 1, 32)
	args := blocksArgs{
		ranges: t.Ranges.Ptr(), blocks: t.Blocks.Ptr(), index: t.index.Ptr(), order: t.order.Ptr(), positions: t.positions.Ptr(),
		lists: int64(lists), check: c.CheckIndex("index", num.CeilDiv(t.Keys, t.Size)),
		queries: int32(t.given.Queries), keys: int32(t.Keys), firstQuery: int32(t.firstQuery), groups: int32(t.index.Size(-2)),
		group: int32(t.Group), size: int32(t.Size), count: int32(t.Count), lanes: int32(lanes),
	}
	if t.given.Within != nil {
		args.within = 1
	}
	if t.given.Causal {
		args.causal = 1
	}
	core.Launch(c, &blocksKernels, "masks_tidy_blocks", sparse.EachOf(lists*lanes), args)
}

func (t tidying) onCPU(c *core.Call) {
	const taskWork = 1 << 14
	check := c.CheckHostIndex("index", num.CeilDiv(t.Keys, t.Size))
	c.Run(func() {
		index, order, blocks := core.Slice[int32](t.index), core.Slice[int32](t.order), core.Slice[int32](t.Blocks)
		parallel.For(len(index)/t.Count, taskWork/(t.Count+t.Group), func(from, to int) {
			for list := from; list < to; list++ {
				lo, hi := t.bound(list)
				first, before := list*t.Count, int32(-1)
				kept := blocks[first:][:0:t.Count]
				for _, place := range order[first:][:t.Count] {
					block := index[first+int(place)]
					if block != before && block != -1 && check.Allows(block) && int(block)*t.Size < hi && int(block+1)*t.Size > lo {
						kept = append(kept, block)
					}
					before = block
				}
				for len(kept) < t.Count {
					kept = append(kept, NoBlock)
				}
			}
		})
	})
}

// bound fills in the ranges of a list's queries, and returns the least that holds them all.
func (t tidying) bound(list int) (least, most int) {
	queries, groups := t.given.Queries, t.index.Size(-2)
	ranges, positions, first := core.Slice[int32](t.Ranges), core.Slice[int32](t.positions), list%groups*t.Group
	least = t.Keys
	for query := first; query < min(first+t.Group, queries); query++ {
		row, lo, hi, position := list/groups*queries+query, 0, t.Keys, t.firstQuery+query
		if t.given.Within != nil {
			lo, hi = int(ranges[2*row]), int(ranges[2*row+1])
		}
		if len(positions) > 0 {
			position = int(positions[row])
		}
		if t.given.Causal {
			hi = max(min(hi, position+1), lo)
		}
		if ranges[2*row], ranges[2*row+1] = int32(lo), int32(hi); lo < hi {
			least, most = min(least, lo), max(most, hi)
		}
	}
	return least, most
}
