package mapsum

import (
	"math/bits"
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/kernel/jit"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

var mapsumKernels jit.Template

//cuda:shared
const (
	threads        = 256
	narrowElements = 4 // a thread's in each row, where they are not a pack

	// The template's own constants.
	summedOverRows    = pointwise.FreeConstant
	summedOverColumns = summedOverRows + 1
)

type matrix struct {
	data                cuda.Ptr
	rowStep, columnStep int64
}

//cuda:shared
type mapsumArgs struct {
	views               [pointwise.MaxOutputs + pointwise.MaxInputs]matrix
	scalars             [pointwise.MaxInputs]float64
	rows, width, terms  int64
	lanes, tiles, turns int32
}

func (p *problem) onCUDA(c *core.Call) {
	// Fewer turns leave more partial sums, and more leave too few blocks for a large card.
	const warp, fewestTurns, mostTurns, enoughBlocks = 32, 4, 64, 8192
	t, terms := p.Views[0].Type, p.Views[0].Len()
	name, each := "mapsum_"+t.String(), narrowElements
	unaligned := func(v core.View) bool { return v.Step(-1) != 0 && !v.Aligned(16) }
	if pack := 16 / t.Size(); p.width%pack == 0 && terms%pack == 0 && !slices.ContainsFunc(p.Views, unaligned) {
		name, each = name+"_wide", pack
	}
	lanes := min(1<<bits.Len(uint(num.CeilDiv(p.width, each)-1)), warp)
	tiles, down := num.CeilDiv(p.width, lanes*each), threads/lanes
	turns := min(max(p.rows*tiles/(down*enoughBlocks), fewestTurns), mostTurns)
	slabs := num.CeilDiv(p.rows, turns*down)
	p.makePartials(c, min(slabs*down, p.rows), tiles)

	args := mapsumArgs{
		scalars: p.Scalars, rows: int64(p.rows), width: int64(p.width), terms: int64(terms),
		lanes: int32(lanes), tiles: int32(tiles), turns: int32(turns),
	}
	for i, slot := range p.Slots {
		v := p.Views[i]
		if slot < pointwise.MaxOutputs && p.partials[i].Present() {
			v = p.partials[i]
		}
		args.views[slot] = matrix{v.Ptr(), int64(v.Step(0)), int64(v.Step(-1))}
		if v.Rank == 1 {
			args.views[slot].rowStep *= vectorWidth
		}
	}
	core.Launch(c, mapsumKernels.Module(p.filling()), name, cuda.Grid{Blocks: slabs * tiles, Threads: threads}, args)
}

func (p *problem) filling() jit.Filling {
	f := p.Filling()
	f.Constants[summedOverRows], f.Constants[summedOverColumns] = p.overRows, p.overColumns
	return f
}
