package blas

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
)

// Tile lets tests reach each kernel, whichever the plan would take on their GPU.
type Tile struct {
	Rows, Cols int
	tile       tile
}

func Tiles() (list []Tile) {
	for _, t := range tiles {
		list = append(list, Tile{t.rows, t.cols, t})
	}
	return list
}

// GemmByTile is Gemm on a GPU so large that k is split as far as it may be.
func GemmByTile[T dense.Float](h *handle.Handle, t Tile, c *dense.Tensor[T], alpha float64, a, b *dense.Tensor[T], beta float64) error {
	return core.Do((*core.Stream)(h), "GemmByTile", func(call *core.Call) error {
		p := product{core.In(call, "c", c), core.In(call, "a", a), core.In(call, "b", b), alpha, beta}.simplified()
		launchGemm(call, p, t.tile.plan(1<<16, p))
		return nil
	})
}

// GoesToCuBLAS tells whether Gemm gives c = a·b + beta·c to cuBLAS.
func GoesToCuBLAS[T dense.Float](h *handle.Handle, c, a, b *dense.Tensor[T], beta float64) (goes bool, err error) {
	err = core.Do((*core.Stream)(h), "GoesToCuBLAS", func(call *core.Call) error {
		p := product{core.In(call, "c", c), core.In(call, "a", a), core.In(call, "b", b), 1, beta}
		_, goes = forCuBLAS(call.Config(), p.simplified())
		return nil
	})
	return goes, err
}
