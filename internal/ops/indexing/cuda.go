package indexing

import (
	"strconv"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var indexKernels cuda.Module

//cuda:shared
const (
	tileEntries = 32 // that a thread adds up
	routeBytes  = 16
)

//cuda:shared
type moveArgs struct {
	items, table, index cuda.Ptr
	batch               core.Batch[[3][layout.MaxRank]int64]
	units, step         int64
	check               core.IndexCheck
	toTable, vetted     bool
}

func (m movement) onCUDA(c *core.Call) {
	unit, step := m.items.Type.Size(), m.table.Stride[m.axis]
	pack := sparse.PackBytes / unit
	for pack > 1 && !m.inPacks(pack) {
		pack /= 2
	}
	if pack > 1 {
		last := m.layouts[0].Rank - 1
		for i := range m.layouts {
			m.layouts[i].Shape[last] /= pack
		}
		for axis := range last {
			m.layouts[0].Stride[axis] /= pack
			m.layouts[1].Stride[axis] /= pack
		}
		unit, step = unit*pack, step/pack
	}
	units := m.layouts[0].Len()
	core.Launch(c, &indexKernels, "index_move_"+strconv.Itoa(unit), sparse.EachOf(units), moveArgs{
		items: m.items.Ptr(), table: m.table.Ptr(), index: m.index.Ptr(),
		batch: core.NewBatch[[3][layout.MaxRank]int64](m.layouts[:]...),
		units: int64(units), step: int64(step), check: c.CheckIndex(m.index.Name, m.bound()),
		toTable: m.toTable, vetted: m.vetted,
	})
}

// inPacks tells whether each index moves whole, aligned packs of so many elements.
func (m movement) inPacks(pack int) bool {
	bytes := pack * m.items.Type.Size()
	return m.layouts[2].Step(-1) == 0 && m.layouts[0].Size(-1)%pack == 0 && m.table.Stride[m.axis]%pack == 0 &&
		m.items.With(m.layouts[0]).Aligned(bytes) && m.table.With(m.layouts[1]).Aligned(bytes)
}

//cuda:shared
type keysArgs struct {
	keys, index cuda.Ptr
	entries     int64
	check       core.IndexCheck
}

func (s sorted) sortCUDA(c *core.Call, entries core.View) {
	keys := c.Scratch(num.Int32, entries.Len())
	core.Launch(c, &indexKernels, "index_keys", sparse.EachOf(entries.Len()),
		keysArgs{keys.Ptr(), entries.Ptr(), int64(entries.Len()), c.CheckIndex(s.index.Name, s.bound())})
	sparse.Sort(c, s.keys, s.order, keys, core.View{}, s.bound()+1)
}

//cuda:shared
type sortedArgs struct {
	dst, keys, order    cuda.Ptr
	lists               core.Batch[[2][layout.MaxRank]int64]
	entries             int64
	tableStep, itemStep int64
	length, bound       int32
}

// launchEach has the named kernel write something to dst for each entry.
func (s sorted) launchEach(c *core.Call, name string, dst core.View) {
	core.Launch(c, &indexKernels, name, sparse.EachOf(s.keys.Len()), sortedArgs{
		dst: dst.Ptr(), keys: s.keys.Ptr(), order: s.order.Ptr(),
		lists: core.NewBatch[[2][layout.MaxRank]int64](s.layouts(s.outer)...), entries: int64(s.keys.Len()),
		tableStep: int64(s.table.Stride[s.axis]), itemStep: int64(s.items.Stride[s.axis]),
		length: int32(s.length()), bound: int32(s.bound()),
	})
}

func (s sorted) winnersCUDA(c *core.Call, winners core.View) {
	s.launchEach(c, "index_winners", winners)
}

//cuda:shared
type addArgs struct {
	table, terms, routes  cuda.Ptr
	nextTerms, nextRoutes cuda.Ptr
	columns               core.Batch[[2][layout.MaxRank]int64]
	entries, width        int64
	overflow              core.IndexCheck
}

// addCUDA launches one level after another, each with two entries for every
// tile of the one before, until a single tile is left.
func (s sorted) addCUDA(c *core.Call) {
	newRoutes := func(entries int) core.View { return c.Scratch(num.Float64, entries, routeBytes/8) }
	inner := s.layouts(s.inner)
	terms, routes, width := s.items, newRoutes(s.keys.Len()), inner[0].Len()
	s.launchEach(c, "index_routes", routes)
	for routes.Present() {
		var nextTerms, nextRoutes core.View
		tiles := num.CeilDiv(routes.Size(0), tileEntries)
		if tiles > 1 {
			nextTerms, nextRoutes = c.Scratch(terms.Type.Compute(), 2*tiles, width), newRoutes(2*tiles)
		}
		name := "index_add_" + s.table.Type.String() + "_" + terms.Type.String()
		core.Launch(c, &indexKernels, name, sparse.EachOf(tiles*width), addArgs{
			s.table.Ptr(), terms.Ptr(), routes.Ptr(), nextTerms.Ptr(), nextRoutes.Ptr(),
			core.NewBatch[[2][layout.MaxRank]int64](inner[0], inner[1]), int64(routes.Size(0)), int64(width), pointwise.Overflow(c, s.table.Type),
		})
		terms, routes, inner[1] = nextTerms, nextRoutes, layout.RowMajor(inner[0].Dims()...)
	}
}
