package sddmm

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

func (p product) canTile(c *core.Call) bool {
	return p.a.Type != num.Float64 && p.width() > 0 && runsTiled(c) && p.mappable()
}

func runsTiled(c *core.Call) bool { return c.OnHopper(&tiledKernels, "sddmm_thirds") }

// windows returns the tiles of s, if the call is faster with them.
func (p product) windows(c *core.Call) (sparse.Windows, bool) {
	if !p.canTile(c) {
		return sparse.Windows{}, false
	}
	k := costs{p, c.GPU()}
	return p.s.Windows(c, k.gather(p.s.Entries), func(n sparse.Census) float64 {
		return min(k.staged(n), k.tensorCores(n)) + k.padding() + k.gather(n.Rest)
	})
}

// costs estimates the microseconds of each kernel. The constants are fitted to timings on Hopper.
type costs struct {
	product
	gpu *cuda.Device
}

// memoryRate is the bytes that device memory moves in a microsecond.
const memoryRate = 3e6

func (k costs) count() float64    { return float64(k.items.Len()) }
func (k costs) rowBytes() float64 { return float64(k.width() * k.a.Type.Size()) }

// streaming is the time to read so many rows of the operands, unless they stay in L2.
func (k costs) streaming(rows int) float64 {
	if bytes := k.count() * float64(rows) * k.rowBytes(); bytes > float64(k.gpu.L2) {
		return bytes / memoryRate
	}
	return 0
}

func (k costs) gather(entries int) float64 {
	if entries == 0 {
		return 0
	}
	rate := 12.3e6 // of the caches, in bytes
	if k.a.Type != num.Float32 {
		rate = 10e6
	}
	return 3 + k.count()*float64(entries)*(k.rowBytes()+32)/rate + k.streaming(min(entries, k.s.Rows)+min(entries, k.s.Cols))
}

// padding is the time of the copies that only the tiled kernels need.
func (k costs) padding() (total float64) {
	for _, v := range []core.View{k.a, k.b} {
		if !sparse.InPacks(v) && !sparse.Scattered(v, k.s.Entries) {
			total += 2 + 2*k.count()*float64(v.Size(-2))*k.rowBytes()/memoryRate
		}
	}
	return total
}

// share returns the tiles and the entries of one SM. A window's rows of a count as half a tile.
func (k costs) share(n sparse.Census) (tiles, entries float64) {
	tiles = max(math.Ceil(k.count()*float64(n.Tiles+min(n.Windows, n.Tiles)/2)/float64(k.gpu.SMs)), 2)
	return tiles, tiles * float64(n.Entries) / float64(max(n.Tiles, 1))
}

func (k costs) staged(n sparse.Census) float64 {
	if k.a.Type != num.Float32 {
		return math.Inf(1)
	}
	tiles, entries := k.share(n)
	width := stagedVariantFor(k.width()).passWidth()
	pass := 1 + (1.15*tiles+0.0051*k.skew(n)*entries)*float64(width+220)/476
	return 3 + float64(num.CeilDiv(k.width(), width))*pass
}

// skew estimates the longest row of a window over the mean one. Rows vary about ten times as
// much as the windows do, each of which sums 128 of them.
func (k costs) skew(n sparse.Census) float64 {
	windows := max(float64(k.s.Rows)/sparse.WindowRows, 1)
	if n.Rest == 0 { // At the edges of a mesh or a band, windows have fewer tiles, but as full ones.
		windows = min(windows, float64(n.Tiles)/float64(n.MostTiles))
	}
	return 1 + 10*max(float64(n.MostEntries)*windows/float64(n.Entries)-1, 0)
}

func (k costs) tensorCores(n sparse.Census) float64 {
	const perTile, perLine, perEntry = 0.5, 0.154, 1.3e-4
	tiles, entries := k.share(n)
	lines, split := float64(num.CeilDiv(k.width(), lineCols)), 0.0
	if k.a.Type == num.Float32 { // Six products, and a copy that reads 4 bytes and writes 6.
		split = 3 + k.count()*float64(k.s.Rows+k.s.Cols)*10*lines*lineCols/memoryRate
		lines, entries = 6*lines, 2*entries
	}
	return 3 + split + tiles*(perTile+perLine*lines) + perEntry*entries
}
