// Package lines plans the launches of kernels that fold each line of a tensor into a
// few numbers, and may then map its elements by those. A line is the elements along one axis.
// lines.cuh has the kernels' side.
//
// The order of a fold depends on shapes, strides and alignment, and on whether the card has clusters.
package lines

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Work is a kernel and its operands, whose last axis is that of the lines.
type Work struct {
	// The access and the type complete the name. Beside [Single], the kernel may have the
	// variants for rows, and [Across] for columns. It has neither for float64 and int32.
	Kernels       *cuda.Module
	Name          string
	Rows, Columns bool
	// Dst has the shape of the inputs if the kernel maps. Otherwise it has one element
	// for each line, or is absent.
	Dst    core.View
	Inputs []core.View // one or two, of one shape and type
	// A kernel that folds and maps holds each line on the chip in between, if it can.
	Folds, Maps bool
	// Chosen, if positive, is how many lines of a matrix the kernel picks for itself.
	Chosen int
	// Reversed starts at the last line, which an earlier pass has left in L2.
	Reversed bool
}

// Access is how a kernel reaches the elements.
type Access int32

// The accesses. All but the first move 16 bytes at a time.
//
//cuda:shared
const (
	Single      Access = iota // one element, with any strides
	Along                     // adjacent elements of a line
	Across                    // one element of each of adjacent lines
	Staged                    // short lines without gaps, which a warp copies to shared memory
	StagedPacks               // the same, for lines of whole packs
)

// String returns the part of a kernel's name that tells its access.
func (a Access) String() string {
	return [...]string{"single", "along", "across", "staged", "packs"}[a]
}

// Last returns v with the given axis moved to the end.
func Last(v core.View, axis int) core.View {
	for axis = (axis + v.Rank) % v.Rank; axis < v.Rank-1; axis++ {
		v.Layout = v.Swap(axis, axis+1)
	}
	return v
}

// Arrange puts the lines of the views in the order of the first one's memory, on as few
// axes as that takes.
func Arrange(views ...*core.View) {
	order := layout.AxesByStride(views[0].Leading(1))
	starts := make([]layout.Layout, len(views))
	for i, v := range views {
		starts[i] = layout.Pick(v.Layout, order)
	}
	layout.CoalesceAll(starts)
	for i, v := range views {
		l := starts[i]
		l.Shape[l.Rank], l.Stride[l.Rank] = v.Size(-1), v.Step(-1)
		l.Rank++
		v.Layout = l
	}
}

// arrange is [Arrange] for the operands. It returns those whose elements the kernel walks.
func (w *Work) arrange() (walked []core.View) {
	var views []*core.View
	w.Inputs = slices.Clone(w.Inputs)
	for i := range w.Inputs {
		views = append(views, &w.Inputs[i])
	}
	switch {
	case w.Maps:
		Arrange(slices.Insert(views, 0, &w.Dst)...)
		return slices.Insert(slices.Clone(w.Inputs), 0, w.Dst)
	case w.Dst.Present():
		views = append(views, &w.Dst)
	}
	Arrange(views...)
	return w.Inputs
}

// interleaved returns how many lines of v have their elements interleaved in memory.
func interleaved(v core.View) int {
	n := 1
	for axis := range v.Rank - 1 {
		if v.Stride[axis] < v.Step(-1) || v.Size(-1) == 1 {
			n *= v.Shape[axis]
		}
	}
	return n
}

// access chooses the widest that the kernel has and the layouts allow.
func (w *Work) access(walked []core.View) Access {
	// The bytes of a line that leave a thread's share of shared memory small enough, and those
	// from which aligned lines keep the lanes of a team busy.
	const mostStaged, enoughAlong = 512, 256
	first := walked[0]
	pack, length := packBytes/first.Type.Size(), first.Size(-1)
	all := func(suits func(v core.View) bool) bool {
		return !slices.ContainsFunc(walked, func(v core.View) bool { return !suits(v) })
	}
	bytes := length * first.Type.Size()
	staged := w.Chosen == 0 && bytes*len(w.Inputs) <= mostStaged && all(func(v core.View) bool { return v.Contiguous() && v.Offset%pack == 0 })
	switch {
	case first.Type.Compute() == num.Float64:
	case w.Rows && staged && length%pack != 0:
		return Staged
	case w.Rows && staged && bytes < enoughAlong:
		return StagedPacks
	case w.Rows && all(func(v core.View) bool { return v.Step(-1) == 1 && inPhase(v, first, pack) }) && (!ragged(first) || length >= edgeLanes(first)*pack):
		return Along
	case w.Columns && all(func(v core.View) bool { return v.Size(-2)%pack == 0 && v.With(v.Swap(-1, -2)).Aligned(packBytes) }):
		return Across
	}
	return Single
}

// ragged tells whether some lines of v are not whole aligned packs.
func ragged(v core.View) bool {
	return !v.Aligned(packBytes) || v.Size(-1)*v.Type.Size()%packBytes != 0
}

// edgeLanes is enough for each element outside a line's packs to have a lane.
func edgeLanes(v core.View) int { return 2 * packBytes / v.Type.Size() }

// inPhase tells whether each line of a starts as far into a pack as that of b.
func inPhase(a, b core.View, pack int) bool {
	for axis := range a.Rank - 1 {
		if a.Shape[axis] > 1 && (a.Stride[axis]-b.Stride[axis])%pack != 0 {
			return false
		}
	}
	return (a.Offset-b.Offset)%pack == 0
}
