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
	survey       masks.SurveyArgs
	list         masks.List
	bands        cuda.Ptr
	bandCount, _ uint32
}

// eachRound queues, round by round, the listing of the tiles of a mask that is made on the device, and calls f with
// them. The pass's lane groups have so many lanes in all items together.
func eachRound(c *core.Call, p *problem.Problem, s structure, lanes int, f func(source)) {
	const threadsPerSM, mostCuts, shortestCut = 768, 64, 4 * tiling.Side
	survey, cuts := masks.NewSurvey(c, p.Arrays, 1, s.transposed), 1
	if survey.Rounds() == 1 { // Rows are cut only where they are too few to fill the GPU.
		cuts = max(min(c.GPU().SMs*threadsPerSM/(s.rows*lanes), p.Mask.Entries()/s.rows/shortestCut, mostCuts), 1)
	}
	list, bounds := survey.NewList(c, 1, 1, 2), c.Scratch(num.Int32, p.Arrays.Len(), survey.RoundBands, 2).Ptr()
	for round := range survey.Rounds() {
		args, first, bands := survey.Round(c, round)
		grid := masks.ListGrid(c.GPU(), p.Arrays.Len()*bands)
		core.Launch(c, &bandsKernels, "attention_list_bands", grid, bandsArgs{survey: args, list: list, bands: bounds, bandCount: uint32(bands)})
		rows := min(bands*tiling.Side, s.rows-first*tiling.Side)
		src := source{
			tiles: list.Items, shapes: list.Shapes, bands: bounds, planes: p.Arrays.Planes, firstRow: uint32(first * tiling.Side),
			segmentCount: uint32(rows * cuts), cuts: uint32(cuts), heads: uint32(p.Heads), bandCount: uint32(bands),
		}
		if cuts > 1 {
			src.partCount, src.counterCount = src.segmentCount, uint32(rows)
		}
		f(src)
	}
}
