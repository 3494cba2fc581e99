package dense

import (
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/ops/mapsum"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// Map sets dst = f(operands…), element by element, in one pass over memory. There is an
// operand for each parameter of f. They broadcast to dst, and any of them may be dst itself.
//
// On a GPU the driver compiles f at its first use. A number that changes from call to call,
// or between replays, is therefore an operand with no axes, and not a part of f's text.
func Map[T Float](h *handle.Handle, dst *Tensor[T], f *formula.Formula, operands ...*Tensor[T]) error {
	return write(h, "dense.Map", dst, func(c *core.Call, dst core.View) {
		if inputs := formulaInputs(c, f, operands); c.Err() == nil {
			for i := range inputs {
				inputs[i].View = stretch(c, dst, inputs[i].View)
			}
			pointwise.Run(c, (*expr.Function)(f).Value(), []core.View{dst}, inputs)
		}
	})
}

// MapSum sets dst to sums of f(operands…), without storing the terms. dst and the operands
// broadcast to one shape, and dst gets the sums over the axes along which it is broadcast.
// So for m×n operands, an m×1 dst gets the sums of the rows, a vector of n those of the columns,
// and one with no axes the sum of all. It must not overlap an operand.
//
// The terms take scratch memory after all if the operands are not stored in one order, or if no
// matrix describes their broadcasting, as with a×1×c and 1×b×1.
func MapSum[T Float](h *handle.Handle, dst *Tensor[T], f *formula.Formula, operands ...*Tensor[T]) error {
	return write(h, "dense.MapSum", dst, func(c *core.Call, dst core.View) {
		inputs, shape := formulaInputs(c, f, operands), dst.Dims()
		for _, x := range inputs {
			c.Distinct(dst, x.View)
			if shape = layout.Common(shape, x.Dims()); !x.Broadcasts(shape) {
				c.Fail(errs.Shape("%s is %v, which does not broadcast with dst and the operands before it, to %s", x.Name, x.Layout, layout.FormatShape(shape)))
			}
		}
		c.Fail(layout.CheckShape(shape))
		if c.Err() == nil {
			mapsum.Run(c, (*expr.Function)(f).Value(), shape, []core.View{dst}, inputs)
		}
	})
}

// formulaInputs holds the operands, under the names of f's parameters.
func formulaInputs[T Float](c *core.Call, f *formula.Formula, operands []*Tensor[T]) []pointwise.Input {
	c.Fail((*expr.Function)(f).Check(len(operands)))
	if c.Err() != nil {
		return nil
	}
	inputs := make([]pointwise.Input, len(operands))
	for i, name := range (*expr.Function)(f).Params() {
		inputs[i].View = core.In(c, name, operands[i])
	}
	return inputs
}
