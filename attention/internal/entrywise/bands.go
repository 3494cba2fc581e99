package entrywise

import (
	"github.com/edgewise-go/edgewise/attention/internal/masks"
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

var bandsKernels cuda.Module

//cuda:shared
type bandsArgs struct {
	survey                masks.SurveyArgs
	list                  masks.List
	bands                 cuda.Ptr
	bandCount, transposed uint32
}

// sourceOnDevice queues the listing of the tiles of a mask that is made on the device, for a pass whose
// lane groups have so many lanes in all items together.
func sourceOnDevice(c *core.Call, p *problem.Problem, s structure, lanes int) source {
	const threadsPerSM, mostCuts, shortestCut = 768, 64, 4 * tiling.Side
	survey, bands := masks.NewSurvey(c, p.Arrays, 1, s.transposed), num.CeilDiv(s.rows, tiling.Side)
	args := bandsArgs{
		survey: survey.SurveyArgs, list: survey.NewList(c, s.transposed, 1, 1, 2),
		bands: c.Scratch(num.Int32, p.Arrays.Len(), bands, 2).Ptr(), bandCount: uint32(bands),
	}
	if s.transposed {
		args.transposed = 1
	}
	core.Launch(c, &bandsKernels, "attention_list_bands", masks.ListGrid(c.GPU(), p.Arrays.Len()*bands), args)

	// Rows are cut only where they are too few to fill the GPU.
	cuts := max(min(c.GPU().SMs*threadsPerSM/(s.rows*lanes), p.Mask.Entries()/s.rows/shortestCut, mostCuts), 1)
	src := source{
		tiles: args.list.Items, shapes: args.list.Shapes, bands: args.bands, planes: p.Arrays.Planes,
		segmentCount: uint32(s.rows * cuts), cuts: uint32(cuts), heads: uint32(p.Heads), bandCount: uint32(bands),
	}
	if cuts > 1 {
		src.partCount, src.counterCount = src.segmentCount, uint32(s.rows)
	}
	return src
}
