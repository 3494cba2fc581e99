package tensorcore

import (
	"fmt"
	"slices"

	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

var tilesKernels, generalKernels cuda.Module

// Pass is a pass, as the kernels' names spell it.
type Pass string

// The passes.
const (
	ForwardPass  Pass = "forward"
	BackwardPass Pass = "backward"
	learnPass    Pass = "learn" // gives the gradient of a table
)

// variant is how a kernel was compiled.
type variant struct {
	pass       Pass
	width      int  // the widest head that it takes
	warpgroups int  // in a block
	strips     int  // in a step
	general    bool // whether it is in general.cu
	// blocksPerSM is the launch bound on sm_90. On sm_80 that is one less, if it can
	// be, but the number of splits follows this value on every card.
	blocksPerSM int
}

// fastVariants are those of tiles.cu.
//
//cuda:shared
var fastVariants = []variant{
	{ForwardPass, 64, 1, 2, false, 5},
	{BackwardPass, 64, 1, 2, false, 3},
	{ForwardPass, 128, 2, 2, false, 2},
	{BackwardPass, 128, 1, 2, false, 2},
}

// generalVariants are those of general.cu.
//
//cuda:shared
var generalVariants = []variant{
	{ForwardPass, 64, 1, 2, true, 3},
	{BackwardPass, 64, 1, 2, true, 2},
	{ForwardPass, 128, 1, 2, true, 2},
	{BackwardPass, 128, 1, 1, true, 2},
	{ForwardPass, 256, 1, 1, true, 2},
	{BackwardPass, 256, 1, 1, true, 1},
}

// variants has the fastest first.
var variants = slices.Concat(fastVariants, generalVariants)

// pickVariant returns the first variant of a pass that serves p, if the card has room for one.
func pickVariant(gpu *cuda.Device, p *problem.Problem, of Pass, general bool) (k variant, ok bool) {
	general = general || p.Bias.Present() || p.Dropout > 0 || float32(p.Score.Scale) <= 0
	choices := variants
	if isModified(p, of) {
		choices = modifiedVariants
	}
	for _, k := range choices {
		if k.pass == of && k.width >= max(p.Width, p.ValueWidth) && (k.general || !general) && k.sharedBytes() <= gpu.Shared {
			return k, true
		}
	}
	return k, false
}

// Target returns ten times the compute capability of the code that the card runs.
// That for sm_75 has no tensor-core kernels.
func Target(c *core.Call) int {
	k, err := tilesKernels.Kernel(c.GPU(), "tiles_join_f16")
	c.Fail(err)
	return k.Target()
}

func (k variant) module() *cuda.Module {
	if k.general {
		return &generalKernels
	}
	return &tilesKernels
}

func (k variant) name(t num.Type) string {
	name := fmt.Sprintf("tiles_%s_%d_%d_%v", k.pass, k.width, k.warpgroups, t)
	if k.general {
		return "general_" + name
	}
	return name
}

// metadataBytes is the room for the kernels' Metadata.
//
//cuda:shared
const metadataBytes = 2048

// sharedBytes is the size of the kernels' SharedStorage, with any Diagonals.
func (k variant) sharedBytes() int {
	streamed, own := 2*2*k.strips, k.warpgroups*warpgroupBands
	if k.pass != ForwardPass {
		own *= 2
	}
	bytes := (streamed+own)*tiling.Side*k.width*2 + metadataBytes
	if k.pass == learnPass {
		bytes += 4 * k.warpgroups * k.strips * diagonalFloats * 4
	}
	return bytes
}
