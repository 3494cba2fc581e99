package pointwise

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/kernel/jit"
)

// The most inputs and outputs of a program: a gradient has one input more than its formula.
//
//cuda:shared
const (
	MaxInputs  = expr.MaxParams + 1
	MaxOutputs = expr.MaxParams
)

// Input is an input of a program: a view, or where that is absent, a scalar. Scalars are
// arguments of the kernel, so a new value compiles nothing.
type Input struct {
	core.View
	Scalar float64
}

// Work is a program with what it reads and writes.
type Work struct {
	*expr.Program
	Views   []core.View // the outputs, and then the inputs that are loaded
	loaded  int32       // Bit i tells whether input i is.
	Scalars [MaxInputs]float64
}

// NewWork leaves out the inputs that p does not read.
func NewWork(p *expr.Program, outputs []core.View, inputs []Input) *Work {
	w := &Work{Program: p, Views: append(make([]core.View, 0, len(outputs)+len(inputs)), outputs...)}
	for i, in := range inputs {
		switch {
		case !p.Reads(i):
		case in.Present():
			w.Views, w.loaded = append(w.Views, in.View), w.loaded|1<<i
		default:
			w.Scalars[i] = in.Scalar
		}
	}
	return w
}

// Slots yields each view's index, and its slot in a kernel: that of input i is MaxOutputs + i.
func (w *Work) Slots(yield func(view, slot int) bool) {
	view := 0
	for slot := range MaxOutputs + MaxInputs {
		if slot < len(w.Outputs) || slot >= MaxOutputs && w.loaded>>(slot-MaxOutputs)&1 != 0 {
			if !yield(view, slot) {
				return
			}
			view++
		}
	}
}

// The constants of a template. See work.cuh.
//
//cuda:shared
const (
	outputCount = iota
	loadedInputs
	repeatedInputs
	isFlat
	// FreeConstant is the first that is left for another package.
	FreeConstant
)

// Filling returns what a kernel for w is compiled with, once the views are arranged.
func (w *Work) Filling() jit.Filling {
	f := jit.Filling{Programs: [4]*expr.Program{w.Program}, Compute: w.Views[0].Type.Compute()}
	f.Constants[outputCount], f.Constants[loadedInputs] = int32(len(w.Outputs)), w.loaded
	for i, slot := range w.Slots {
		if slot >= MaxOutputs && w.Views[i].Step(-1) == 0 {
			f.Constants[repeatedInputs] |= 1 << (slot - MaxOutputs)
		}
	}
	if w.Views[0].Rank == 1 {
		f.Constants[isFlat] = 1
	}
	return f
}
