package attention

import (
	"fmt"

	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

var tilesKernels, generalKernels cuda.Module

type pass string

const (
	forward  pass = "forward"
	backward pass = "backward"
)

// tileKernel repeats how a kernel was compiled. Sweep in sweep.cuh explains it.
type tileKernel struct {
	pass                 pass
	width, teams, strips int
	general              bool
	resident             int // blocks on a multiprocessor of sm_90
}

// tileKernels is the twin of the lists in tiles.cu and general.cu.
var tileKernels = []tileKernel{
	{forward, 64, 1, 2, false, 5},
	{backward, 64, 1, 2, false, 3},
	{forward, 128, 2, 2, false, 2},
	{backward, 128, 1, 2, false, 2},

	{forward, 64, 1, 2, true, 3},
	{backward, 64, 1, 2, true, 2},
	{forward, 128, 1, 2, true, 2},
	{backward, 128, 1, 1, true, 2},
	{forward, 256, 1, 1, true, 2},
	{backward, 256, 1, 1, true, 1},
}

// tileKernel returns the first kernel of a pass that serves p, if the card has room for one.
func (p *problem) tileKernel(gpu *cuda.Device, of pass, general bool) (k tileKernel, ok bool) {
	general = general || p.bias.Present() || p.dropout > 0 || float32(p.scale) <= 0
	for _, k := range tileKernels {
		if k.pass == of && k.width >= max(p.width, p.valueWidth) && (k.general || !general) && k.sharedBytes() <= gpu.Shared {
			return k, true
		}
	}
	return k, false
}

// tileTarget tells which code the card runs. That for sm_75 has no tile kernels.
func tileTarget(c *core.Call) int {
	k, err := tilesKernels.Kernel(c.GPU(), "tiles_join_f16")
	c.Fail(err)
	return k.Target()
}

func (k tileKernel) module() *cuda.Module {
	if k.general {
		return &generalKernels
	}
	return &tilesKernels
}

func (k tileKernel) name(t num.Type) string {
	name := fmt.Sprintf("tiles_%s_%d_%d_%v", k.pass, k.width, k.teams, t)
	if k.general {
		return "general_" + name
	}
	return name
}

func (k tileKernel) sharedBytes() int {
	const notes = 2048 // at most
	streamed, own := 2*2*k.strips, k.teams*teamBands
	if k.pass != forward {
		own *= 2
	}
	return (streamed+own)*tiling.Side*k.width*2 + notes
}
