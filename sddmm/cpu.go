package sddmm

import (
	"fmt"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

func (p product) queueCPU(c *core.Call) {
	var finish func()
	var dots core.View // The products go apart where s may be the scales.
	p.a, p.b, p.scales = sparse.Stage(c, p.a), sparse.Stage(c, p.b), sparse.Stage(c, p.scales)
	p.s.Values, finish = sparse.StageResult(c, p.s.Values, p.beta != 0)
	if p.scales.Present() {
		dots = c.Scratch(p.a.Type, p.s.Entries)
	}
	s := p.s.Structure(c)
	c.Run(func() {
		for item := range p.items.Len() {
			if p.a.Type == num.Float64 {
				sample[float64](p, s.Host(), dots, item)
			} else {
				sample[float32](p, s.Host(), dots, item)
			}
		}
	})
	finish()
}

func sample[F num.Native](p product, rows sparse.HostRows, scratch core.View, item int) {
	values := sparse.Vector[F](p.s.Values, item)
	dots := cpu.Sparse[F]{RowPtr: rows.RowPtr, ColIdx: rows.ColIdx, Values: values}
	if scratch.Present() {
		dots.Values = core.Slice[F](scratch)
	}
	cpu.SDDMM(dots, F(p.alpha), sparse.Table[F](p.a, item), sparse.Table[F](p.b, item), F(p.beta), p.width())
	for e, scale := range sparse.Vector[F](p.scales, item) {
		values[e] = scale * dots.Values[e]
	}
}

func (e ends) queueCPU(c *core.Call) {
	var finish func()
	e.a, e.b = sparse.Stage(c, e.a), sparse.Stage(c, e.b)
	e.out, finish = sparse.StageResult(c, e.out, false)
	s := e.p.Direct().Structure(c)
	c.Run(func() {
		for item := range e.items.Len() {
			if e.out.Type == num.Float64 {
				join[float64](e, s.Host(), item)
			} else {
				join[float32](e, s.Host(), item)
			}
		}
	})
	finish()
}

func join[F num.Native](e ends, rows sparse.HostRows, item int) {
	width := e.out.Size(-1)
	out, a, b := sparse.Table[F](e.out, item), sparse.Table[F](e.a, item), sparse.Table[F](e.b, item)
	rows.Each(width, func(row int, lo, hi int32) {
		for entry := int(lo); entry < int(hi); entry++ {
			i, j := row, int(rows.ColIdx[entry])
			if e.p.Transposed() {
				i, j = j, i
			}
			dst, left, right := sparse.Row(out, entry, width), sparse.Row(a, i, width), sparse.Row(b, j, width)
			for k := range dst {
				switch e.op {
				case Add:
					dst[k] = left[k] + right[k]
				case Subtract:
					dst[k] = left[k] - right[k]
				case Multiply:
					dst[k] = left[k] * right[k]
				default:
					panic(fmt.Sprint("sddmm: no case for operation ", e.op))
				}
			}
		}
	})
}
