package pointwise

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/kernel/divisor"
	"github.com/edgewise-go/edgewise/internal/kernel/jit"
	"github.com/edgewise-go/edgewise/internal/layout"
)

var mapKernels jit.Template

// A thread of a wide kernel takes so many packs, which in float32 and in half precision
// are 8 elements. Each of those is a copy of the formula for the driver to compile.
//
//cuda:shared
const mapPacks, halfPrecisionPacks = 2, 1

//cuda:shared
type mapArgs struct {
	shape    shape
	views    [MaxOutputs + MaxInputs]strided
	scalars  [MaxInputs]float64
	overflow core.IndexCheck
}

// gatheredInputs is the constant that has a bit for each input that a kernel gathers.
//
//cuda:shared
const gatheredInputs = FreeConstant

func mapCUDA(c *core.Call, w *Work) {
	t, packs, views := w.Views[0].Type, mapPacks, w.Views
	name, pack := "map_"+t.String(), 16/t.Size()
	if t.Size() == 2 {
		packs = halfPrecisionPacks
	}
	if rows := w.rowsToGather(pack); rows > 0 {
		launchGather(c, w, name+"_gather", rows, pack, packs)
		views = slices.Clone(views)
		for i, v := range views {
			views[i].Layout = v.Narrow(0, rows, v.Size(0))
		}
	}
	if views[0].Len() == 0 {
		return
	}
	module := mapKernels.Module(w.Filling())
	cut(views, pack, func(l launch) {
		args := mapArgs{shape: l.shape(), scalars: w.Scalars, overflow: Overflow(c, w.Views[0].Type)}
		for i, slot := range w.Slots {
			args.views[slot] = l.view(i)
		}
		core.Launch(c, module, l.name(name), l.grid(packs), args)
	})
}

// rowsToGather is for a matrix whose rows are no whole packs, and which is no vector because of
// an operand, such as a bias. It returns how many rows together are whole packs, or 0 for other work.
func (w *Work) rowsToGather(pack int) int {
	first := w.Views[0]
	if first.Rank != 2 || first.Size(1)%pack == 0 || first.Len() < worthTwoLaunches || first.Len() > mostUnits ||
		slices.ContainsFunc(w.Views[:len(w.Outputs)], isScattered) {
		return 0
	}
	return first.Size(0) - first.Size(0)%pack
}

func isScattered(v core.View) bool { return !v.Contiguous() || v.Offset*v.Type.Size()%16 != 0 }

func launchGather(c *core.Call, w *Work, name string, rows, pack, packs int) {
	width, filling := w.Views[0].Size(1), w.Filling()
	l := launch{slices.Clone(w.Views), 0, rows * width, pack}
	args := mapArgs{scalars: w.Scalars, overflow: Overflow(c, w.Views[0].Type)}
	for i, slot := range w.Slots {
		if v := w.Views[i]; isScattered(v) {
			filling.Constants[gatheredInputs] |= 1 << (slot - MaxOutputs)
			args.views[slot] = launch{w.Views, 0, width, 1}.view(i)
		} else {
			l.views[i].Layout = layout.Coalesce(v.Layout)
			args.views[slot] = l.view(i)
		}
	}
	args.shape = l.shape()
	args.shape.axes[1] = divisor.NewUint32(width)
	core.Launch(c, mapKernels.Module(filling), name, l.grid(packs), args)
}
