package activate

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/kernel/jit"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/columnwise"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

var activateKernels jit.Template

//cuda:shared
type activateArgs struct {
	tiling                columnwise.Tiling
	dst, src, saved       columnwise.Matrix
	bias, dbias           cuda.Ptr
	state, used, arrivals cuda.Ptr
	keys                  cuda.Ptr
	threshold             uint64
	scale, slope          float64
}

func (w work) args(c *core.Call, l *columnwise.Launcher) activateArgs {
	return activateArgs{
		dst: l.Out(w.dst), src: l.In(w.src), saved: l.In(w.saved), bias: pointwise.Packed(c, w.bias).Ptr(),
		keys: w.keys.Ptr(), threshold: philox.Threshold(w.Rate), scale: w.Scale(), slope: w.slope,
	}
}

// filling tells the compiler what a launch does without, as dropout and the sums for the
// bias are most of the code.
func (a activateArgs) filling(p *expr.Program, t num.Type) jit.Filling {
	return jit.Filling{Programs: [4]*expr.Program{p}, Compute: t.Compute(), Constants: [8]int32{int32(min(a.state, 1)), int32(min(a.dbias, 1))}}
}

func (w work) forwardCUDA(c *core.Call, state core.View) {
	l := columnwise.NewLauncher(c, w.src, w.width())
	args := w.args(c, l)
	if state.Present() {
		args.state, args.used, args.arrivals = state.Ptr(), w.used.Ptr(), c.Counters(1)
	}
	args.tiling = l.Tiling(0)
	core.Launch(c, activateKernels.Module(args.filling(w.function().Value(), w.src.Type)), l.Name("activate"), args.tiling.Grid(), args)
	l.Finish()
}

func (w work) backwardCUDA(c *core.Call) {
	l := columnwise.NewLauncher(c, w.src, w.width())
	args, sums := w.args(c, l), 0
	if w.dbias.Present() {
		args.dbias, sums = l.OutVector(w.dbias), 1
	}
	args.state, args.tiling = w.used.Ptr(), l.Tiling(sums)
	core.Launch(c, activateKernels.Module(args.filling(w.gradient(), w.src.Type)), l.Name("activate_grad"), args.tiling.Grid(), args)
	l.Finish()
}
