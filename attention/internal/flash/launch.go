package flash

import (
	"fmt"

	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/attention/internal/staging"
	"github.com/edgewise-go/edgewise/attention/internal/tensorcore"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/kernel/divisor"
	"github.com/edgewise-go/edgewise/internal/num"
)

// kernel is a persistent kernel, with the tickets that its blocks draw.
type kernel struct {
	module *cuda.Module
	name   string
	variant
	tickets, threads int
}

// launcher is a pass whose matrices are in packs.
type launcher struct {
	c     *core.Call
	p     *problem.Problem
	views [operands]core.View
	args  flashArgs
}

func newLauncher(c *core.Call, p *problem.Problem, views [operands]core.View) *launcher {
	l := &launcher{c: c, p: p, views: views}
	ranges, planes, _ := p.Ranges(c)
	if c.Err() != nil {
		return l
	}
	const cacheBytes = 16 << 20 // of L2, for the keys and values of the heads that alternate
	cached := cacheBytes / (2 * p.Keys * (p.Width + p.ValueWidth))
	l.args = flashArgs{
		dropout: p.DropoutArgs(), ranges: ranges.Ptr(), planes: planes, sinks: p.Sinks.Ptr(), scale: float32(p.Score.Scale),
		heads: divisor.NewUint32(p.Heads), group: divisor.NewUint32(p.Group()), together: int32(min(max(cached*p.Group(), leastTogether), p.Items())),
		items: int32(p.Items()), queries: int32(p.Queries), keys: int32(p.Keys),
		width: int32(views[tensorcore.Q].Size(-1)), valueWidth: int32(views[tensorcore.V].Size(-1)),
	}
	for i, v := range views {
		l.args.operands[i] = staging.OperandOf(v, p.Out.Rank-2)
	}
	return l
}

func (l *launcher) name(family string, kind any) string {
	if l.p.Dropout > 0 {
		family += "_dropout"
	}
	return fmt.Sprintf("%s_%v_%v", family, kind, l.p.Out.Type)
}

// mostLaunches draw tickets in a pass: three kernels, each with its guarded launch.
const mostLaunches = 6

// allotZeros gives out the arrays that start as zeros, from one that is cleared at once.
func (l *launcher) allotZeros(bands, keyBlocks int) {
	a := &l.args
	parts := []struct {
		at    *cuda.Ptr
		words int
	}{
		{&a.reaches, 2 * keyBlocks}, {&a.turns, 2 * bands}, {&a.tickets, mostLaunches}, {&a.spoiled, 1 + l.p.Items()/l.p.Group()},
		{&a.queryMarks, queryBlocksOf(l.p, markRows)}, {&a.keyMarks, keyBlocks * blockRows / markRows},
	}
	words := 0
	for _, part := range parts {
		words += part.words
	}
	zeros := l.c.Scratch(num.Int32, words)
	l.c.Clear(zeros)
	at := zeros.Ptr()
	for _, part := range parts {
		*part.at, at = at, at+cuda.Ptr(4*part.words)
	}
}

// run launches the kernels of a pass, and then what redoes their marked rows. That ends at once if there are none.
func (l *launcher) run(pass string, kernels ...kernel) {
	args := make([]flashArgs, len(kernels))
	for i, k := range kernels {
		if i == 0 || k.variant != kernels[i-1].variant {
			l.mapOperands(k.variant)
		}
		args[i] = l.args
	}
	sms := l.c.GPU().SMs
	for guarded := range int32(2) {
		for i, k := range kernels {
			args[i].guarded, args[i].tickets = guarded, l.args.tickets
			core.Launch(l.c, k.module, k.name, cuda.Grid{Blocks: min(k.tickets, sms), Threads: k.threads, Shared: sharedBytes, Dependent: true}, args[i])
			l.args.tickets += 4
		}
	}
	l.args.guarded = 1
	core.Launch(l.c, &rowsKernels, fmt.Sprintf("flash_repair_%s_%v", pass, l.p.Out.Type), cuda.Grid{Blocks: sms, Threads: rowThreads, Dependent: true}, l.args)
}

// mapOperands makes the tensor maps for the tiles of a variant.
func (l *launcher) mapOperands(k variant) {
	for i, rows := range [tensorcore.Out]int{tensorcore.Q: k.queries, tensorcore.K: k.keys, tensorcore.V: k.keys, tensorcore.DOut: k.queries} {
		l.args.maps[i] = staging.Map(l.c, l.views[i], rows)
	}
}
