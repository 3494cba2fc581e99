package blas

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// matvec is y = alpha·a·x + beta·y for each of a batch of results: the work of
// Gemv, Trmv and Dot. y is not empty, and may be x.
type matvec struct {
	y, a, x     core.View
	ys, as, xs  batching
	rows, cols  int
	alpha, beta float64

	yStep, rowStep, colStep, xStep int
	// Only the band of a where low ≤ column − row ≤ high takes part.
	low, high int
}

// newMatvec describes a product with all of a. The last axis of x is the vector.
// If y has one too, then a has rows; if not, y has only the batch and a has one row.
func newMatvec(y core.View, alpha float64, a, x core.View, beta float64, hasRows bool) *matvec {
	p := &matvec{y: y, a: a, x: x, alpha: alpha, beta: beta, rows: 1, cols: x.Size(-1), colStep: a.Step(-1), xStep: x.Step(-1)}
	results, matrices := y.Layout, a.Leading(1)
	if hasRows {
		p.rows, p.yStep, p.rowStep = y.Size(-1), y.Step(-1), a.Step(-2)
		results, matrices = y.Leading(1), a.Leading(2)
	}
	p.ys, p.as, p.xs = newBatching(results, results), newBatching(matrices, results), newBatching(x.Leading(1), results)
	p.low, p.high = -p.rows, p.cols
	return p
}

func (p *matvec) results() int { return p.ys.Len() }

// banded tells whether only a part of a counts, so that its sums differ in length.
func (p *matvec) banded() bool { return p.low > -p.rows || p.high < p.cols }

// alongRows tells whether a is better read along its rows than down its columns.
func (p *matvec) alongRows() bool {
	return p.rows == 1 || p.rowStep == 0 || p.cols > 1 && p.colStep <= p.rowStep
}

func (p *matvec) run(call *core.Call) {
	wide := p.y.Type.Compute() == num.Float64
	switch {
	case p.cols == 0 || p.alpha == 0 || !wide && float32(p.alpha) == 0:
		pointwise.Scale(call, p.y, p.beta, p.y)
	case call.GPU() != nil:
		matvecCUDA(call, p)
	case wide:
		matvecCPU[float64, float64](call, p)
	default:
		narrowMatvecs[p.y.Type](call, p)
	}
}
