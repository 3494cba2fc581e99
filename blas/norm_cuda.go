package blas

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/kernel/divisor"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

var normKernels cuda.Module

//cuda:shared
const (
	normInFlight = 8 // loads of a lane
	normRanges   = len(squares{})
)

//cuda:shared
type normArgs struct {
	dst, x, parts                cuda.Ptr
	axes                         axes[[2]divisor.Int64, [2][layout.MaxRank]int]
	vectors, length, step, depth int
	pieces                       divisor.Int64
	groups                       laneGroups
}

func normCUDA(call *core.Call, p *norms) {
	args := normArgs{
		dst: p.dst.Ptr(), x: p.x.Ptr(), axes: newAxes[[2]divisor.Int64, [2][layout.MaxRank]int](p.dsts),
		vectors: p.dst.Len(), length: p.x.Size(-1), step: p.x.Step(-1),
	}
	for i, b := range []batching{p.dsts, p.xs} {
		args.axes.group[i], args.axes.stride[i] = b.forKernel()
	}
	args.groups = adjacentGroups(num.CeilDiv(args.length, normInFlight))
	args.depth = pieceDepth(call.GPU(), args.groups.warps(args.vectors), args.length, args.groups.lanes()*normInFlight, false)
	pieces := num.CeilDiv(args.length, args.depth)
	args.pieces = divisor.NewInt64(pieces)
	if pieces > 1 {
		args.parts = call.Scratch(p.x.Type.Compute(), args.vectors, pieces, normRanges).Ptr()
	}
	core.Launch(call, &normKernels, "norm_"+p.x.Type.String(), warpGrid(args.groups.warps(args.vectors*pieces)), args)
	if pieces > 1 {
		args.groups = adjacentGroups(pieces)
		core.Launch(call, &normKernels, "norm_finish_"+p.x.Type.String(), warpGrid(args.groups.warps(args.vectors)), args)
	}
}
