package masks

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var rangesKernels cuda.Module

//cuda:shared
type rangesArgs struct {
	ranges, positions, givenRanges, givenPositions cuda.Ptr
	rows                                           int64
	bound, length, position, lead                  core.IndexCheck
}

// FromRanges returns the mask of ranges, [leading…, queries, 2], of which it queues a checked copy.
// The positions are [leading…, queries], or absent. A query with anything wrong gets no keys.
func FromRanges(c *core.Call, ranges, positions core.View, keys int) *Mask {
	m, a := OnDevice(c, ranges.Leading(2).Dims(), ranges.Size(-2), keys, Choice{})
	var kept core.View
	if m.disputed = m.queries != keys; positions.Present() {
		m.positions, kept = c.AllocIndices(positions.Dims()...)
		m.disputed = false
	}
	ranges, positions = pointwise.Packed(c, ranges), pointwise.Packed(c, positions)
	const bound, length, position, lead = "ranges", "hi − lo of ranges", "positions", "positions less lo of ranges"
	switch rows := ranges.Len() / 2; {
	case c.Err() != nil || rows == 0:
	case c.GPU() != nil:
		core.Launch(c, &rangesKernels, "masks_check_ranges", sparse.EachOf(rows), rangesArgs{
			a.Ranges.Ptr(), kept.Ptr(), ranges.Ptr(), positions.Ptr(), int64(rows),
			c.CheckIndex(bound, keys+1), c.CheckIndex(length, keys+1), c.CheckIndex(position, keys), c.CheckIndex(lead, keys),
		})
	default:
		bound, length := c.CheckHostIndex(bound, keys+1), c.CheckHostIndex(length, keys+1)
		position, lead := c.CheckHostIndex(position, keys), c.CheckHostIndex(lead, keys)
		c.Run(func() {
			from, to, given, places := core.Slice[int32](ranges), core.Slice[int32](a.Ranges), core.Slice[int32](positions), core.Slice[int32](kept)
			clear(to)
			clear(places)
			for row := range rows {
				lo, hi := from[2*row], from[2*row+1]
				if !bound.Allows(lo) || !bound.Allows(hi) || !length.Allows(hi-lo) || lo == hi {
					continue
				}
				if len(given) > 0 {
					if !position.Allows(given[row]) || !lead.Allows(given[row]-lo) {
						continue
					}
					places[row] = given[row]
				}
				to[2*row], to[2*row+1] = lo, hi
			}
		})
	}
	return m
}

// Positions returns those that m was made with, [leading…, queries], or the zero Array.
func (m *Mask) Positions() core.Array { return m.positions }

type rangesKey struct{}

// Ranges returns the contiguous int32 [leading…, queries, 2] of a mask in which each query has the keys
// from lo up to hi, with 0 ≤ lo ≤ hi ≤ keys. A mask that is made on the host finds them at first use,
// unless it is a scattered pattern, and has no leading axes.
func (m *Mask) Ranges(c *core.Call) (ranges core.View, ok bool) {
	if m.onDevice {
		return m.arrays(c).Ranges, c.Err() == nil && !m.choice.Chooses()
	}
	tiles := m.Tiles(c, false)
	if tiles == nil {
		return ranges, false
	}
	views := m.Derive(c, rangesKey{}, func(c *core.Call) []core.Array {
		bounds, ok := tiles.Bounds()
		if !ok {
			return nil
		}
		array, view := c.Alloc(num.Int32, m.queries, 2)
		core.Upload(c, view, bounds)
		return []core.Array{array}
	})
	if len(views) == 0 {
		return ranges, false
	}
	return views[0], true
}
