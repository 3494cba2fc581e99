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
	narrowElements = 4 // the most of a thread's in each row, where they are not a pack

	// The template's own constants.
	summedOverRows    = pointwise.FreeConstant
	summedOverColumns = summedOverRows + 1
	groupLanes        = summedOverRows + 2
	threadElements    = summedOverRows + 3
)

type matrix struct {
	data  cuda.Ptr
	pitch int64
}

//cuda:shared
type mapsumArgs struct {
	views                  [pointwise.MaxOutputs + pointwise.MaxInputs]matrix
	scalars                [pointwise.MaxInputs]float64
	rows, width, lastWidth int64
	tiles, turns           int32
}

func (p *problem) onCUDA(c *core.Call) {
	// Few turns leave many partial sums, and many leave too few blocks for a large card.
	const warp, fewestTurns, mostTurns, enoughBlocks = 32, 4, 32, 4096
	t, terms := p.Views[0].Type, p.Views[0].Len()
	name, each, pack := "mapsum_"+t.String(), narrowElements, 16/t.Size()
	unaligned := func(v core.View) bool { return v.Step(-1) != 0 && !v.Aligned(16) }
	wide := p.width%pack == 0 && terms%pack == 0 && !slices.ContainsFunc(p.Views, unaligned)
	if wide {
		name, each = name+"_wide", pack
	}
	lanes := min(1<<bits.Len(uint(num.CeilDiv(p.width, each)-1)), warp)
	tiles, down := num.CeilDiv(p.width, lanes*each), threads/lanes
	if !wide {
		each = num.CeilDiv(p.width, lanes*tiles)
	}
	turns := min(max(p.rows*tiles/(down*enoughBlocks), fewestTurns), mostTurns)
	slabs := num.CeilDiv(p.rows, turns*down)
	p.makePartials(c, slabs, tiles)

	args := mapsumArgs{
		scalars: p.Scalars, rows: int64(p.rows), width: int64(p.width), lastWidth: int64(terms - (p.rows-1)*p.width),
		tiles: int32(tiles), turns: int32(turns),
	}
	for i, slot := range p.Slots {
		v := p.Views[i]
		if slot < pointwise.MaxOutputs && p.partials[i].Present() {
			v = p.partials[i]
		}
		args.views[slot] = matrix{v.Ptr(), int64(v.Step(0))}
		if v.Rank == 1 {
			args.views[slot].pitch *= vectorWidth
		}
	}
	f := p.Filling()
	copy(f.Constants[summedOverRows:], []int32{p.overRows, p.overColumns, int32(lanes), int32(each)})
	core.Launch(c, mapsumKernels.Module(f), name, cuda.Grid{Blocks: slabs * tiles, Threads: threads}, args)
}
