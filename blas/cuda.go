package blas

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cuda"
)

var gemmKernels cuda.Module

// packBytes is the widest access that a lane has.
const packBytes = 16

// gemmArgs, operand and result are the twins of the kernels' structs.
type gemmArgs struct {
	a, b            operand
	c               result
	batch           core.Batch[[3][core.MaxRank]int64]
	parts, counters cuda.Ptr
	k               int
	down, across    uint32
	splits, depth   uint32
}

type operand struct {
	data                 cuda.Ptr
	rows, rowStep, kStep int
	alongK, packed       bool
}

type result struct {
	data             cuda.Ptr
	rowStep, colStep int
	packed           bool
	alpha, beta      float64
}

func gemmCUDA(call *core.Call, p product) {
	if plain, ok := forCuBLAS(call.Config(), p); ok {
		gemmCuBLAS(call, plain)
		return
	}
	if m, n, _ := p.sizes(); m <= thin && n > thin {
		p = p.transposed()
	}
	launchGemm(call, p, planProduct(call.GPU().SMs, p))
}

func launchGemm(call *core.Call, p product, plan plan) {
	args := gemmArgs{
		a: newOperand(p.a), b: newOperand(transpose(p.b)),
		c:     result{p.c.Ptr(), p.c.Step(-2), p.c.Step(-1), packed(p.c), p.alpha, p.beta},
		batch: core.NewBatch[[3][core.MaxRank]int64](p.c.Leading(2), p.a.Leading(2), p.b.Leading(2)),
		k:     p.a.Size(-1),
		down:  uint32(plan.down), across: uint32(plan.across),
		splits: uint32(plan.splits), depth: uint32(plan.depth),
	}
	if plan.splits > 1 {
		args.parts = call.Scratch(p.c.Type.Compute(), plan.blocks, plan.rows, plan.cols).Ptr()
		args.counters = call.Counters(plan.blocks)
	}
	core.Launch(call, &gemmKernels, plan.kernel+p.c.Type.String(), cuda.Grid{Blocks: plan.blocks, Threads: plan.threads}, args)
}

// newOperand describes v, which is rows×k.
func newOperand(v core.View) operand {
	o := operand{data: v.Ptr(), rows: v.Size(-2), rowStep: v.Step(-2), kStep: v.Step(-1), alongK: rowMajor(v)}
	o.packed = packed(v)
	if !o.alongK {
		o.packed = packed(transpose(v))
	}
	return o
}

// packed tells whether each row of v is a whole number of aligned packs.
func packed(v core.View) bool { return v.Aligned(packBytes) && v.Size(-1)*v.Type.Size()%packBytes == 0 }
