package blas

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

var gemmKernels cuda.Module

// packBytes is the widest access that a lane has.
const packBytes = 16

// totalWarps is the warps in a block of gemm_total.
//
//cuda:shared
const totalWarps = 8

//cuda:shared
type gemmArgs struct {
	product     cutProduct
	parts       cuda.Ptr
	warpsPerSum int // in gemm_total
	batch       core.Batch[[3][layout.MaxRank]int64]
}

type cutProduct struct {
	a, b          operand
	c             result
	k             int
	down, across  uint32
	splits, depth uint32
}

type operand struct {
	data                 cuda.Ptr
	rows, rowStep, kStep int
	alongK               bool
	alignment            uint8
	packed               bool
}

type result struct {
	to, addend  resultMatrix
	alpha, beta float64
	width       uint8
}

type resultMatrix struct {
	data             cuda.Ptr
	rowStep, colStep int
}

func gemmCUDA(call *core.Call, p product) {
	if plain, ok := forCuBLAS(call, p); ok {
		gemmCuBLAS(call, plain)
		return
	}
	p = p.upright()
	if m, n, _ := p.sizes(); isHalf(p.c.Type) {
		p.a, p.b = realigned(call, p.a, n), transpose(realigned(call, transpose(p.b), m))
	}
	if !batchPipeline(p).tryLaunch(call) {
		launchGemm(call, p, planProduct(call.GPU().SMs, p))
	}
}

// realigned returns v, or a copy whose rows start on packs if that pays: the
// tensor cores are fed several times faster from those. Each element of v takes
// part in so many sums.
func realigned(call *core.Call, v core.View, uses int) core.View {
	leastUses := 4096
	if call.GPU().Major == 9 { // TMA gains more.
		leastUses = 512
	}
	if uses < leastUses || v.Rank > 2 || v.Len() == 0 || newOperand(v).alignment == uint8(packLen(v)) {
		return v
	}
	aligned := alignedScratch(call, v)
	pointwise.Copy(call, aligned, v)
	return aligned
}

// alignedScratch returns room in the shape of v, whose rows start on packs.
func alignedScratch(call *core.Call, v core.View) core.View {
	last, length := v.Rank-1, v.Size(-1)
	room := call.Scratch(v.Type, append(slices.Clone(v.Dims()[:last]), num.CeilDiv(length, packLen(v))*packLen(v))...)
	if room.Size(-1) > length { // The padding adds nothing, but compute-sanitizer counts a whole pack as read.
		pointwise.Fill(call, room.With(room.Narrow(last, length, room.Size(-1))), 0)
	}
	return room.With(room.Narrow(last, 0, length))
}

func launchGemm(call *core.Call, p product, plan plan) {
	args := gemmArgs{
		product: newCutProduct(p, plan),
		batch:   core.NewBatch[[3][layout.MaxRank]int64](p.c.Leading(2), p.a.Leading(2), p.b.Leading(2)),
	}
	if plan.splits > 1 {
		args.parts = call.Scratch(p.c.Type.Compute(), plan.blocks, plan.rows, plan.cols).Ptr()
	}
	core.Launch(call, &gemmKernels, plan.kernel("gemm", p.c.Type), cuda.Grid{Blocks: plan.blocks, Threads: plan.threads}, args)
	if plan.splits > 1 {
		launchTotal(call, p, plan, args)
	}
}

// launchTotal adds up the splits. Many of them mean few sums, too few to fill the
// GPU with one thread for each.
func launchTotal(call *core.Call, p product, plan plan, args gemmArgs) {
	const threads, manySplits = totalWarps * warpLanes, 64
	sums := plan.blocks / plan.splits * plan.rows * plan.cols
	if args.warpsPerSum = 1; plan.splits >= manySplits || plan.splits >= totalWarps && sums/warpLanes <= call.GPU().SMs {
		args.warpsPerSum = totalWarps
	}
	core.Launch(call, &gemmKernels, plan.kernel("gemm_total", p.c.Type), cuda.Grid{Blocks: sums * args.warpsPerSum / threads, Threads: threads}, args)
}

func newCutProduct(p product, plan plan) cutProduct {
	matrix := func(v core.View) resultMatrix { return resultMatrix{v.Ptr(), v.Step(-2), v.Step(-1)} }
	addend := p.added()
	return cutProduct{
		a: newOperand(p.a), b: newOperand(transpose(p.b)),
		c:    result{matrix(p.c), matrix(addend), p.alpha, p.beta, uint8(min(runWidth(p.c), runWidth(addend)))},
		k:    p.a.Size(-1),
		down: uint32(plan.down), across: uint32(plan.across),
		splits: uint32(plan.splits), depth: uint32(plan.depth),
	}
}

// newOperand describes v, which is rows×k.
func newOperand(v core.View) operand {
	o := operand{data: v.Ptr(), rows: v.Size(-2), rowStep: v.Step(-2), kStep: v.Step(-1), alongK: rowMajor(v)}
	if !o.alongK {
		v = transpose(v)
	}
	o.alignment, o.packed = uint8(rowAlignment(v)), runWidth(v) == packLen(v)
	return o
}

func packLen(v core.View) int { return packBytes / v.Type.Size() }

// rowAlignment returns the longest run of adjacent elements, a pack, 2 or 1, that
// every row of v starts on.
func rowAlignment(v core.View) int {
	switch {
	case v.Aligned(packBytes):
		return packLen(v)
	case v.Aligned(2 * v.Type.Size()):
		return 2
	default:
		return 1
	}
}

// runWidth is rowAlignment for runs that also make up whole rows.
func runWidth(v core.View) int {
	run := rowAlignment(v)
	if v.Size(-1)%run == 0 {
		return run
	}
	return 2 - v.Size(-1)%2
}
