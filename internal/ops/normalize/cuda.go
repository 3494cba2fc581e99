package normalize

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/columnwise"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

var normalizeKernels, heldKernels cuda.Module

// A block of held.cu keeps so many rows in each of its threads.
//
//cuda:shared
const heldThreads, heldRows = 512, 4

// mostHeldBlocks all run at once on a large card. With more, their narrow reads cost more than a launch.
const mostHeldBlocks = 128

//cuda:shared
type normArgs struct {
	tiling                   columnwise.Tiling
	out, x, dy, weight, bias columnwise.Matrix
	stats, sums              cuda.Ptr
	dweight, dbias           cuda.Ptr
	mean, variance           cuda.Ptr
	meanStep, varianceStep   int64
	count                    cuda.Ptr
	perCount                 int64
	epsilon, momentum        float64
	kind                     Kind
	group                    int32
	relu, running            bool
}

// launches is the kernels of one direction, which share their arguments.
type launches struct {
	*columnwise.Launcher
	c    *core.Call
	rows int
	args normArgs
}

func (n Norm) prepare(c *core.Call, out, dy core.View) *launches {
	l := columnwise.NewLauncher(c, n.X, n.width())
	repeated := func(v core.View) columnwise.Matrix {
		if v.Present() {
			v = pointwise.Packed(c, v)
			v.Layout, _ = v.Broadcast(n.X.Dims()...)
		}
		return l.In(v)
	}
	return &launches{l, c, n.rows(), normArgs{
		out: l.Out(out), x: l.In(n.X), dy: l.In(dy), weight: repeated(n.Weight), bias: repeated(n.Bias),
		stats: n.Stats.Ptr(), epsilon: n.Epsilon, momentum: n.Momentum, kind: n.Kind,
		count: n.Count.Ptr(), perCount: int64(n.rows() / max(n.Capacity, 1)), relu: n.ReLU, running: n.Running,
		mean: n.Mean.Ptr(), variance: n.Variance.Ptr(), meanStep: int64(n.Mean.Stride[0]), varianceStep: int64(n.Variance.Stride[0]),
	}}
}

// byColumn launches a kernel that joins so many numbers for each column.
func (l *launches) byColumn(family string, numbers int) {
	l.args.tiling = l.Tiling(numbers)
	core.Launch(l.c, &normalizeKernels, l.Name(family), l.args.tiling.Grid(), l.args)
}

func (l *launches) byRow(family string) {
	const warp = 32
	group := l.Lanes(warp)
	l.args.tiling, l.args.group = l.Tiling(0), int32(group)
	grid := cuda.Grid{Blocks: num.CeilDiv(l.rows, columnwise.Threads/group), Threads: columnwise.Threads}
	core.Launch(l.c, &normalizeKernels, l.Name(family), grid, l.args)
}

// held launches a kernel of held.cu, if the batch norm is small enough.
func (l *launches) held(family string) bool {
	blocks := l.Packs()
	if l.args.kind != Batch || l.rows > heldThreads*heldRows || blocks > mostHeldBlocks {
		return false
	}
	l.args.tiling = l.Tiling(0)
	core.Launch(l.c, &heldKernels, l.Name(family), cuda.Grid{Blocks: blocks, Threads: heldThreads, Dependent: true}, l.args)
	return true
}

func (n Norm) forwardCUDA(c *core.Call, y core.View) {
	l := n.prepare(c, y, core.View{})
	defer l.Finish()
	if l.held("normalize_held") {
		return
	}
	if n.Kind == Batch {
		l.byColumn("normalize_moments", 3)
	}
	if n.Kind.ByColumn() {
		l.byColumn("normalize_columns", 0)
	} else {
		l.byRow("normalize_rows")
	}
}

func (n Norm) backwardCUDA(c *core.Call, d Gradients, dy core.View) {
	l := n.prepare(c, d.X, dy)
	defer l.Finish()
	if l.args.dweight, l.args.dbias = l.OutVector(d.Weight), l.OutVector(d.Bias); l.held("normalize_held_grad") {
		return
	}
	if n.needsSums(d) {
		l.args.sums = c.Scratch(n.Stats.Type, n.width(), 2).Ptr()
		l.byColumn("normalize_sums", 2)
	}
	switch {
	case !d.X.Present():
	case n.Kind.ByColumn():
		l.byColumn("normalize_columns_grad", 0)
	default:
		l.byRow("normalize_rows_grad")
	}
}
