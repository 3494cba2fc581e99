package gathered

import (
	"fmt"
	"slices"

	"github.com/edgewise-go/edgewise/attention/internal/modify"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/attention/internal/tensorcore"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/kernel/jit"
	"github.com/edgewise-go/edgewise/internal/num"
)

var (
	plainKernels    cuda.Module
	modifiedKernels jit.Template
)

// pass is a pass of passes.cuh.
type pass string

const (
	forwardPass pass = "attend"
	queriesPass pass = "sumQueries"
	keysPass    pass = "sumKeys"
)

// variant is how a kernel was compiled.
type variant struct {
	pass                   pass
	width                  int // the widest head that it takes
	cols, colsWithoutWgmma int // the lines of a step
	blocksPerSM            int
}

// gatherVariants are those of plain.cu.
//
//cuda:shared
var gatherVariants = []variant{
	{forwardPass, 64, 64, 64, 4},
	{queriesPass, 64, 64, 64, 3},
	{keysPass, 64, 64, 64, 3},
	{forwardPass, 128, 64, 64, 3},
	{queriesPass, 128, 64, 64, 2},
	{keysPass, 128, 64, 32, 2},
}

// modifiedGatherVariants are those of modified.cu.
//
//cuda:shared
var modifiedGatherVariants = []variant{
	{forwardPass, 128, 64, 64, 2},
	{queriesPass, 128, 64, 64, 2},
	{keysPass, 128, 64, 32, 2},
	{forwardPass, 256, 32, 32, 2},
	{queriesPass, 256, 32, 32, 1},
	{keysPass, 256, 32, 32, 1},
}

//cuda:shared
const (
	tileRows   = 64  // that a block owns
	heldWidth  = 128 // up to which those of q and dOut stay in registers
	keyColumns = 128 // of dK and of dV, which one block's registers hold
)

// isModified tells whether p takes the kernels of modified.cu.
func isModified(p *problem.Problem) bool {
	return p.Modify.Present() || p.Dropout > 0 || float32(p.Score.Scale) <= 0 || max(p.Width, p.ValueWidth) > gatherVariants[len(gatherVariants)-1].width
}

// kernel is a variant on a card.
type kernel struct {
	variant
	wgmma, whole bool
}

// pickKernel returns the narrowest kernel of a pass that serves p.
func pickKernel(c *core.Call, p *problem.Problem, of pass) kernel {
	choices, wgmma := gatherVariants, tensorcore.Target(c) == 90
	if isModified(p) { // A template is compiled for the card itself.
		choices, wgmma = modifiedGatherVariants, c.GPU().Major == 9
	}
	v := choices[slices.IndexFunc(choices, func(v variant) bool { return v.pass == of && v.width >= max(p.Width, p.ValueWidth) })]
	if !wgmma {
		v.cols = v.colsWithoutWgmma
	}
	return kernel{variant: v, wgmma: wgmma}
}

// sharedBytes is the size of the kernels' Storage.
func (v variant) sharedBytes() int {
	const keyLine, queryLine, destinations, work = 20, 40, 16, 128
	stage, own := 2*v.cols*v.width*2, tileRows*v.width*2
	if v.pass != forwardPass {
		own *= 2
	}
	ownLine, streamedLine := queryLine, keyLine
	if v.pass == keysPass {
		ownLine, streamedLine = keyLine, queryLine
	} else if v.width <= heldWidth {
		own = max(own-stage, 0)
	}
	return 2*stage + own + 3*v.cols*streamedLine + tileRows*(ownLine+destinations) + work
}

// splits returns how many blocks share the columns of a tile's results.
func (v variant) splits() int {
	if v.pass == keysPass {
		return num.CeilDiv(v.width, keyColumns)
	}
	return 1
}

func (v variant) name(t num.Type) string {
	return fmt.Sprintf("gathered_%s_%d_%v", v.pass, v.width, t)
}

//cuda:shared
type modifiedGatherArgs struct {
	plain  gatherArgs
	modify modify.Args
	_      [32]byte // to a multiple of 64
}

func (k kernel) launch(c *core.Call, p *problem.Problem, args gatherArgs) {
	grid := cuda.Grid{Blocks: args.workItems() * k.splits(), Threads: 2 * tileRows, Shared: k.sharedBytes()}
	if name := k.name(p.Out.Type); !isModified(p) {
		if k.whole {
			name = "whole_" + name
		}
		core.Launch(c, &plainKernels, name, grid, args)
		return
	}
	filling, gain := p.Modify.Filling(expr.Want{Slope: k.pass != forwardPass}, num.Float32, true)
	core.Launch(c, modifiedKernels.Module(filling), "modified_"+k.name(p.Out.Type), grid, modifiedGatherArgs{plain: args, modify: p.ModifyArgs(c, gain)})
}
