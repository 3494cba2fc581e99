package spmm

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

func (p product) queueCPU(c *core.Call) {
	var finish func()
	p.a.Values, p.x = sparse.Stage(c, p.a.Values), sparse.Stage(c, p.x)
	p.y, finish = sparse.StageResult(c, p.y, p.beta != 0)
	if p.y.Type == num.Float64 {
		queueItems[float64](c, p)
	} else {
		queueItems[float32](c, p)
	}
	finish()
}

func queueItems[F num.Native](c *core.Call, p product) {
	s := p.a.Structure(c)
	// The vector loops want the values in the order of the rows.
	var ordered core.View
	if s.Number.Present() && p.a.Values.Present() {
		ordered = c.Scratch(p.y.Type, s.Entries)
	}
	c.Run(func() {
		rows, width := s.Host(), p.width()
		for item := range p.items.Len() {
			y, values := sparse.Table[F](p.y, item), sparse.Vector[F](p.a.Values, item)
			if ordered.Present() {
				values = reorder(core.Slice[F](ordered), values, rows)
			}
			cpu.SpMM(y, F(p.alpha), cpu.Sparse[F]{RowPtr: rows.RowPtr, ColIdx: rows.ColIdx, Values: values}, sparse.Table[F](p.x, item), F(p.beta), width)
			if p.reduction == Mean {
				divideByLengths(y, rows, width)
			}
		}
	})
}

// reorder puts the values in the order of the rows.
func reorder[F num.Native](dst, values []F, rows sparse.HostRows) []F {
	parallel.For(len(dst), 1<<15, func(lo, hi int) {
		for e := lo; e < hi; e++ {
			dst[e] = values[rows.Number(int32(e))]
		}
	})
	return dst
}

func divideByLengths[F num.Native](y cpu.Dense[F], rows sparse.HostRows, width int) {
	rows.Each(width, func(row int, lo, hi int32) {
		sums := sparse.Row(y, row, width)
		for k := range sums {
			sums[k] /= F(max(hi-lo, 1))
		}
	})
}
