package optim

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cuda"
)

var adamKernels cuda.Module

const (
	threads        = 256
	tile           = 4 * threads
	slotsPerLaunch = 32
)

type adamSlot struct {
	value, grad, moments cuda.Ptr
	size, firstBlock     int64
	decay                float64
}

type adamArgs struct {
	beta1, beta2, epsilon float64
	rate, steps, finished cuda.Ptr
	used                  int64
	slots                 [slotsPerLaunch]adamSlot
}

func (s adamStep) cuda(c *core.Call) {
	left := len(s.params)
	for params := range slices.Chunk(s.params, slotsPerLaunch) {
		args := adamArgs{
			beta1: s.betas[0], beta2: s.betas[1], epsilon: s.epsilon,
			rate: s.rate.Ptr(), steps: s.steps.Ptr(), used: int64(len(params)),
		}
		if left -= len(params); left == 0 {
			args.finished = c.Counters(1)
		}
		blocks := 0
		for i, p := range params {
			args.slots[i] = adamSlot{p.value.Ptr(), p.grad.Ptr(), p.moments.Ptr(), int64(p.value.Len()), int64(blocks), p.decay}
			blocks += core.CeilDiv(p.value.Len(), tile)
		}
		// Even a launch without elements may have to count the step.
		grid := cuda.Grid{Blocks: max(blocks, 1), Threads: threads}
		core.Launch(c, &adamKernels, "adam_"+params[0].value.Type.String(), grid, args)
	}
}
