package gatscore

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

var gatscoreKernels cuda.Module

//cuda:shared
const (
	threads     = 256
	group       = 8 // lanes for a head of a node: 32 bytes of float32, one sector
	tileColumns = 32
)

//cuda:shared
type termsArgs struct {
	z, vectors, source, target   cuda.Ptr
	dz, dVectors, sums, arrivals cuda.Ptr
	nodes, heads, width, chunk   int64
	adds                         bool
}

func (p problem) args() termsArgs {
	return termsArgs{
		z: p.z.Ptr(), vectors: p.vectors.Ptr(), source: p.terms[0].Ptr(), target: p.terms[1].Ptr(), dz: p.dz.Ptr(), dVectors: p.dVectors.Ptr(),
		nodes: int64(p.nodes), heads: int64(p.heads), width: int64(p.width), adds: p.adds,
	}
}

func (p problem) forwardCUDA(c *core.Call) {
	grid := cuda.Grid{Blocks: num.CeilDiv(p.nodes*p.heads*group, threads), Threads: threads}
	core.Launch(c, &gatscoreKernels, "gatscore_forward_"+p.z.Type.String(), grid, p.args())
}

func (p problem) backwardCUDA(c *core.Call) {
	// Enough blocks to fill any GPU. The figure is fixed, and with it the order of a sum.
	const enoughBlocks, fewestTiles = 2048, 8 // The second bounds what a last block adds.
	tiles := num.CeilDiv(p.heads*p.width, tileColumns)
	chunks, length := p.chunks(num.CeilDiv(enoughBlocks, max(tiles, fewestTiles)))
	args := p.args()
	args.chunk, args.sums, args.arrivals = int64(length), c.Scratch(p.z.Type.Compute(), chunks, 2, tiles, tileColumns).Ptr(), c.Counters(tiles)
	core.Launch(c, &gatscoreKernels, "gatscore_backward_"+p.z.Type.String(), cuda.Grid{Blocks: chunks * tiles, Threads: threads}, args)
}
