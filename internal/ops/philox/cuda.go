package philox

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

var drawKernels cuda.Module

//cuda:shared
const (
	threads   = 256
	alignment = 16 // bytes, of dst and x
)

//cuda:shared
type drawArgs struct {
	dst, x, state, used, arrivals cuda.Ptr
	size                          int64
	shift, scale                  float64
	threshold                     uint64
	kind                          kind
}

func (d draw) onCUDA(c *core.Call) {
	// Blocks count their arrivals in one word, so there must not be too many.
	const blocksPerSM = 32
	if c.Err() != nil {
		return
	}
	dst, x, name := d.dst, d.x, "random_fill_"
	staging := pointwise.NewStaging(c)
	if !packed(dst) {
		dst = staging.Substitute(dst, c.Scratch(dst.Type, dst.Dims()...))
	}
	if d.kind == dropout {
		if name = "random_dropout_"; !packed(x) {
			pointwise.Copy(c, dst, x)
			x = dst
		}
	}
	args := drawArgs{
		dst: dst.Ptr(), x: x.Ptr(), state: d.state.Ptr(), used: d.used.Ptr(),
		size: int64(dst.Len()), shift: d.shift, scale: d.scale, threshold: d.threshold, kind: d.kind,
	}
	if !d.again {
		args.arrivals = c.Counters(1)
	}
	blocks := min(max(num.CeilDiv(dst.Len(), 8*threads), 1), blocksPerSM*c.GPU().SMs)
	core.Launch(c, &drawKernels, name+dst.Type.String(), cuda.Grid{Blocks: blocks, Threads: threads}, args)
	staging.Finish()
}

// packed tells whether the kernels can take v as it is.
func packed(v core.View) bool { return v.Contiguous() && v.Ptr()%alignment == 0 }
