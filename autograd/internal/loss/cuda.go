package loss

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

var lossKernels cuda.Module

//cuda:shared
const (
	threads      = 256
	group        = 8 // lanes for a row: 32 bytes of float32, one sector; most tasks have few classes
	rowsPerBlock = threads / group
)

// maxBlocks fills any card, and bounds what the last block has to add.
const maxBlocks = 2048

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

type taskArgs struct {
	logits, targets               matrix
	labels, weights, classWeights vector
	classes                       int64
	counts, mass                  cuda.Ptr
	score                         Score
	_                             int32
}

func (t Task) args(tally Tally) taskArgs {
	return taskArgs{
		logits: matrixOf(t.Logits), targets: matrixOf(t.Targets),
		labels: vectorOf(t.Labels), weights: vectorOf(t.Weights), classWeights: vectorOf(t.ClassWeights),
		classes: int64(t.classes()), counts: tally.Counts.Ptr(), mass: tally.Mass.Ptr(), score: t.Score,
	}
}

//cuda:shared
type meanArgs struct {
	task                 taskArgs
	rows                 vector
	chosen               int64
	rowCheck, labelCheck core.IndexCheck
	sums, finished, mean cuda.Ptr
}

func meanCUDA(c *core.Call, mean core.View, tally Tally, t Task) {
	blocks := min(max(num.CeilDiv(t.chosen(), rowsPerBlock), 1), maxBlocks)
	core.Launch(c, &lossKernels, "loss_mean_"+t.Logits.Type.String(), cuda.Grid{Blocks: blocks, Threads: threads}, meanArgs{
		task: t.args(tally), rows: vectorOf(t.Rows), chosen: int64(t.chosen()),
		rowCheck: c.CheckIndex("rows", t.Logits.Size(0)), labelCheck: c.CheckIndex("labels", t.classes()),
		sums: c.Scratch(num.Float64, blocks, 2).Ptr(), finished: c.Counters(1), mean: mean.Ptr(),
	})
}

//cuda:shared
type gradArgs struct {
	task taskArgs
	grad matrix
	rows int64
	seed cuda.Ptr
}

func gradientCUDA(c *core.Call, grad, seed core.View, tally Tally, t Task) {
	grid := cuda.Grid{Blocks: num.CeilDiv(grad.Size(0), rowsPerBlock), Threads: threads}
	core.Launch(c, &lossKernels, "loss_grad_"+grad.Type.String(), grid, gradArgs{t.args(tally), matrixOf(grad), int64(grad.Size(0)), seed.Ptr()})
}
