package blas

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

var triangleKernels cuda.Module

//cuda:shared
const triangleThreads = 128

//cuda:shared
type triangleArgs struct {
	to, a, x                           cuda.Ptr
	lines                              core.Batch[[3][layout.MaxRank]int64]
	count, n, toStep, rowStep, colStep int
	lower, unit                        bool
}

// asProduct returns the x of a Trmv as matrices whose rows are vectors, and an a that broadcasts
// to those, if a matrix product is the faster way. That takes a full copy of each triangle.
func asProduct(x, a core.View) (vectors, matrices core.View, ok bool) {
	const leastSize, leastVectors, leastWork, mostCopied = 32, 32, 1 << 26, 1 << 28
	if x.Rank < 2 || x.Rank == layout.MaxRank {
		return x, a, false
	}
	a.Layout = a.Distinct(2)
	n, groups := x.Size(-1), 1
	if a.Rank > 2 {
		groups = a.Size(-3)
	}
	group := x.Size(-2) / groups
	x.Layout = x.Insert(x.Rank - 2)
	x.Shape[x.Rank-3], x.Stride[x.Rank-3], x.Shape[x.Rank-2] = groups, group*x.Step(-2), group
	return x, a, n >= leastSize && group >= leastVectors && float64(x.Len())*float64(n) >= leastWork && a.Len() <= max(x.Len(), mostCopied)
}

// trmvAsProduct computes x = x·aᵀ, with the operands of [asProduct].
func trmvAsProduct(call *core.Call, x, a core.View, lower, unit bool) {
	before := alignedScratch(call, x)
	pointwise.Copy(call, before, x)
	if rowMajor(a) {
		a = filledTriangle(call, a, lower, unit)
	} else {
		a = transpose(filledTriangle(call, transpose(a), !lower, unit))
	}

	p := product{c: x, a: before, b: transpose(a), alpha: 1}.simplified()
	w := batchPipeline(p)
	if rowMajor(x) { // Else p is transposed, and the triangle is not its b.
		w.shape = map[bool]shape{true: zerosBelow, false: zerosAbove}[lower]
	}
	if !w.tryLaunch(call) {
		gemmCUDA(call, p)
	}

	vectors, matrices := x.Leading(1), a.Leading(2)
	launchTriangle(call, "triangle_mend_", x, triangleArgs{
		a: a.Ptr(), x: before.Ptr(), rowStep: a.Step(-2), colStep: a.Step(-1), lower: lower,
		lines: core.NewBatch[[3][layout.MaxRank]int64](vectors, matrices.Insert(matrices.Rank), before.Leading(1)),
	})
}

// filledTriangle returns a copy of a triangle, with zeros in the other.
func filledTriangle(call *core.Call, a core.View, lower, unit bool) core.View {
	filled := alignedScratch(call, a)
	launchTriangle(call, "triangle_fill_", filled, triangleArgs{
		a: a.Ptr(), colStep: a.Step(-1), lower: lower, unit: unit,
		lines: core.NewBatch[[3][layout.MaxRank]int64](filled.Leading(1), a.Leading(1)),
	})
	return filled
}

// launchTriangle gives each row of the destination a warp.
func launchTriangle(call *core.Call, kernel string, to core.View, args triangleArgs) {
	args.to, args.count, args.n, args.toStep = to.Ptr(), to.Leading(1).Len(), to.Size(-1), to.Step(-1)
	grid := cuda.Grid{Blocks: num.CeilDiv(args.count, triangleThreads/warpLanes), Threads: triangleThreads}
	core.Launch(call, &triangleKernels, kernel+to.Type.String(), grid, args)
}
