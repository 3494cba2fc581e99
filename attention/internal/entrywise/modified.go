package entrywise

import (
	"github.com/edgewise-go/edgewise/attention/internal/fixed"
	"github.com/edgewise-go/edgewise/attention/internal/modify"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/kernel/jit"
)

var modifiedKernels jit.Template

// modifiedVariants are those of modified.cu.
//
//cuda:shared
var modifiedVariants = []variant{
	{"dot", f32, "Dot", 4, 1, 4, 1, false, 0, 6, 5, 4},
	{"any", f32, anyScore, 1, 8, 4, 1, false, 0, 3, 3, 3},
	{"dot", halfPrecision, "Dot", 8, 1, 4, 1, false, 0, 4, 4, 3},
	{"any", halfPrecision, anyScore, 1, 8, 4, 1, false, 0, 3, 3, 3},
	{"any", f64, anyScore, 1, 8, 2, 1, false, 0, 2, 2, 2},
}

//cuda:shared
type modifiedArgs struct {
	plain  entryArgs
	modify modify.Args
}

// extension is what a pass asks of the kernels of modified.cu.
type extension struct {
	needed     bool // even without a formula
	want       expr.Want
	dLogSumExp core.View
	sums       fixed.Sums
}

func (x extension) serves(p *problem.Problem) bool { return x.needed || p.Modify.Present() }

func (x extension) launch(c *core.Call, p *problem.Problem, name string, grid cuda.Grid, plain entryArgs) {
	filling, gain := p.Modify.Filling(x.want, p.Q.Type.Compute(), false)
	args := modifiedArgs{plain, p.ModifyArgs(c, gain)}
	args.modify.DLogSumExp, args.modify.Sums = x.dLogSumExp.Ptr(), x.sums.Args()
	core.Launch(c, modifiedKernels.Module(filling), "modified_"+name, grid, args)
}
