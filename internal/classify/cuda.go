package classify

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

var classifyKernels cuda.Module

const (
	threads      = 256
	rowsPerBlock = 32
	// maxBlocks fills any card, and bounds what the last block has to add.
	maxBlocks = 2048
)

type matrix struct {
	data               cuda.Ptr
	rowStep, classStep int64
}

func matrixOf(v core.View) matrix { return matrix{v.Ptr(), int64(v.Stride[0]), int64(v.Stride[1])} }

type vector struct {
	data cuda.Ptr
	step int64
}

func vectorOf(v core.View) vector { return vector{v.Ptr(), int64(v.Stride[0])} }

type meanArgs struct {
	logits                       matrix
	labels, rows                 vector
	chosen, classes              int64
	rowCheck, labelCheck         core.IndexCheck
	counts, sums, finished, mean cuda.Ptr
}

func meanCUDA(c *core.Call, kernel string, mean, counts core.View, t Task) {
	blocks := min(max(core.CeilDiv(t.chosen(), rowsPerBlock), 1), maxBlocks)
	core.Launch(c, &classifyKernels, kernel+t.Logits.Type.String(), cuda.Grid{Blocks: blocks, Threads: threads}, meanArgs{
		logits: matrixOf(t.Logits), labels: vectorOf(t.Labels), rows: vectorOf(t.Rows),
		chosen: int64(t.chosen()), classes: int64(t.classes()),
		rowCheck: c.CheckIndex("rows", t.Logits.Size(0)), labelCheck: c.CheckIndex("labels", t.classes()),
		counts: counts.Ptr(), sums: c.Scratch(num.Float64, blocks).Ptr(), finished: c.Counters(1), mean: mean.Ptr(),
	})
}

type gradArgs struct {
	grad, logits          matrix
	labels                vector
	rows, chosen, classes int64
	counts, seed          cuda.Ptr
}

func entropyGradCUDA(c *core.Call, grad, seed, counts core.View, t Task) {
	grid := cuda.Grid{Blocks: core.CeilDiv(grad.Size(0), rowsPerBlock), Threads: threads}
	core.Launch(c, &classifyKernels, "classify_entropy_grad_"+grad.Type.String(), grid, gradArgs{
		grad: matrixOf(grad), logits: matrixOf(t.Logits), labels: vectorOf(t.Labels),
		rows: int64(grad.Size(0)), chosen: int64(t.chosen()), classes: int64(t.classes()),
		counts: counts.Ptr(), seed: seed.Ptr(),
	})
}
