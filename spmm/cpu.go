package spmm

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

func (p product) queueCPU(c *core.Call) {
	w := hostProduct{items: p.items.Len(), alpha: p.alpha, beta: p.beta, mean: p.reduction == Mean}
	var finish func()
	w.values, w.x = sparse.Stage(c, p.a.Values), sparse.Stage(c, p.x)
	w.y, finish = sparse.StageResult(c, p.y, p.beta != 0)
	// The vector loops want the values in the order of the rows.
	if w.Structure = p.a.Structure(c); w.Number.Present() && w.values.Present() {
		w.ordered = c.Scratch(w.y.Type, w.Entries)
	}
	if w.y.Type == num.Float64 {
		core.RunOn(c, multiplyItems[float64], &w)
	} else {
		core.RunOn(c, multiplyItems[float32], &w)
	}
	finish()
}

// hostProduct is a product whose operands are staged.
type hostProduct struct {
	sparse.Structure
	y, values, x, ordered core.View
	items                 int
	alpha, beta           float64
	mean                  bool
}

func multiplyItems[F num.Native](w *hostProduct) {
	rows, width := w.Host(), w.y.Size(-1)
	for item := range w.items {
		y, values := sparse.Table[F](w.y, item), sparse.Vector[F](w.values, item)
		if w.ordered.Present() {
			values = reorder(core.Slice[F](w.ordered), values, rows)
		}
		cpu.SpMM(y, F(w.alpha), cpu.Sparse[F]{RowPtr: rows.RowPtr, ColIdx: rows.ColIdx, Values: values}, sparse.Table[F](w.x, item), F(w.beta), width)
		if w.mean {
			divideByLengths(y, rows, width)
		}
	}
}

// reorder puts the values in the order of the rows.
func reorder[F num.Native](dst, values []F, rows sparse.HostRows) []F {
	parallel.For(len(dst), 1<<15, func(lo, hi int) {
		dst, values := dst[lo:hi], values
		for e, number := range rows.Numbers()[lo:hi] {
			dst[e] = values[number]
		}
	})
	return dst
}

func divideByLengths[F num.Native](y cpu.Dense[F], rows sparse.HostRows, width int) {
	cpu.ForRows(rows.RowPtr, width, func(lo, hi int) {
		var lengths [64]F
		atOnce := len(lengths)
		if y.Stride != width {
			atOnce = 1
		}
		for ; lo < hi; lo += atOnce {
			n := min(atOnce, hi-lo)
			for i := range n {
				lengths[i] = F(max(rows.RowPtr[lo+i+1]-rows.RowPtr[lo+i], 1))
			}
			simd.DivideRows(sparse.Row(y, lo, n*width), lengths[:n])
		}
	})
}
