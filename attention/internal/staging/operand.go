package staging

import (
	"slices"

	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Operand is how a kernel finds the rows of a view with batches and heads. The steps are in bytes.
type Operand struct {
	data                      cuda.Ptr
	batchStep, headStep, step int
}

// OperandOf describes v, which may be absent, and whose rows are the given axis. The step
// of its batches holds only if they are [EvenlySpaced].
func OperandOf(v core.View, rows int) (o Operand) {
	if !v.Present() {
		return o
	}
	size := v.Type.Size()
	if o.data, o.step = v.Ptr(), v.Stride[rows]*size; rows > 0 {
		o.batchStep, o.headStep = Batches(v, rows).Stride[0]*size, v.Stride[rows-1]*size
	}
	return o
}

// Batches returns the axes of v before its heads, as few as can be.
func Batches(v core.View, rows int) layout.Layout {
	return layout.Coalesce(v.Leading(min(v.Rank-rows+1, v.Rank)))
}

// EvenlySpaced tells whether one step leads from each batch to the next. The first view is a stack of
// matrices, and the others may be absent.
func EvenlySpaced(views ...core.View) bool {
	rows := views[0].Rank - 2
	return !slices.ContainsFunc(views, func(v core.View) bool { return v.Present() && Batches(v, rows).Rank > 1 })
}

// Mappable tells whether TMA can load stacks of matrices, once they are in packs. It cannot broadcast.
// All but the first may be absent.
func Mappable(views ...core.View) bool {
	const stepLimit = 1 << 40
	return EvenlySpaced(views...) && !slices.ContainsFunc(views, func(v core.View) bool {
		if !v.Present() {
			return false
		}
		_, steps := axesOf(v)
		return slices.Min(steps[:]) <= 0 || slices.Max(steps[:]) >= stepLimit
	})
}

// Map describes v, which is absent or [Mappable], to TMA. A copy takes 64 columns of so many rows, for wgmma.
func Map(c *core.Call, v core.View, rows int) cuda.TensorMap {
	if !v.Present() || c.Err() != nil {
		return cuda.TensorMap{}
	}
	shape, steps := axesOf(v)
	m, err := c.GPU().MapTensor(v.Ptr(), shape, steps, cuda.Box{Element: 2, Rows: rows, Cols: 64, Swizzled: true})
	c.Fail(err)
	return m
}

// axesOf returns the columns, rows, heads and batches of v, and the steps of the last three.
func axesOf(v core.View) (shape [4]int, steps [3]int) {
	o := OperandOf(v, v.Rank-2)
	shape, steps = [4]int{v.Size(-1), v.Size(-2), problem.HeadsOf(v), Batches(v, v.Rank-2).Len()}, [3]int{o.step, o.headStep, o.batchStep}
	for i := range steps {
		if shape[i+1] == 1 { // Its step can then be anything, which TMA may not take.
			steps[i] = sparse.PackBytes
		}
	}
	return shape, steps
}
