package spmm

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// The model by which a product is gathered or tiled. Times are in microseconds.
const (
	mainLaunch  = 4 // with the latency of its first loads and last stores
	smallLaunch = 1.5
	// Bytes in a microsecond: of the rows that an SM gathers from the caches, and of memory.
	gatherRate = 93e3
	memoryRate = 2.8e6
)

// costs is what the model needs of a product.
type costs struct {
	gpu                      *cuda.Device
	t                        num.Type
	rows, cols, items, width int
	direct                   bool // a tiled kernel can write y itself
}

func (p product) costs(gpu *cuda.Device) costs {
	return costs{gpu, p.x.Type, p.a.Rows, p.a.Cols, p.items.Len(), p.width(), p.plain() && sparse.InPacks(p.y)}
}

// tiles returns the tiles of a and the way to multiply them, if p is faster so.
func (p product) tiles(c *core.Call) (w sparse.Windows, plan tiledPlan, ok bool) {
	// Narrower rows are always gathered faster. TMA takes neither wider ones nor one that is broadcast.
	const leastWidth, mostWidth = 16, 1 << 28
	if p.width() < leastWidth || p.width() > mostWidth || p.x.Step(-2) == 0 || p.x.Type == num.Float64 || !runsTiled(c) {
		return w, plan, false
	}
	k := p.costs(c.GPU())
	if w, ok = p.a.Windows(c, k.gather(p.a.Entries), func(n sparse.Census) float64 { return k.fastest(n).time }); ok {
		plan = k.fastest(w.Census)
	}
	return w, plan, ok
}

// gather estimates the gather kernel on so many entries.
func (k costs) gather(entries int) float64 {
	// The end of a row costs as much as several entries, and a narrow row as much as a wider one.
	const perRow, leastBytes = 8, 96
	rowBytes := float64(k.items) * float64(max(k.width*k.t.Size(), leastBytes))
	return mainLaunch + smallLaunch + float64(entries+perRow*min(k.rows, entries))*rowBytes/gatherRate/float64(k.gpu.SMs)
}

// pass estimates a launch that moves so many rows, at so many bytes an element.
func (k costs) pass(rows, bytes int) float64 {
	return smallLaunch + float64(k.items)*float64(rows)*float64(k.width*bytes)/memoryRate
}

// tiledPlan is a way to compute a product by tiles.
type tiledPlan struct {
	tiledVariant
	splits, pieces int
	joined         bool // the sums go through scratch
	time           float64
}

// fastest returns the best plan.
func (k costs) fastest(n sparse.Census) tiledPlan {
	// Windows are split only to fill a few waves, which bounds the scratch too.
	const mostWaves = 5
	best := tiledPlan{time: math.Inf(1)}
	for _, v := range tiledVariants {
		if !slices.Contains(v.types, k.t) {
			continue
		}
		for waves := range mostWaves + 1 {
			splits := min(waves*k.gpu.SMs/k.wholePieces(n, v), n.MostTiles)
			if plan := k.plan(n, v, max(splits, 1)); plan.time < best.time && plan.pieces <= math.MaxInt32 {
				best = plan
			}
		}
	}
	return best
}

func (k costs) wholePieces(n sparse.Census, v tiledVariant) int {
	return n.Windows * k.items * num.CeilDiv(k.width, v.width)
}

func (k costs) plan(n sparse.Census, v tiledVariant, splits int) tiledPlan {
	plan := tiledPlan{tiledVariant: v, splits: splits, pieces: k.wholePieces(n, v) * splits, joined: splits > 1 || !k.direct}
	// The last wave may have the longest piece.
	work := func(tiles, entries int) float64 { return float64(tiles*v.perTile + entries*v.perEntries/1000) }
	mean, longest := work(n.Tiles, n.Entries)/float64(n.Windows*splits), work(num.CeilDiv(n.MostTiles, splits), n.MostEntries/splits)
	waves := float64(num.CeilDiv(plan.pieces, k.gpu.SMs))
	plan.time = mainLaunch + ((waves-1)*mean+longest+waves*float64(v.perPiece))/1000

	size := k.t.Size()
	if plan.joined {
		plan.time += k.pass(k.rows, 4*splits+size)
	}
	if v.inPlanes(k.t) {
		plan.time += k.pass(k.cols, 4+2*planes)
	}
	if n.Rest > 0 {
		const scattered = 1.5 // L1 serves few of its gathers.
		plan.time += scattered*k.gather(n.Rest) + float64(n.Rest*(4+3*size))/memoryRate + k.pass(min(k.rows, n.Rest), 8)
		// The gather kernel alone would work on the tiles' entries while the others come from memory.
		if k.cols*sparse.LineBytes > k.gpu.L2 {
			plan.time += min(k.pass(n.Rest, size), k.gather(n.Entries)) / 2
		}
	}
	return plan
}
