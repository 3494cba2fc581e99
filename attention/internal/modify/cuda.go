package modify

import (
	"sync"

	"github.com/edgewise-go/edgewise/attention/internal/fixed"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/kernel/jit"
	"github.com/edgewise-go/edgewise/internal/num"
)

// The places and the constants of a template, and the inputs of its programs.
//
//cuda:shared
const (
	headPlace, entryPlace, faultPlace                = 0, 1, 2
	learnsConstant, diagonalConstant, placedConstant = 0, 1, 2
	entryInputs, heldInputs                          = expr.Scale, expr.HeldInputs
)

// Args follows the usual argument of a kernel, in one that has a formula.
//
//cuda:shared
type Args struct {
	tables            jit.Tables
	checks            [expr.TableAxes]core.IndexCheck
	Sums              fixed.SumsArgs
	Sinks, DLogSumExp cuda.Ptr
	positions         cuda.Ptr
	Heads, Queries    uint32
	firstQuery        int32
	gain              float32
}

// identity is the formula of a call that needs such a kernel only for what else it can do.
var identity = sync.OnceValue(func() *expr.Score {
	score, _ := expr.Builtin("Identity", 1).Score(0)
	return score
})

// Filling returns what goes into a template for a pass, and the gain that goes with it.
func (f Formula) Filling(want expr.Want, compute num.Type, rough bool) (filling jit.Filling, gain float64) {
	if !f.Present() {
		f.Score = identity()
	}
	p := f.Score.Staged(want, rough)
	filling.Compute, filling.Programs[headPlace], filling.Programs[entryPlace], filling.Programs[faultPlace] = compute, p.Head, p.Entry, p.Fault
	if f.Positions.Present() {
		filling.Constants[placedConstant] = 1
	}
	if want.Partial {
		filling.Constants[learnsConstant] = 1
		if f.Score.Reads[want.Read].Diagonal && !f.Positions.Present() {
			filling.Constants[diagonalConstant] = 1
		}
	}
	return filling, p.Gain
}

// Args returns the part of a kernel's argument that describes f.
func (f Formula) Args(c *core.Call, gain float64) Args {
	args := Args{positions: f.Positions.Ptr(), firstQuery: int32(f.FirstQuery), gain: float32(gain)}
	if !f.Present() {
		return args
	}
	for i, t := range f.Tables {
		args.tables.Data[i] = t.Ptr()
		for axis := range f.Score.Ranks[i] {
			args.tables.Sizes[expr.Axis(i, axis)] = uint32(t.Size(axis))
		}
	}
	for _, axis := range f.Score.Checks {
		args.checks[axis] = c.CheckIndex(f.checkOf(axis))
	}
	return args
}
