// Package columns mixes the columns of a stack of matrices: each row of a result
// depends on that row alone. The columns lie along the last axis.
//
// The functions trust their arguments: the views are floats of one type, and
// have the same rows. They do nothing once the call has failed.
package columns

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// Mix sets dst = alpha·a·w + beta·dst. The row-major w has a row for each column
// of a, and a column for each of dst; the caller may reuse it at once. dst may be
// a. Neither is read if its scalar is 0.
func Mix(c *core.Call, dst core.View, alpha float64, a core.View, w []float64, beta float64) {
	switch {
	case c.Err() != nil || dst.Len() == 0:
	case alpha == 0 || a.Len() == 0:
		pointwise.Scale(c, dst, beta, dst)
	case dst.Type == num.Float64:
		mixAs[float64](c, dst, alpha, a, w, beta)
	default:
		mixAs[float32](c, dst, alpha, a, w, beta)
	}
}

type mixture[F num.Native] struct {
	dst, a      core.View
	weights     []F
	alpha, beta F
}

func mixAs[F num.Native](c *core.Call, dst core.View, alpha float64, a core.View, w []float64, beta float64) {
	m := mixture[F]{dst, a, make([]F, len(w)), F(alpha), F(beta)}
	num.Load(m.weights, w, 1)
	if dst.Same(a) && dst.Size(-1) > group {
		m.a = c.Scratch(a.Type, a.Dims()...).With(layout.PackedLike(a.Layout, a.Dims()...))
		pointwise.Copy(c, m.a, a)
	}
	if c.GPU() != nil {
		m.onCUDA(c)
	} else {
		c.Run(m.onCPU)
	}
}

// UpdateDifferences does the backward-difference update of a, whose number of
// columns is the order plus 3, by the column d, which is apart from it.
func UpdateDifferences(c *core.Call, a, d core.View) {
	switch {
	case c.Err() != nil || a.Len() == 0:
	case c.GPU() != nil:
		differencesCUDA(c, a, d)
	case a.Type == num.Float64:
		c.Run(func() { differencesCPU[float64](a, d) })
	default:
		c.Run(func() { differencesCPU[float32](a, d) })
	}
}
