package philox

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

var drawKernels cuda.Module

//cuda:shared
const threads = 256

//cuda:shared
type drawArgs struct {
	dst, state, used, arrivals cuda.Ptr
	size, skipped              int64
	shift, scale               float64
	kind                       kind
}

func (d draw) onCUDA(c *core.Call) {
	// Blocks count their arrivals in one word, so there must not be too many.
	const blocksPerSM = 32
	if c.Err() != nil {
		return
	}
	staging := pointwise.NewStaging(c)
	dst := staging.Out(d.dst, d.dst.Type)
	args := drawArgs{dst.Ptr(), d.state.Ptr(), d.used.Ptr(), c.Counters(1), int64(dst.Len()), int64(d.skipped), d.shift, d.scale, d.kind}
	blocks := min(max(num.CeilDiv(dst.Len(), 8*threads), 1), blocksPerSM*c.GPU().SMs)
	core.Launch(c, &drawKernels, "random_fill_"+dst.Type.String(), cuda.Grid{Blocks: blocks, Threads: threads}, args)
	staging.Finish()
}
