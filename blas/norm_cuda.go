package blas

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

var normKernels cuda.Module

type normArgs struct {
	dst, x, parts                cuda.Ptr
	axes                         axes[[2]divisor, [2][layout.MaxRank]int]
	vectors, length, step, depth int
	pieces                       divisor
	teams                        teams
}

func normCUDA(call *core.Call, p *norms) {
	const inFlight = 8 // loads of a lane
	args := normArgs{
		dst: p.dst.Ptr(), x: p.x.Ptr(), axes: newAxes[[2]divisor, [2][layout.MaxRank]int](p.dsts),
		vectors: p.dst.Len(), length: p.x.Size(-1), step: p.x.Step(-1),
	}
	for i, b := range []batching{p.dsts, p.xs} {
		args.axes.group[i], args.axes.stride[i] = b.forKernel()
	}
	args.teams = adjacentTeams(num.CeilDiv(args.length, inFlight))
	args.depth = pieceDepth(call.GPU(), args.teams.warps(args.vectors), args.length, args.teams.lanes()*inFlight, false)
	pieces := num.CeilDiv(args.length, args.depth)
	args.pieces = newDivisor(pieces)
	if pieces > 1 {
		args.parts = call.Scratch(p.x.Type.Compute(), args.vectors, pieces, len(squares{})).Ptr()
	}
	core.Launch(call, &normKernels, "norm_"+p.x.Type.String(), warpGrid(args.teams.warps(args.vectors*pieces)), args)
	if pieces > 1 {
		args.teams = adjacentTeams(pieces)
		core.Launch(call, &normKernels, "norm_finish_"+p.x.Type.String(), warpGrid(args.teams.warps(args.vectors)), args)
	}
}
