package autograd

import (
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// Concat returns the parts one after another along an axis, which counts from the
// end if negative. There is at least one, and on the other axes they agree. The
// gradient copies nothing.
func Concat[T dense.Float](t *Tape, axis int, parts ...*Var[T]) *Var[T] {
	const name = "autograd.Concat"
	inputs, length := make([]Variable, len(parts)), 0
	for i, part := range parts {
		inputs[i], length = part, length+part.Size(axis)
	}
	if !t.accepts(name, inputs...) || !t.check(name, checkParts(axis, parts)) {
		return nil
	}
	shape := resized(parts[0].Shape(), axis, length)
	axis = (axis + len(shape)) % len(shape)
	starts := make([]int, len(parts)+1)
	for i, part := range parts {
		starts[i+1] = starts[i] + part.Size(axis)
	}
	rest := after(shape, axis)
	padding := keepsZeros.along("N"+rest+"=N"+rest).of(t, name, inputs...)
	y := padResult(padding, applyCall[T](t, name, shape, func(c *core.Call, y core.View) {
		for i, part := range parts {
			pointwise.Copy(c, y.With(y.Narrow(axis, starts[i], starts[i+1])), part.in(c, "a part"))
		}
	}))
	for i, part := range parts {
		y.node().derive(part.n, func(dy share) { part.n.take(dy.as(dy.Borrow(dy.Narrow(axis, starts[i], starts[i+1])))) })
	}
	return y
}

func checkParts[T dense.Float](axis int, parts []*Var[T]) error {
	if len(parts) == 0 {
		return errs.Argument("there are no parts")
	}
	first := parts[0].Shape()
	if axis < -len(first) || axis >= len(first) {
		return errs.Shape("part 1 is %s, which has no axis %d", layout.FormatShape(first), axis)
	}
	for i, part := range parts {
		if !slices.Equal(resized(part.Shape(), axis, 0), resized(first, axis, 0)) {
			return errs.Shape("part %d is %s, part 1 is %s, and the axis is %d", i+1, layout.FormatShape(part.Shape()), layout.FormatShape(first), axis)
		}
	}
	return nil
}
