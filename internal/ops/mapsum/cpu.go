package mapsum

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/kernel/interp"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// tiling cuts a problem into groups of rows and tiles of columns, whatever the number of threads.
type tiling struct{ groupRows, tileWidth, groups, tiles int }

func (p *problem) onCPU(c *core.Call) {
	t := tiling{tileWidth: min(p.width, interp.Block)}
	t.groupRows = pointwise.Grain / t.tileWidth
	t.groups, t.tiles = num.CeilDiv(p.rows, t.groupRows), num.CeilDiv(p.width, t.tileWidth)
	p.makePartials(c, t.groups, t.tiles)
	if p.Views[0].Type == num.Float64 {
		c.Run(func() { sumTiles[float64](p, t) })
	} else {
		c.Run(func() { sumTiles[float32](p, t) })
	}
}

func sumTiles[F num.Native](p *problem, t tiling) {
	terms := p.Views[0].Len()
	parallel.For(t.groups*t.tiles, 1, func(lo, hi int) {
		chunks, totals := pointwise.NewChunks[F](p.Work), make([]F, len(p.Outputs)*interp.Block)
		defer chunks.Close()
		for item := lo; item < hi; item++ {
			group, tile := item/t.tiles, item%t.tiles
			left, end := tile*t.tileWidth, min((group+1)*t.groupRows, p.rows)
			width, rowsAtOnce := min(t.tileWidth, p.width-left), interp.Block/t.tileWidth
			clear(totals)
			for row := group * t.groupRows; row < end; row += rowsAtOnce {
				start := row*p.width + left
				for i, values := range chunks.Run(start, min(min(rowsAtOnce, end-row)*width, terms-start)) {
					switch overRows, overColumns := p.axes(i); {
					case overRows:
						simd.Add(totals[i*interp.Block:][:len(values)], totals[i*interp.Block:], values)
					case overColumns:
						sumRows(core.Slice[F](p.partials[i])[row*t.tiles+tile:], values, width)
					default:
						chunks.Store(i, start)
					}
				}
			}
			for i, partial := range p.partials {
				block := totals[i*interp.Block:][:rowsAtOnce*width]
				switch overRows, overColumns := p.axes(i); {
				case overRows && overColumns:
					sumRows(core.Slice[F](partial)[item:], block, len(block))
				case overRows:
					copy(core.Slice[F](partial)[group*p.width+left:], sumColumns(block, width))
				}
			}
		}
	})
}

// sumColumns returns the sums of the columns of values, which it overwrites by adding its halves.
func sumColumns[F num.Native](values []F, width int) []F {
	for len(values) > width {
		half := len(values) / width / 2 * width
		simd.Add(values[:half], values, values[len(values)-half:])
		values = values[:len(values)-half]
	}
	return values
}

// sumRows sets the first elements of dst to the sums of the rows of values, which it overwrites.
func sumRows[F num.Native](dst, values []F, width int) {
	for i := range len(values) / width {
		row := values[i*width:][:width]
		for half := len(row) / 2; half >= 32; half = len(row) / 2 { // Vectors add its halves.
			simd.Add(row[:half], row, row[len(row)-half:])
			row = row[:len(row)-half]
		}
		var sum F
		for _, v := range row {
			sum += v
		}
		dst[i] = sum
	}
}
