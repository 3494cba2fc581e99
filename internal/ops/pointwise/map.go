package pointwise

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/kernel/interp"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// Map sets dst to the named row of package expr's table, of operands that have dst's type.
func Map(c *core.Call, name string, dst core.View, operands ...core.View) {
	MapWith(c, name, dst, operands)
}

// MapWith is [Map] for a row whose last parameters are scalars.
func MapWith(c *core.Call, name string, dst core.View, operands []core.View, scalars ...float64) {
	inputs := make([]Input, 0, 4)
	for _, v := range operands {
		inputs = append(inputs, Input{View: v})
	}
	for _, s := range scalars {
		inputs = append(inputs, Input{Scalar: s})
	}
	Run(c, expr.Builtin(name, len(inputs)).Value(), []core.View{dst}, inputs)
}

// Scale sets dst = alpha·src, which has dst's type. With alpha 0 it never reads src.
func Scale(c *core.Call, dst core.View, alpha float64, src core.View) {
	switch alpha {
	case 0:
		Fill(c, dst, 0)
	case 1:
		Copy(c, dst, src)
	default:
		MapWith(c, "*", dst, []core.View{src}, alpha)
	}
}

// AddScaled sets dst = alpha·x + beta·y, and never reads an operand whose
// scalar is 0.
func AddScaled(c *core.Call, dst core.View, alpha float64, x core.View, beta float64, y core.View) {
	switch {
	case beta == 0:
		Scale(c, dst, alpha, x)
	case alpha == 0:
		Scale(c, dst, beta, y)
	default:
		MapWith(c, "AddScaled", dst, []core.View{x, y}, alpha, beta)
	}
}

// Run sets the outputs of p, in one pass. All the views have one type.
func Run(c *core.Call, p *expr.Program, outputs []core.View, inputs []Input) {
	NewWork(p, outputs, inputs).Run(c)
}

// Run does w, whose views have one shape.
func (w *Work) Run(c *core.Call) {
	if c.Err() != nil || w.Views[0].Len() == 0 {
		return
	}
	Arrange(w.Views)
	switch {
	case c.GPU() != nil:
		mapCUDA(c, w)
	case w.Views[0].Type.Compute() == num.Float64:
		overflow := OverflowOnHost(c, w.Views[0].Type)
		c.Run(func() { mapCPU[float64](w, overflow) })
	default:
		c.Run(func() { mapCPU[float32](w, HostOverflow{}) })
	}
}

func mapCPU[F num.Native](w *Work, overflow HostOverflow) {
	const fewSteps = 8
	each := parallel.For
	if len(w.Nodes) <= fewSteps {
		each = parallel.ForLight
	}
	each(w.Views[0].Len(), Grain, func(lo, hi int) {
		chunks := NewChunks[F](w)
		defer chunks.Close()
		size := interp.Block
		if chunks.inPlace() {
			size = Grain
		}
		for ; lo < hi; lo += size {
			for i, results := range chunks.Run(lo, min(size, hi-lo)) {
				CheckFit(overflow, results)
				chunks.Store(i, lo)
			}
		}
	})
}
