package spmm

import (
	"errors"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Tiling is a tiled kernel, by its place among the variants, and the splits of a window.
type Tiling struct{ Variant, Width, Splits int }

// Tilings returns one for each tiled kernel that h can run on T.
func Tilings[T dense.Float](h *handle.Handle) (list []Tiling) {
	var tiled bool
	if err := core.Do((*core.Stream)(h), "Tilings", func(c *core.Call) error { tiled = runsTiled(c); return nil }); err != nil {
		panic(err)
	}
	for i, v := range tiledVariants {
		if tiled && slices.Contains(v.types, num.TypeOf[T]()) {
			list = append(list, Tiling{i, v.width, 1})
		}
	}
	return list
}

// MulTiled computes a sum or a mean in the given way, however small it is.
func MulTiled[T dense.Float](h *handle.Handle, t Tiling, y *dense.Tensor[T], alpha float64, a *csr.Matrix[T], x *dense.Tensor[T], beta float64, options Options[T]) error {
	return core.Do((*core.Stream)(h), "MulTiled", func(c *core.Call) error {
		p := hold(c, "y", y, a, x, options)
		p.alpha, p.beta = alpha, beta
		c.Distinct(p.y)
		p.check(c)
		w, ok := p.a.Windows(c, math.Inf(1), func(sparse.Census) float64 { return 0 })
		if !ok {
			return errors.New("a has no tiles")
		}
		p.queueTiled(c, w, p.costs(c.GPU()).plan(w.Census, tiledVariants[t.Variant], t.Splits))
		return nil
	})
}
