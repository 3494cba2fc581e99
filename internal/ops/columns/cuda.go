package columns

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

var mixKernels cuda.Module

//cuda:shared
const (
	threads = 256
	group   = 8 // results of a row that are computed before any is stored
)

// rows is where each row of two views starts.
type rows struct {
	dst, src cuda.Ptr
	batch    core.Batch[[2][layout.MaxRank]int64]
	count    int64
}

// rowsOf takes the first column of two views, in the order of dst's memory.
func rowsOf(dst, src core.View) rows {
	order := layout.AxesByStride(dst.Layout)
	batch := core.NewBatch[[2][layout.MaxRank]int64](layout.Pick(dst.Layout, order), layout.Pick(src.Layout, order))
	return rows{dst.Ptr(), src.Ptr(), batch, int64(dst.Len())}
}

func firstColumn(v core.View) core.View { return v.With(v.Drop(-1)) }

//cuda:shared float32 float64
type mixArgs[F num.Native] struct {
	rows             rows
	dstStep, srcStep int64
	results, terms   int64
	weights          cuda.Ptr
	few              [group * group]F
	alpha, beta      F
}

func (m mixture[F]) onCUDA(c *core.Call) {
	args := mixArgs[F]{
		rows:    rowsOf(firstColumn(m.dst), firstColumn(m.a)),
		dstStep: int64(m.dst.Step(-1)), srcStep: int64(m.a.Step(-1)),
		results: int64(m.dst.Size(-1)), terms: int64(m.a.Size(-1)), alpha: m.alpha, beta: m.beta,
	}
	if copy(args.few[:], m.weights) < len(m.weights) {
		weights := c.Scratch(num.TypeOf[F](), len(m.weights))
		core.Upload(c, weights, m.weights)
		args.weights = weights.Ptr()
	}
	blocks := num.CeilDiv(int(args.rows.count)*num.CeilDiv(m.dst.Size(-1), group), threads)
	core.Launch(c, &mixKernels, "columns_mix_"+m.dst.Type.String(), cuda.Grid{Blocks: blocks, Threads: threads}, args)
}

//cuda:shared
type differencesArgs struct {
	rows        rows
	step, order int64
}

func differencesCUDA(c *core.Call, a, d core.View) {
	grid := cuda.Grid{Blocks: num.CeilDiv(d.Len(), threads), Threads: threads}
	core.Launch(c, &mixKernels, "columns_differences_"+a.Type.String(), grid,
		differencesArgs{rowsOf(firstColumn(a), d), int64(a.Step(-1)), int64(a.Size(-1) - 3)})
}
