package sparse

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

// A window is WindowRows consecutive rows, and a tile is its part of TileCols
// columns that start on a multiple of that.
//
//cuda:shared
const (
	WindowRows = 128
	TileCols   = 64
	// fullTile is the entries from which staging a tile's dense rows beats gathering them.
	fullTile = 80
)

// Census says how a structure falls into tiles.
type Census struct {
	Windows, Tiles         int
	Entries, Rest          int // in the tiles, and outside them
	MostTiles, MostEntries int // of one window
	longest                int // the most entries of one window, with its rest
}

// shortRow is the most entries of a row for which a whole warp is too many lanes.
const shortRow = 64

// short tells whether the rows of every window are short on average.
func (n Census) short() bool { return n.longest <= shortRow*WindowRows }

// Windows is the plan of the tiled kernels, held by a call: for each window the
// tiles that are full enough, as bitmaps. See windows.cuh.
type Windows struct {
	Census
	// These are as in the operand's Structure.
	RowPtr, Number core.View
	// Rest has the entries outside the tiles. Its Number is their place among all
	// entries by rows, to which the Number above still applies.
	Rest Structure

	ranges, tiles, byColumns core.View
}

// DeviceWindows is Windows, as a kernel takes it.
type DeviceWindows struct {
	ranges, cols, owners, tiles, byColumns cuda.Ptr
	count, tileCount                       int32
}

// tileWords is the size of a Tile of windows.cuh. The columns and the owners follow the tiles.
const tileWords = 3 * WindowRows

// Device returns w for the arguments of a kernel.
func (w Windows) Device() DeviceWindows {
	room := w.tiles.Len() / (tileWords + 2)
	cols := w.tiles.Ptr() + cuda.Ptr(4*tileWords*room)
	return DeviceWindows{w.ranges.Ptr(), cols, cols + cuda.Ptr(4*room), w.tiles.Ptr(), w.byColumns.Ptr(), int32(w.Windows), int32(w.Tiles)}
}

// Windows returns the tiles of a on a GPU, if the call is faster with them by more than
// it costs to plan them. The call takes gather microseconds without tiles, and tiled
// estimates it with them. What earlier calls have cached changes no answer, so a
// call gives the same bits each time.
func (a Operand) Windows(c *core.Call, gather float64, tiled func(Census) float64) (w Windows, ok bool) {
	// A sample costs a launch and a wait, which is little only beside this much work.
	const worthSampling = 400
	estimate, full := a.evenCensus()
	if a.Padded || !full && gather < worthSampling {
		return w, false
	}
	numbered := a
	numbered.inOrder = false // The tiles serve later calls too.
	s := numbered.Unplanned(c)
	a.locked(c, func(shared *shared) {
		t := &shared.tiles[Flag(a.Transposed())]
		if !full {
			estimate = t.sampleCensus(c, s)
		}
		if estimate.Tiles == 0 || tiled(estimate)+estimate.planning() >= gather {
			return
		}
		if t.windows == nil {
			t.windows = buildWindows(c, shared.direct.rowPtr, s, estimate, full)
		}
		if p := t.windows; p != nil && p.Tiles > 0 && tiled(p.Census) < gather {
			w, ok = p.hold(c, a.Name, s), true
		}
	})
	if a.inOrder {
		w.Number = core.View{}
	}
	return w, ok && c.Err() == nil
}

// evenCensus returns the census that a would have if its entries were spread evenly
// and all in tiles, and whether those would be full.
func (a Operand) evenCensus() (Census, bool) {
	windows, across := num.CeilDiv(a.Rows, WindowRows), num.CeilDiv(a.Cols, TileCols)
	if a.Entries == 0 || a.Entries/fullTile/windows < across {
		return Census{}, false
	}
	each := a.Entries / windows
	return Census{Windows: windows, Tiles: windows * across, Entries: a.Entries, MostTiles: across, MostEntries: each, longest: each}, true
}

// planning returns the microseconds that the plan adds to a first call on an H200.
// Without a rest it takes the place of the gather's plan. It is bound by the entries, or
// by the latency of each window's rows.
func (n Census) planning() float64 {
	entries, windows, perWindow := float64(n.Entries+n.Rest), float64(n.Windows), 0.17
	if n.short() {
		perWindow = 0.055
	}
	if n.Rest == 0 {
		return max(entries/250e3, windows*perWindow)
	}
	return 100 + max(entries/160e3, windows*(perWindow+0.08))
}
