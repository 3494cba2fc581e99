package message

import (
	"fmt"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/kernel/jit"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var messageKernels jit.Template

//cuda:shared
const (
	// The views are the inputs, the outputs and the winners.
	winners = maxInputs + maxOutputs
	views   = winners + 1

	laneBytes = 16  // of a lane's columns, in the type of the arithmetic
	batch     = 4   // entries that a group takes in a round; 2 and 8 were no faster
	resident  = 512 // threads on an SM, which leaves registers for a batch of six operands
	fieldBits = 2   // of an item, in a constant that is a list
)

// constant names those of a filling.
type constant int32

//cuda:shared Constant
const (
	constantHomes      constant = iota // of the views
	constantSpacings                   // of the views
	constantSummed                     // the output that each sum is
	constantGroupLanes                 // the lanes of a group
	constantReduction                  // as in pass
	constantTargets                    // as in pass
	constantAdds                       // as in pass
	constantRenumbered                 // whether the entries are in another order than their numbers
)

// spacing is how the columns of a view lie.
type spacing int32

//cuda:shared Spacing
const (
	spacingAbsent spacing = iota
	spacingNarrow
	spacingContiguous
	spacingStrided
)

//cuda:shared
type messageArgs struct {
	walk      sparse.Walk
	views     [views]sparse.Dense
	batch     core.Batch[[views][layout.MaxRank]int64]
	targetPtr cuda.Ptr
	width     int64
}

func (w walk) queueCUDA(c *core.Call) {
	k := w.prepare(c)
	finish := w.splitTotals(c, k.schedule.Lanes*k.columns)
	args := messageArgs{targetPtr: w.targetPtr.Ptr(), width: int64(w.width)}
	var all [views]core.View
	for v, o := range w.views() {
		all[v], args.views[v] = o.View, sparse.DenseOf(o.View)
	}
	var grid cuda.Grid
	args.walk, grid = k.schedule.Walk(c, w.Structure, k.sumBytes)
	args.batch = core.NewBatch[[views][layout.MaxRank]int64](w.items.Layouts(all[:]...)...)
	core.Launch(c, messageKernels.Module(k.filling), k.name, grid, args)
	finish()
}

func (p pass) views() (all [views]Operand) {
	copy(all[:], p.inputs)
	copy(all[maxInputs:], p.outputs)
	all[winners] = p.winners
	return all
}

func (p pass) spacing(o Operand) spacing {
	switch {
	case !o.Present():
		return spacingAbsent
	case p.narrow(o) || o.Home == nowhere:
		return spacingNarrow
	case o.Step(-1) == 1 || p.width == 1:
		return spacingContiguous
	}
	return spacingStrided
}

// kernel is one of message.cu with its filling, and how to launch it.
type kernel struct {
	name     string
	filling  jit.Filling
	columns  int // of a lane
	sumBytes int // of a lane
	schedule sparse.Schedule
}

// prepare picks the kernel. It may copy inputs on the nodes, to gather them faster.
func (w walk) prepare(c *core.Call) kernel {
	for i, input := range w.inputs {
		if (input.Home == Rows || input.Home == Columns) && sparse.Scattered(input.View, w.Entries) {
			w.inputs[i].View = pointwise.Restride(c, input.View, input.Type, w.width)
		}
	}
	t := w.outputs[0].Type
	columns := laneBytes / t.Compute().Size()
	// Groups narrower than a warp pay only where rows end in every batch, and not for a tile that stays in L2.
	mostLanes := 32
	if w.Degree() < batch {
		mostLanes = 16
	}
	lanes := sparse.LanesFor(w.width, columns, batch, mostLanes)
	filling, sums := w.filling(lanes)

	access, gathered := "packs", 0
	for _, o := range w.views() {
		if w.spacing(o) <= spacingNarrow {
			continue
		}
		if !sparse.Near(o.View) || !o.Aligned(columns*o.Type.Size()) || w.width%columns != 0 {
			access = "strided"
		}
		if o.Home == Columns {
			gathered += o.Type.Size()
		}
	}
	op, words := fmt.Sprint("sum", max(sums, 1)), max(sums, 1)
	if w.picks() {
		op, words = "pick", 2
	}
	return kernel{fmt.Sprintf("message_%s_%s_%v", op, access, t), filling, columns, words * laneBytes, sparse.Schedule{
		Lanes: lanes, Batch: batch, Resident: resident, Threads: 128, WarpBytes: 2 << 10,
		Tiles: num.CeilDiv(w.width, lanes*columns), Items: w.items.Len(), RowBytes: min(lanes*columns, w.width) * max(gathered, 1),
	}}
}

// filling also counts the outputs on the rows.
func (w walk) filling(lanes int) (f jit.Filling, sums int) {
	f.Programs[0], f.Compute = w.program, w.outputs[0].Type.Compute()
	constants := &f.Constants
	for v, o := range w.views() {
		constants[constantHomes] |= int32(o.Home) << (fieldBits * v)
		constants[constantSpacings] |= int32(w.spacing(o)) << (fieldBits * v)
	}
	for i, o := range w.outputs {
		if o.Home == Rows {
			constants[constantSummed] |= int32(i) << (fieldBits * sums)
			sums++
		}
	}
	constants[constantGroupLanes], constants[constantRenumbered] = int32(lanes), sparse.Flag(w.Number.Present())
	constants[constantReduction], constants[constantTargets], constants[constantAdds] = int32(w.reduction), int32(w.targets), sparse.Flag(w.adds)
	return f, sums
}
