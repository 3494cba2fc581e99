package blas

import (
	"errors"
	"fmt"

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
		launchGemm(call, p, t.tile.plan(1<<16, p.extent()))
		return nil
	})
}

// GroupedGemmByTile is the same for GroupedGemm.
func GroupedGemmByTile[T dense.Float](h *handle.Handle, t Tile, problems []Problem[T]) error {
	return core.Do((*core.Stream)(h), "GroupedGemmByTile", func(call *core.Call) error {
		group := simplifiedGroup(checkProblems(call, problems))
		launchGrouped(call, group, t.tile.planGroup(1<<16, extents(group)))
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
		_, goes = forCuBLAS(call, p.simplified())
		return nil
	})
	return goes, err
}

// Way is one way to run the pipeline, on so few multiprocessors that each has many jobs.
type Way struct {
	Cols          int
	Plain, Splits bool // Plain ways serve a table too.
	way           pipelineWay
	mapped        bool
}

func (w Way) String() string {
	return fmt.Sprintf("%d columns,%d blocks,%d waves,%v", w.Cols, w.way.cluster, w.way.waves, w.way.splitsOnce)
}

// Ways lists those of a type, or none if h's GPU has no pipeline.
func Ways[T dense.Float](h *handle.Handle) (ways []Way, err error) {
	err = core.Do((*core.Stream)(h), "Ways", func(call *core.Call) error {
		of := num.TypeOf[T]()
		for t := range tilesFor(pipelineTiles, of) {
			if !hasPipeline(call) {
				break
			}
			for _, waves := range []int{0, 8} {
				special := pipelineWay{t, 1, waves, true}
				if isHalf(of) {
					special = pipelineWay{t, 2, waves, false}
				}
				ways = append(ways, Way{t.cols, true, waves > 0, pipelineWay{t, 1, waves, false}, false}, Way{t.cols, false, waves > 0, special, false})
			}
		}
		return nil
	})
	return ways, err
}

func (w Way) launch(call *core.Call, work pipeline) error {
	const multiprocessors = 4
	if !work.loadable() {
		return errors.New("the pipeline cannot do this")
	}
	if work.members == byRows {
		w.way.waves = 0
	}
	if work.members == byTerms || work.products[0].b.Len() == 0 {
		w.way.splitsOnce = false
	}
	plan := work.workload(multiprocessors).plan(w.way)
	if w.mapped {
		plan.mapped = [2]bool{true, true}
	}
	work.launch(call, plan)
	return nil
}

func GemmByWay[T dense.Float](h *handle.Handle, way Way, c *dense.Tensor[T], alpha float64, a, b *dense.Tensor[T], beta float64) error {
	return core.Do((*core.Stream)(h), "GemmByWay", func(call *core.Call) error {
		p := product{c: core.In(call, "c", c), a: core.In(call, "a", a), b: core.In(call, "b", b), alpha: alpha, beta: beta}
		return way.launch(call, batchPipeline(p.simplified()))
	})
}

// GroupedGemmByWay loads by TMA, if asked to, however small the problems are.
func GroupedGemmByWay[T dense.Float](h *handle.Handle, way Way, mapped bool, problems []Problem[T]) error {
	return core.Do((*core.Stream)(h), "GroupedGemmByWay", func(call *core.Call) error {
		way.mapped = mapped
		return way.launch(call, tablePipeline(simplifiedGroup(checkProblems(call, problems))))
	})
}

// SegmentsByWay is SegmentedGemm, or with outer SegmentedOuter, for sizes that may leave rows over.
func SegmentsByWay[T dense.Float](h *handle.Handle, way Way, outer bool, alpha float64, x, w, y *dense.Tensor[T], beta float64, sizes []int) error {
	return core.Do((*core.Stream)(h), "SegmentsByWay", func(call *core.Call) error {
		work := segmentPipeline(ragged{x: core.In(call, "x", x), w: core.In(call, "w", w), y: core.In(call, "y", y), alpha: alpha, beta: beta, outer: outer})
		work.offsets = core.Constant(call, offsetsOf(sizes))
		return way.launch(call, work)
	})
}

func LinearByWay[T dense.Float](h *handle.Handle, way Way, y, x, w *dense.Tensor[T], options LinearOptions[T]) error {
	return core.Do((*core.Stream)(h), "LinearByWay", func(call *core.Call) error {
		l := newLinear(call, y, x, w, options)
		l.takeDraw(call)
		return way.launch(call, l.pipeline())
	})
}

// TrmvAsProduct is Trmv on a GPU, as if there were many vectors.
func TrmvAsProduct[T dense.Float](h *handle.Handle, x, a *dense.Tensor[T], triangle Triangle, diagonal Diagonal) error {
	return core.Do((*core.Stream)(h), "TrmvAsProduct", func(call *core.Call) error {
		vectors, matrices, _ := asProduct(core.In(call, "x", x), core.In(call, "a", a))
		trmvAsProduct(call, vectors, matrices, triangle == Lower, diagonal == Unit)
		return nil
	})
}

// GemmByCuBLAS computes c = a·b with cuBLAS.
func GemmByCuBLAS[T dense.Float](h *handle.Handle, c, a, b *dense.Tensor[T]) error {
	return core.Do((*core.Stream)(h), "GemmByCuBLAS", func(call *core.Call) error {
		plain, ok := columnMajor(product{c: core.In(call, "c", c), a: core.In(call, "a", a), b: core.In(call, "b", b), alpha: 1}.simplified())
		if !ok {
			return errors.New("cuBLAS cannot do this")
		}
		gemmCuBLAS(call, plain)
		return nil
	})
}
