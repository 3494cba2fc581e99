package thirds

import (
	"github.com/edgewise-go/edgewise/attention/internal/masks"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

//cuda:shared
const (
	tileRows    = 64
	slabCols    = 64
	mostSlabs   = problem.MaxWidth / slabCols
	slabBytes   = 3 * tileRows * slabCols * 2
	factsBytes  = 32 + 20*tileRows
	tileThreads = 256 // in a block of thirds_split and of thirds_redo
)

// role is a place among the operands of a side.
type role int32

//cuda:shared
const (
	roleKey       role = iota // q, or k
	roleValue                 // dOut, or v
	roleKeySums               // dQ, or dK
	roleValueSums             // out, or dV
	roleLogSumExp
	roles
)

type side struct {
	operands [roles]struct {
		data             cuda.Ptr
		rowStep, colStep int
	}
	batch                         core.Batch[[roles][layout.MaxRank]int64]
	slabs, facts, spoiled         cuda.Ptr
	items, rows, tiles, tileSlabs uint32
}

// thirdsArgs is the argument of every kernel.
//
//cuda:shared
type thirdsArgs struct {
	queries, keys                                         side
	ranges                                                cuda.Ptr
	planes                                                masks.Planes
	reaches, sinks, dLogSumExp, means                     cuda.Ptr
	dropout                                               problem.DropoutArgs
	scale, gain                                           float32
	heads, group, width, valueWidth, keySlabs, valueSlabs uint32
	together, _                                           uint32
}

// newArgs describes a call, and takes its scratch. d has nothing in a forward pass.
func newArgs(c *core.Call, p *problem.Problem, d *problem.Gradients) thirdsArgs {
	ranges, planes, _ := p.Ranges(c)
	dropout := p.DropoutArgs()
	return thirdsArgs{
		queries: newSide(c, [roles]core.View{p.Q, d.Out, d.Q, p.Out, p.LogSumExp}),
		keys:    newSide(c, [roles]core.View{p.K, p.V, d.K, d.V}),
		ranges:  ranges.Ptr(), planes: planes, sinks: p.Sinks.Ptr(), dLogSumExp: d.LogSumExp.Ptr(),
		dropout: dropout, scale: float32(p.Score.Scale), gain: float32(dropout.Gain),
		heads: uint32(p.Heads), group: uint32(p.Group()), width: uint32(p.Width), valueWidth: uint32(p.ValueWidth),
		keySlabs: uint32(slabsOf(p.Width)), valueSlabs: uint32(slabsOf(p.ValueWidth)),
	}
}

func newSide(c *core.Call, views [roles]core.View) (s side) {
	key := views[roleKey]
	var items [roles]layout.Layout
	for r, v := range views {
		if !v.Present() {
			continue
		}
		if role(r) == roleLogSumExp {
			v.Layout = v.Insert(v.Rank)
		}
		o := &s.operands[r]
		o.data, o.rowStep, o.colStep, items[r] = v.Ptr(), v.Step(-2), v.Step(-1), v.Leading(2)
		if role(r) <= roleValue {
			s.tileSlabs += uint32(slabsOf(v.Size(-1)))
		}
	}
	s.batch = core.NewBatch[[roles][layout.MaxRank]int64](items[:]...)
	s.items, s.rows, s.tiles = uint32(key.Leading(2).Len()), uint32(key.Size(-2)), uint32(tilesOf(key.Size(-2)))
	scratch := func(tileBytes int) cuda.Ptr {
		return c.Scratch(num.Int32, s.allTiles(), tileBytes/num.Int32.Size()).Ptr()
	}
	s.slabs, s.facts, s.spoiled = scratch(int(s.tileSlabs)*slabBytes), scratch(factsBytes), scratch(tileRows)
	return s
}

func (s *side) allTiles() int { return int(s.items) * int(s.tiles) }

func (s *side) has(r role) bool { return s.operands[r].data != 0 }

func slabsOf(width int) int { return num.CeilDiv(width, slabCols) }

func tilesOf(rows int) int { return num.CeilDiv(rows, tileRows) }
