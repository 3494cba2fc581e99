package reduce

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// Softmax sets dst to the softmax of x along an axis. They have one shape and
// type, and may be the same view. A line of −Inf gives zeros.
func Softmax(c *core.Call, dst, x core.View, axis int) {
	if c.Err() != nil || dst.Len() == 0 {
		return
	}
	x = widened(c, x, dst)
	work := dst
	if dst.Type != x.Type {
		work = x
	}
	line, spread := perLine(c, work, axis)
	Max(c, line, x)
	pointwise.Map(c, "ExpShifted", work, x, spread)
	Sum(c, line, work)
	pointwise.Map(c, "DivOrZero", work, work, spread)
	pointwise.Copy(c, dst, work)
}

// SoftmaxGrad sets dx = y·(dy − Σ y·dy), where y is the result of [Softmax].
func SoftmaxGrad(c *core.Call, dx, dy, y core.View, axis int) {
	if c.Err() != nil || dx.Len() == 0 {
		return
	}
	dy, y = widened(c, dy, dx), widened(c, y, dx)
	work := dx
	if dx.Type != y.Type {
		work = wideScratch(c, dx, dx.Dims()...)
	}
	line, spread := perLine(c, work, axis)
	pointwise.Map(c, "*", work, y, dy)
	Sum(c, line, work)
	pointwise.Map(c, "-", work, dy, spread)
	pointwise.Map(c, "*", work, work, y)
	pointwise.Copy(c, dx, work)
}

// wideScratch returns scratch of like's compute type, with its order of axes.
func wideScratch(c *core.Call, like core.View, shape ...int) core.View {
	return c.Scratch(like.Type.Compute(), shape...).With(layout.PackedLike(like.Layout, shape...))
}

// widened returns v if it has its compute type, and else a copy that has.
func widened(c *core.Call, v, like core.View) core.View {
	if v.Type == v.Type.Compute() {
		return v
	}
	wide := wideScratch(c, like, like.Dims()...)
	pointwise.Copy(c, wide, v)
	return wide
}

// perLine returns room for a number for each line of v along an axis, and the
// same broadcast to v.
func perLine(c *core.Call, v core.View, axis int) (line, spread core.View) {
	line = wideScratch(c, v, v.Narrow(axis, 0, 1).Dims()...)
	l, _ := line.Broadcast(v.Dims()...)
	return line, line.With(l)
}
