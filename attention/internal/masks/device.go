package masks

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Choice is how the queries of a mask choose blocks of keys. The zero value is for a mask of ranges alone.
type Choice = tiling.Choice

// NoBlock pads a list of blocks.
//
//cuda:shared
const NoBlock = 1<<31 - 1

// Arrays is the entries of a mask that is made on the device. A query takes the keys of its range, and
// with a choice only those in the blocks of its group. The host does not know them, and a replay
// can change them, so what an engine derives from them it computes in each call.
//
// The arrays are contiguous int32, and have the same leading axes. A plane is one index into those.
type Arrays struct {
	Ranges core.View // [leading…, queries, 2], with 0 ≤ lo ≤ hi ≤ keys
	Blocks core.View // [leading…, groups, Count]. Each list rises, and is padded with NoBlock. It is absent without a choice
	Keys   int
	Choice
	Planes
}

// Planes says which plane of a mask each head of a call follows.
//
//cuda:shared
type Planes struct {
	BatchStep uint32 // 0 if all batches share their planes
	Sharing   uint32 // consecutive heads share a plane: all, those of a key head, or 1
}

// Of returns the plane of a query head. The batch counts over all the batch axes.
func (p Planes) Of(batch, head int) int { return batch*int(p.BatchStep) + head/int(p.Sharing) }

// OnDevice returns a mask with the given leading axes, and its arrays, which the caller's work fills.
func OnDevice(c *core.Call, leading []int, queries, keys int, choice Choice) (*Mask, Arrays) {
	m := &Mask{queries: queries, keys: keys, entries: queries * keys, onDevice: true, choice: choice, firstQuery: keys - queries}
	a := Arrays{Keys: keys, Choice: choice}
	m.anchor, a.Ranges = c.AllocIndices(slices.Concat(leading, []int{queries, 2})...)
	if choice.Chooses() {
		m.entries = queries * min(keys, choice.Count*choice.Size)
		m.blocks, a.Blocks = c.AllocIndices(slices.Concat(leading, []int{num.CeilDiv(queries, choice.Group), choice.Count})...)
	}
	return m, a
}

// OnDevice tells whether m is made on the device. Such a mask has [Arrays], and neither tiles nor a pattern.
func (m *Mask) OnDevice() bool { return m.onDevice }

func (m *Mask) arrays(c *core.Call) Arrays {
	return Arrays{Ranges: c.In("mask", m.anchor), Blocks: c.In("mask", m.blocks), Keys: m.keys, Choice: m.choice}
}

// Heads returns the size of m's last leading axis, or 1.
func (m *Mask) Heads() int {
	if !m.onDevice || m.anchor.Rank < 3 {
		return 1
	}
	return m.anchor.Size(-3)
}

// ArraysFor returns the arrays of a mask on the device, for a call of so many heads. It fails
// unless their leading axes broadcast to the given ones, which end with [Mask.Heads].
func (m *Mask) ArraysFor(c *core.Call, leading []int, heads int) (a Arrays, ok bool) {
	if a = m.arrays(c); c.Err() != nil { // Another goroutine has closed m.
		return a, true
	}
	a.Sharing = uint32(max(heads/max(m.Heads(), 1), 1))
	shared := a.Len() == m.Heads()
	for _, v := range []*core.View{&a.Ranges, &a.Blocks} {
		if !v.Present() {
			continue
		}
		stretched, ok := sparse.BroadcastLeading(*v, leading, v.Dims()[v.Rank-2:])
		if !ok {
			return a, false
		}
		if !shared { // That copies only if some batch axes broadcast, and others do not.
			*v, a.BatchStep = pointwise.Packed(c, stretched), uint32(m.Heads())
		}
	}
	return a, true
}

// Len returns the number of planes.
func (a Arrays) Len() int { return a.Ranges.Leading(2).Len() }

// OnHost returns a plane of arrays that are on the CPU, to work that is running.
func (a Arrays) OnHost(plane int) *tiling.Ranges {
	of := func(v core.View) []int32 {
		if !v.Present() {
			return nil
		}
		return core.Slice[int32](v.With(v.Item(2, plane)))
	}
	return &tiling.Ranges{Rows: a.Ranges.Size(-2), Cols: a.Keys, Bounds: of(a.Ranges), Lists: of(a.Blocks), Choice: a.Choice}
}

// Snapshot waits for a mask on the device, and returns one of tiles that has its planes one below another.
// The caller closes it. It is nil if c fails.
func (m *Mask) Snapshot(c *core.Call) *Mask {
	c.Immediate("a copy of a mask that is made on the device")
	a := m.arrays(c)
	if c.Wait(); c.Err() != nil {
		return nil
	}
	rows := a.Len() * m.queries
	if rows > math.MaxInt32 {
		c.Fail(errs.Shape("mask has %d queries in all its batches and heads, and the limit is %d", rows, math.MaxInt32))
	}
	download := func(v core.View) (words []int32) {
		if c.Fail(memlimit.Check(4*int64(v.Len()), 0, "a copy of the mask")); v.Present() && c.Err() == nil {
			words = make([]int32, v.Len())
			core.Download(c, words, v)
		}
		return words
	}
	set := &tiling.Ranges{Rows: m.queries, Cols: m.keys, Bounds: download(a.Ranges), Lists: download(a.Blocks), Choice: a.Choice}
	if c.Err() != nil {
		return nil
	}
	tiles, err := tiling.Build(rows, m.keys, set)
	if c.Fail(err); err != nil {
		return nil
	}
	return FromTiles(c, tiles, 0, false)
}
