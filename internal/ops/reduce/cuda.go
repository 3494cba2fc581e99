package reduce

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/ops/lines"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

var foldKernels, softmaxKernels cuda.Module

//cuda:shared
type foldArgs struct {
	lines    lines.Lines
	divisor  int64
	overflow core.IndexCheck
}

func onCUDA(c *core.Call, kernel string, p problem) {
	w := lines.Work{
		Kernels: &foldKernels, Name: "fold_" + kernel + "_", Rows: kernel == "sum", Columns: kernel == "sum",
		Dst: p.dst.With(p.dst.Insert(p.dst.Rank)), Inputs: []core.View{p.terms(p.first.Rank)}, Folds: true,
	}
	var overflow core.IndexCheck
	if kernel == "sum" {
		overflow = pointwise.Overflow(c, p.dst.Type)
	}
	for _, l := range lines.Plan(c, w) {
		core.Launch(c, w.Kernels, l.Name, l.Grid, foldArgs{l.Lines, int64(p.divisor), overflow})
	}
}

func softmaxOnCUDA(c *core.Call, kernel string, dst core.View, inputs []core.View) {
	w := lines.Work{
		Kernels: &softmaxKernels, Name: kernel + "_", Rows: true, Columns: true,
		Dst: dst, Inputs: inputs, Folds: true, Maps: true, Reversed: len(inputs) > 1,
	}
	for _, l := range lines.Plan(c, w) {
		core.Launch(c, w.Kernels, l.Name, l.Grid, l.Lines)
	}
}
