package tensorcore

import (
	"github.com/edgewise-go/edgewise/attention/internal/fixed"
	"github.com/edgewise-go/edgewise/attention/internal/modify"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/kernel/jit"
	"github.com/edgewise-go/edgewise/internal/num"
)

var modifiedKernels jit.Template

// modifiedVariants are those of modified.cu, the fastest first.
//
//cuda:shared
var modifiedVariants = []variant{
	{ForwardPass, 64, 1, 2, false, 5},
	{BackwardPass, 64, 1, 2, false, 3},
	{learnPass, 64, 1, 2, false, 3},
	{ForwardPass, 128, 2, 2, false, 2},
	{BackwardPass, 128, 1, 2, false, 2},
	{learnPass, 128, 1, 2, false, 2},

	{ForwardPass, 64, 1, 2, true, 3},
	{BackwardPass, 64, 1, 2, true, 2},
	{ForwardPass, 128, 1, 2, true, 2},
	{BackwardPass, 128, 1, 1, true, 2},
	{learnPass, 128, 1, 1, true, 2},
	{ForwardPass, 256, 1, 1, true, 2},
	{BackwardPass, 256, 1, 1, true, 1},
	{learnPass, 256, 1, 1, true, 1},
}

// diagonalFloats is the room in which a warp adds up the diagonals of a tile.
//
//cuda:shared
const diagonalFloats = 8 + 8*56

//cuda:shared
type modifiedArgs struct {
	plain  tileArgs
	modify modify.Args
	_      [32]byte // to a multiple of 64
}

// isModified tells whether a pass of p takes the kernels of modified.cu. Sinks reach the backward
// pass through the log-sum-exp.
func isModified(p *problem.Problem, of Pass) bool {
	return p.Modify.Present() || p.Sinks.Present() && of == ForwardPass
}

func (k variant) launchModified(c *core.Call, p *problem.Problem, plain tileArgs, want expr.Want, sums fixed.Sums) {
	filling, gain := p.Modify.Filling(want, num.Float32, true)
	args := modifiedArgs{plain: plain, modify: p.ModifyArgs(c, gain)}
	args.modify.Sums = sums.Args()
	core.Launch(c, modifiedKernels.Module(filling), "modified_"+k.name(p.Out.Type), k.grid(&plain), args)
}
