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
	// Short rows take fewer threads, so that more of them wait for memory at once.
	shortCensusThreads = 256
	shortLanes         = 4
	// tileReach is how many tiles around the diagonal a window counts. Entries beyond are in the rest.
	tileReach = 8192
)

// tiles is what a pattern knows of the tiles of a side.
type tiles struct {
	sample  Census // zero until it is taken
	windows *tiling
}

// tiling is what a side keeps of its Windows.
type tiling struct {
	Census
	ranges, tiles, byColumns core.Array
	rest                     side
	restFacts                facts
}

func (t *tiling) close() {
	if t != nil {
		t.ranges.Close()
		t.tiles.Close()
		t.byColumns.Close()
		t.rest.Close()
	}
}

func (t *tiling) hold(c *core.Call, name string, s Structure) Windows {
	w := Windows{
		Census: t.Census, RowPtr: s.RowPtr, Number: s.Number,
		ranges: c.In(name, t.ranges), tiles: c.In(name, t.tiles), byColumns: c.In(name, t.byColumns),
	}
	if t.Rest > 0 {
		w.Rest = Structure{Rows: s.Rows, Cols: s.Cols, Entries: t.Rest, facts: t.restFacts}
		t.rest.hold(c, name, &w.Rest)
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

// totalWords is the size of the Totals of tiling.cu.
const totalWords = 6

// queueCensus counts the tiles of one window in each args.step, into totals of zeros.
func (args tilingArgs) queueCensus(c *core.Call, totals core.View) {
	args.totals = totals.Ptr()
	grid := cuda.Grid{Blocks: args.sampled(), Threads: censusThreads}
	if int(args.rows.entries) <= shortRow*int(args.rows.count) {
		grid.Threads = shortCensusThreads
	}
	core.Launch(c, &tilingKernels, "tiling_census", grid, args)
}

func (args tilingArgs) sampled() int {
	return num.CeilDiv(int(args.rows.count), int(args.step)*WindowRows)
}

// census waits for the totals, and scales them to all windows.
func (args tilingArgs) census(c *core.Call, totals core.View) Census {
	var n [totalWords]int32
	core.Download(c, n[:], totals)
	windows := num.CeilDiv(int(args.rows.count), WindowRows)
	all := func(sampled int32) int { return int(int64(sampled) * int64(windows) / int64(args.sampled())) }
	return Census{windows, all(n[0]), all(n[1]), all(n[2]), int(n[3]), int(n[4]), int(n[5])}
}

// sampleCensus estimates the census of s from a few windows, once.
func (t *tiles) sampleCensus(c *core.Call, s Structure) Census {
	const samples = 64
	if t.sample.Windows == 0 {
		var sample Census
		args := tilingOf(s)
		args.step = int64(num.CeilDiv(int(args.rows.count), samples*WindowRows))
		c.Build(core.Array{}, func(c *core.Call) error {
			totals := c.Scratch(num.Int32, totalWords)
			c.Clear(totals)
			args.queueCensus(c, totals)
			sample = args.census(c, totals)
			return nil
		})
		if c.Err() == nil {
			t.sample = sample
		}
	}
	return t.sample
}

// buildWindows tiles s, in memory from the pool of beside. It returns nil if c fails. A full
// matrix goes by the estimate and gets room for every tile, which saves a wait for their number.
func buildWindows(c *core.Call, beside core.Array, s Structure, estimate Census, full bool) *tiling {
	t := tiling{Census: estimate}
	c.Build(beside, func(c *core.Call) error {
		var w Windows
		args, windows := tilingOf(s), num.CeilDiv(s.Rows, WindowRows)
		t.ranges, w.ranges = c.Alloc(num.Int32, windows, 2)
		t.rest.rowPtr, w.Rest.RowPtr = c.Alloc(num.Int32, s.Rows+1)
		args.windows, args.kept = w.Device(), c.Scratch(num.Int32, windows, num.CeilDiv(int(args.reach), warp), 2).Ptr()
		totals, room := c.Scratch(num.Int32, totalWords), windows*int(args.reach)
		c.Clear(totals)
		if args.queueCensus(c, totals); !full {
			t.Census = args.census(c, totals)
			room = t.Tiles
		}
		if room == 0 {
			return nil
		}

		t.tiles, w.tiles = c.Alloc(num.Int32, room, tileWords+2)
		fill, lanes := "tiling_fill", warp
		if t.short() {
			fill, lanes = "tiling_fill_short", shortLanes
		}
		args.windows, args.rest = w.Device(), w.Rest.Device()
		if core.Launch(c, &tilingKernels, fill, EachOf(windows*WindowRows*lanes), args); full {
			t.Census = args.census(c, totals)
		}
		if t.Tiles > 0 && s.Number.Present() {
			t.byColumns, w.byColumns = c.Alloc(num.Int32, t.Tiles, tileWords)
			args.windows = w.Device()
			core.Launch(c, &tilingKernels, "tiling_columns", cuda.Grid{Blocks: t.Tiles, Threads: WindowRows}, args)
		}
		if t.Tiles > 0 && t.Rest > 0 {
			t.rest.colIdx, w.Rest.ColIdx = c.Alloc(num.Int32, t.Rest)
			t.rest.number, w.Rest.Number = c.Alloc(num.Int32, t.Rest)
			args.rest = w.Rest.Device()
			Scan(c, w.Rest.RowPtr)
			core.Launch(c, &tilingKernels, "tiling_rest", EachOf(windows*WindowRows*warp), args)
			w.Rest.Rows, w.Rest.Cols, w.Rest.Entries = s.Rows, s.Cols, t.Rest
			v := newSurvey(c)
			v.queueRows(c, w.Rest)
			f := v.read(c)
			t.restFacts, w.Rest.facts = f.facts(0), f.facts(0)
			t.rest.plan = buildPlan(c, w.Rest)
		}
		return nil
	})
	if c.Err() != nil {
		return nil
	}
	return &t
}
