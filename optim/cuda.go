package optim

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/lossscale"
)

var stepKernels cuda.Module

//cuda:shared
const (
	threads        = 256
	tile           = 4 * threads // elements of a block
	slotsPerLaunch = 32
)

type slot struct {
	value, grad, state cuda.Ptr
	size, firstBlock   int64
	decay              float64
}

//cuda:shared
type stepArgs struct {
	rule                            int64
	momentum, beta1, beta2, epsilon float64
	warmup, decayEvery, cosine      int64
	decayBy, cosineFloor            float64
	clipNorm, clipValue             float64
	rate, steps, sums, finished     cuda.Ptr
	unspent, idle, boost            cuda.Ptr
	control                         lossscale.Control
	params, earlierParams           int64
	earlierBlocks, used             int64
	slots                           [slotsPerLaunch]slot
}

func (s step) cuda(c *core.Call) {
	args := stepArgs{
		rule: int64(s.rule), momentum: s.momentum, beta1: s.betas[0], beta2: s.betas[1], epsilon: s.epsilon,
		warmup: int64(s.schedule.Warmup), decayEvery: int64(s.schedule.DecayEvery), cosine: int64(s.schedule.Cosine),
		decayBy: s.schedule.DecayBy, cosineFloor: s.schedule.CosineFloor,
		clipNorm: s.clip.Norm, clipValue: s.clip.Value, rate: s.rate.Ptr(), steps: s.steps.Ptr(),
		unspent: s.unspent.Ptr(), idle: s.idle.Ptr(), boost: s.boost.Ptr(), control: lossscale.Boosting, params: int64(len(s.params)),
	}
	if s.needsNorm() {
		sums := 1
		for _, p := range s.normed {
			sums += max(num.CeilDiv(p.value.Len(), tile), 1) // at least the blocks of all launches
		}
		args.sums = c.Scratch(num.Float64, sums).Ptr()
		launch(c, "optim_norm_", s.normed, args)
	}
	launch(c, "optim_step_", s.params, args)
}

// launch runs a kernel over all the parameters.
func launch(c *core.Call, kernel string, all []param[core.View], args stepArgs) {
	left := len(all)
	for params := range slices.Chunk(all, slotsPerLaunch) {
		if left -= len(params); left == 0 {
			args.finished = c.Counters(1)
		}
		args.used = int64(len(params))
		blocks := 0
		for i, p := range params {
			args.slots[i] = slot{p.value.Ptr(), p.grad.Ptr(), p.state.Ptr(), int64(p.value.Len()), int64(blocks), p.decay}
			blocks += num.CeilDiv(p.value.Len(), tile)
		}
		// Even a launch without elements may have to count the step.
		grid := cuda.Grid{Blocks: max(blocks, 1), Threads: threads}
		core.Launch(c, &stepKernels, kernel+params[0].value.Type.String(), grid, args)
		args.earlierBlocks += int64(grid.Blocks)
		args.earlierParams += args.used
	}
}
