package blas

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Tile lets tests reach each kernel, whichever the plan would take on their GPU.
type Tile struct {
	Rows, Cols int
	tile       tile
}

func Tiles[T dense.Float]() []Tile        { return exported(gemmTiles, num.TypeOf[T]()) }
func GroupedTiles[T dense.Float]() []Tile { return exported(groupedTiles, num.TypeOf[T]()) }

func exported(table []tile, of num.Type) (list []Tile) {
	for t := range tilesFor(table, of) {
		list = append(list, Tile{t.rows, t.cols, t})
	}
	return list
}

// GemmByTile is Gemm on a GPU so large that k is split as far as it may be.
func GemmByTile[T dense.Float](h *handle.Handle, t Tile, c *dense.Tensor[T], alpha float64, a, b *dense.Tensor[T], beta float64) error {
	return core.Do((*core.Stream)(h), "GemmByTile", func(call *core.Call) error {
		p := product{c: core.In(call, "c", c), a: core.In(call, "a", a), b: core.In(call, "b", b), alpha: alpha, beta: beta}.simplified()
		launchGemm(call, p, t.tile.plan(1<<16, p))
		return nil
	})
}

// GroupedGemmByTile is the same for GroupedGemm.
func GroupedGemmByTile[T dense.Float](h *handle.Handle, t Tile, problems []Problem[T]) error {
	return core.Do((*core.Stream)(h), "GroupedGemmByTile", func(call *core.Call) error {
		group := simplifiedGroup(checkProblems(call, problems))
		launchGrouped(call, group, t.tile.planGroup(1<<16, group))
		return nil
	})
}

// RaggedByTile is the same for RaggedGemm, or with outer for RaggedOuter.
func RaggedByTile[T dense.Float](h *handle.Handle, t Tile, outer bool, alpha float64, x, w, y *dense.Tensor[T], beta float64, sizes *dense.Tensor[int32]) error {
	return core.Do((*core.Stream)(h), "RaggedByTile", func(call *core.Call) error {
		r := ragged{core.In(call, "x", x), core.In(call, "w", w), core.In(call, "y", y), alpha, beta, outer}
		p, axis := r.whole()
		launchRagged(call, p, t.tile.planRagged(1<<16, p, axis, r.x.Size(0), sizes.Len()), offsetsCUDA(call, core.In(call, "sizes", sizes), r.x.Size(0)))
		return nil
	})
}

// GoesToCuBLAS tells whether Gemm gives c = a·b + beta·c to cuBLAS.
func GoesToCuBLAS[T dense.Float](h *handle.Handle, c, a, b *dense.Tensor[T], beta float64) (goes bool, err error) {
	err = core.Do((*core.Stream)(h), "GoesToCuBLAS", func(call *core.Call) error {
		p := product{c: core.In(call, "c", c), a: core.In(call, "a", a), b: core.In(call, "b", b), alpha: 1, beta: beta}
		_, goes = forCuBLAS(call.Config(), p.simplified())
		return nil
	})
	return goes, err
}
