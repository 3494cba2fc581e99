package sparse

import (
	"math/bits"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

var sortKernels cuda.Module

//cuda:shared
const (
	sortThreads = 256
	sortTile    = 4096 // elements of a block, in a scan too
	digitBits   = 8
	fewTiles    = 128 // whose counts a block adds up sooner than a scan would
)

//cuda:shared
type scanArgs struct {
	data, tileSums cuda.Ptr
	n              int64
}

// Scan queues, on a GPU, the replacing of each int32 of the contiguous v by the
// sum of those before it.
func Scan(c *core.Call, v core.View) {
	args := scanArgs{data: v.Ptr(), n: int64(v.Len())}
	grid := cuda.Grid{Blocks: num.CeilDiv(v.Len(), sortTile), Threads: sortThreads, Dependent: true}
	if grid.Blocks > 1 {
		sums := c.Scratch(num.Int32, grid.Blocks)
		args.tileSums = sums.Ptr()
		core.Launch(c, &sortKernels, "scan_sums", grid, args)
		Scan(c, sums)
	}
	core.Launch(c, &sortKernels, "scan_tiles", grid, args)
}

//cuda:shared
type sortArgs struct {
	keys, values, sortedKeys, sortedValues, counts, wanted cuda.Ptr
	length, tiles, shift                                   uint32 // the first two of a row
}

// Sort queues, on a GPU, a stable sort of keys in [0, bound), with their values,
// into other arrays. All are contiguous int32. Absent values are 0, 1, 2, ….
func Sort(c *core.Call, sortedKeys, sortedValues, keys, values core.View, bound int) {
	sortFirst(c, sortedKeys, sortedValues, keys, values, bound, Count{})
}

// sortFirst is [Sort] for the first so many keys. The other results hold anything.
func sortFirst(c *core.Call, sortedKeys, sortedValues, keys, values core.View, bound int, wanted Count) {
	sortRows(c, sortedKeys, sortedValues, keys, values, keys.Len(), bits.Len(uint(max(bound-1, 1))), wanted)
}

// SortRows is [Sort] within each run of length keys, which are unsigned and have so
// many bits. Absent values start from 0 in each row. There are fewer than 2³¹ keys.
func SortRows(c *core.Call, sortedKeys, sortedValues, keys, values core.View, length, keyBits int) {
	sortRows(c, sortedKeys, sortedValues, keys, values, length, keyBits, Count{})
}

func sortRows(c *core.Call, sortedKeys, sortedValues, keys, values core.View, length, keyBits int, wanted Count) {
	n, tiles := keys.Len(), num.CeilDiv(length, sortTile)
	grid := cuda.Grid{Blocks: n / max(length, 1) * tiles, Threads: sortThreads, Dependent: true}
	counts := c.Scratch(num.Int32, grid.Blocks<<digitBits)
	passes := num.CeilDiv(keyBits, digitBits)

	// The passes write to these by turns, and the last to the first.
	targets := [2][2]core.View{{sortedKeys, sortedValues}}
	if passes > 1 {
		targets[1] = [2]core.View{c.Scratch(num.Int32, n), c.Scratch(num.Int32, n)}
	}
	for pass := range passes {
		to := targets[(passes-1-pass)%2]
		args := sortArgs{keys.Ptr(), values.Ptr(), to[0].Ptr(), to[1].Ptr(), counts.Ptr(), wanted.onDevice, uint32(length), uint32(tiles), uint32(pass * digitBits)}
		if tiles > 1 {
			core.Launch(c, &sortKernels, "sort_count", grid, args)
		}
		if tiles > fewTiles {
			Scan(c, counts)
		}
		core.Launch(c, &sortKernels, "sort_move", grid, args)
		keys, values = to[0], to[1]
	}
}
