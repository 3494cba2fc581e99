package sddmm

import (
	"errors"
	"math"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Tiling is a tiled kernel, or none for the library's own choice.
type Tiling int

const (
	Staged Tiling = iota + 1
	TensorCores
)

// RunsTiled tells whether h has the tiled kernels.
func RunsTiled(h *handle.Handle) (tiled bool, err error) {
	err = core.Do((*core.Stream)(h), "RunsTiled", func(c *core.Call) error { tiled = runsTiled(c); return nil })
	return tiled, err
}

// MulTiled computes s = alpha·w ⊙ (a·b) + beta·s with the given kernel, however small it is. w may be nil.
func MulTiled[T dense.Float](h *handle.Handle, t Tiling, s, w *csr.Matrix[T], alpha float64, a, b *dense.Tensor[T], beta float64) error {
	return core.Do((*core.Stream)(h), "MulTiled", func(c *core.Call) error {
		p := hold(c, s, alpha, a, b, beta)
		if w != nil {
			p.scales = sparse.In(c, "w", w).Values
		}
		if p.check(c); c.Err() != nil || p.s.Values.Len() == 0 {
			return nil
		}
		if !p.canTile(c) {
			return errors.New("the operands cannot be tiled")
		}
		tiles, ok := p.s.Windows(c, math.Inf(1), func(sparse.Census) float64 { return 0 })
		if !ok {
			return errors.New("s has no tiles")
		}
		p.queueTiled(c, tiles, t == TensorCores)
		return nil
	})
}
