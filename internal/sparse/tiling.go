package sparse

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

var tilingKernels cuda.Module

//cuda:shared
const (
	censusThreads = 1024
	// tileReach is how many tiles around the diagonal a window counts. Entries beyond are in the rest.
	tileReach = 8192
)

// tiling is what a side keeps of its Windows.
type tiling struct {
	Census
	ranges, tiles core.Array
	rest          side
}

func (t *tiling) close() {
	t.ranges.Close()
	t.tiles.Close()
	t.rest.close()
}

func (t *tiling) hold(c *core.Call, name string, s Structure) Windows {
	w := Windows{Census: t.Census, RowPtr: s.RowPtr, Number: s.Number, ranges: c.In(name, t.ranges), tiles: c.In(name, t.tiles)}
	if t.Rest > 0 {
		w.Rest = t.rest.hold(c, name, s.Cols)
	}
	return w
}

//cuda:shared
type tilingArgs struct {
	rows, rest          Rows
	windows             DeviceWindows
	kept, totals        cuda.Ptr
	across, reach, step int64
}

func tilingOf(s Structure) tilingArgs {
	across := num.CeilDiv(s.Cols, TileCols)
	return tilingArgs{rows: s.Device(), across: int64(across), reach: int64(min(across, tileReach)), step: 1}
}

// census counts the tiles of one window in each args.step, and scales that to all. It waits.
func (args tilingArgs) census(c *core.Call) Census {
	var totals [5]int32
	counts := c.Scratch(num.Int32, len(totals))
	c.Clear(counts)
	args.totals = counts.Ptr()
	windows := num.CeilDiv(int(args.rows.count), WindowRows)
	taken := num.CeilDiv(windows, int(args.step))
	core.Launch(c, &tilingKernels, "tiling_census", cuda.Grid{Blocks: taken, Threads: censusThreads}, args)
	core.Download(c, totals[:], counts)
	all := func(sampled int32) int { return int(int64(sampled) * int64(windows) / int64(taken)) }
	return Census{windows, all(totals[0]), all(totals[1]), all(totals[2]), int(totals[3]), int(totals[4])}
}

// sampleCensus estimates the census of s from a few windows, once.
func (s *side) sampleCensus(c *core.Call, name string, cols int) Census {
	const samples = 64
	if s.sample.Windows == 0 {
		var sample Census
		args := tilingOf(s.arrays(c, name, cols))
		args.step = int64(num.CeilDiv(int(args.rows.count), samples*WindowRows))
		c.Build(core.Array{}, func(c *core.Call) error {
			sample = args.census(c)
			return nil
		})
		if c.Err() == nil {
			s.sample = sample
		}
	}
	return s.sample
}

// buildWindows tiles s, in memory from the pool of beside. It returns nil if c fails.
func buildWindows(c *core.Call, beside core.Array, s Structure) *tiling {
	var t tiling
	c.Build(beside, func(c *core.Call) error {
		var w Windows
		args, windows := tilingOf(s), num.CeilDiv(s.Rows, WindowRows)
		t.ranges, w.ranges = c.Alloc(num.Int32, windows, 2)
		args.windows, args.kept = w.Device(), c.Scratch(num.Int32, windows, num.CeilDiv(int(args.reach), warp), 2).Ptr()
		if t.Census = args.census(c); t.Tiles == 0 {
			return nil
		}
		w.Census = t.Census
		t.tiles, w.tiles = c.Alloc(num.Int32, t.Tiles, tileWords+2)
		c.Clear(w.tiles)
		if t.Rest > 0 {
			t.rest.rowPtr, w.Rest.RowPtr = c.Alloc(num.Int32, s.Rows+1)
			t.rest.colIdx, w.Rest.ColIdx = c.Alloc(num.Int32, t.Rest)
			t.rest.number, w.Rest.Number = c.Alloc(num.Int32, t.Rest)
		}
		args.windows, args.rest = w.Device(), w.Rest.Device()
		byRows := EachOf(windows * WindowRows * warp)
		core.Launch(c, &tilingKernels, "tiling_fill", byRows, args)
		if t.Rest > 0 {
			Scan(c, w.Rest.RowPtr)
			core.Launch(c, &tilingKernels, "tiling_rest", byRows, args)
		}
		return nil
	})
	if c.Err() != nil {
		return nil
	}
	return &t
}
