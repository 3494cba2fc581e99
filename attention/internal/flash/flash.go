// Package flash is the engine of attention on Hopper for half precision, dot products and masks that give
// each query one range of keys. Its kernels find their tiles from the ranges as they run, so a mask
// needs no plan. forward.cu and backward.cu say how the work is shared out.
package flash

import (
	"fmt"
	"slices"

	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/attention/internal/staging"
	"github.com/edgewise-go/edgewise/attention/internal/tensorcore"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

var forwardKernels, backwardKernels, wideKernels, rowsKernels cuda.Module

// Forward queues the forward pass of p, which [SuitsForward] has accepted.
func Forward(c *core.Call, p *problem.Problem) {
	s := staging.New(c)
	defer s.Finish()
	l := newLauncher(c, p, [operands]core.View{
		tensorcore.Q: s.PackedIn(p.Q), tensorcore.K: s.PackedIn(p.K), tensorcore.V: s.PackedIn(p.V), tensorcore.Out: s.PackedOut(p.Out), tensorcore.LogSumExp: p.LogSumExp,
	})
	k, _ := pick(forwardVariants, p)
	l.allotZeros(0, 0)
	l.run("forward", kernel{&forwardKernels, l.name("flash_forward", k.width), k, queryBlocksOf(p, k.queries), 128 + 2*k.queries})
}

// Backward queues the gradients d, which [SuitsBackward] has accepted. If those of the sinks
// are among them, it returns the means that they are made of.
func Backward(c *core.Call, p *problem.Problem, d *problem.Gradients) (means core.View) {
	s := staging.New(c)
	defer s.Finish()
	l := newLauncher(c, p, [operands]core.View{
		tensorcore.Q: s.PackedIn(p.Q), tensorcore.K: s.PackedIn(p.K), tensorcore.V: s.PackedIn(p.V), tensorcore.Out: s.PackedIn(p.Out), tensorcore.LogSumExp: p.LogSumExp,
		tensorcore.DOut: s.PackedIn(d.Out), tensorcore.DQ: s.PackedOut(d.Q), tensorcore.DK: s.PackedOut(d.K), tensorcore.DV: s.PackedOut(d.V),
	})
	if d.Sinks.Present() {
		means = c.Scratch(num.Float32, p.Shape(p.Heads, p.Queries)...)
	}
	k, narrow := pick(backwardVariants, p)
	if !narrow {
		k = variant{wideWidth, wideRows, blockRows}
	}
	a, bands, keyBlocks := &l.args, queryBlocksOf(p, k.queries), keyBlocksOf(p)
	a.bandRows, a.bands, a.means, a.dLogSumExp = int32(k.queries), int32(bands/p.Items()), means.Ptr(), d.LogSumExp.Ptr()
	a.statistics, a.hulls = c.Scratch(num.Int32, bands, k.queries, statisticsWords).Ptr(), c.Scratch(num.Int32, bands, 2).Ptr()
	if narrow {
		a.sums = c.Scratch(num.Float32, bands, k.queries, k.width).Ptr()
	}
	l.allotZeros(bands, keyBlocks)
	core.Launch(c, &rowsKernels, fmt.Sprintf("flash_statistics_%d_%v", k.queries, p.Out.Type), cuda.Grid{Blocks: bands, Threads: rowThreads, Dependent: true}, l.args)
	if narrow {
		l.run("backward", kernel{&backwardKernels, l.name("flash_backward", k.width), k, keyBlocks, backwardThreads})
		return means
	}
	l.run("backward",
		kernel{&wideKernels, l.name("flash_wide", "dk"), k, keyBlocks, backwardThreads},
		kernel{&wideKernels, l.name("flash_wide", "dv"), k, keyBlocks, backwardThreads},
		kernel{&wideKernels, l.name("flash_wide", "dq"), variant{wideWidth, blockRows, wideRows}, queryBlocksOf(p, blockRows), backwardThreads})
	return means
}

// pick returns the first variant that is wide enough for p.
func pick(variants []variant, p *problem.Problem) (k variant, ok bool) {
	i := slices.IndexFunc(variants, func(k variant) bool { return k.width >= max(p.Width, p.ValueWidth) })
	return variants[max(i, 0)], i >= 0
}

func queryBlocksOf(p *problem.Problem, rows int) int { return p.Items() * num.CeilDiv(p.Queries, rows) }

func keyBlocksOf(p *problem.Problem) int {
	return p.Items() / p.Group() * num.CeilDiv(p.Keys, blockRows)
}
