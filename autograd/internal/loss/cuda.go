package loss

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/lines"
)

var lossKernels, entropyKernels cuda.Module

//cuda:shared
const (
	threads       = 256
	group         = 8 // lanes for a row: 32 bytes of float32, one sector; most tasks have few classes
	rowsPerBlock  = threads / group
	termsInFlight = 12 // of a thread; one block then adds up a small graph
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

type choice struct {
	rows                 vector
	chosen               int64
	rowCheck, labelCheck core.IndexCheck
}

//cuda:shared
type meanArgs struct {
	task                        taskArgs
	choice                      choice
	terms, sums, finished, mean cuda.Ptr
}

func meanCUDA(c *core.Call, mean core.View, tally Tally, t Task) {
	args := meanArgs{task: t.args(tally), finished: c.Counters(1), mean: mean.Ptr(), choice: choice{
		vectorOf(t.Rows), int64(t.chosen()), c.CheckIndex("rows", t.Logits.Size(0)), c.CheckIndex("labels", t.classes()),
	}}
	perBlock := rowsPerBlock
	// Without logits every chosen row or its label is bad, which the mean finds by itself.
	if t.Score == CrossEntropy && t.Logits.Len() > 0 && t.chosen() > 0 {
		args.terms, perBlock = entropiesCUDA(c, tally, t, args.choice), termsInFlight*threads
	}
	blocks := min(max(num.CeilDiv(t.chosen(), perBlock), 1), maxBlocks)
	args.sums = c.Scratch(num.Float64, blocks, 2).Ptr()
	core.Launch(c, &lossKernels, "loss_mean_"+t.Logits.Type.String(), cuda.Grid{Blocks: blocks, Threads: threads, Dependent: true}, args)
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

//cuda:shared
type entropyArgs struct {
	task                      taskArgs
	lines                     lines.Lines
	choice                    choice
	exponentials, terms, seed cuda.Ptr
}

// entropiesCUDA returns the term of each chosen row.
func entropiesCUDA(c *core.Call, tally Tally, t Task, chosen choice) cuda.Ptr {
	w := lines.Work{Kernels: &entropyKernels, Name: "entropy_rows_", Rows: true, Inputs: []core.View{t.Logits}, Folds: true}
	if t.Rows.Present() {
		w.Chosen = t.chosen()
	}
	terms := c.Scratch(t.Logits.Type.Compute(), t.chosen(), 2).Ptr()
	for _, l := range lines.Plan(c, w) {
		core.Launch(c, w.Kernels, l.Name, l.Grid, entropyArgs{
			task: t.args(tally), lines: l.Lines, choice: chosen, exponentials: tally.Exponentials.Ptr(), terms: terms,
		})
	}
	return terms
}

func entropyGradientCUDA(c *core.Call, grad, seed core.View, tally Tally, t Task) {
	w := lines.Work{Kernels: &entropyKernels, Name: "entropy_grad_", Rows: true, Dst: grad, Inputs: []core.View{t.Logits}, Maps: true, Reversed: true}
	for _, l := range lines.Plan(c, w) {
		core.Launch(c, w.Kernels, l.Name, l.Grid, entropyArgs{
			task: t.args(tally), lines: l.Lines, exponentials: tally.Exponentials.Ptr(), seed: seed.Ptr(),
		})
	}
}
