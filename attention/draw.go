package attention

import (
	"io"
	"math/bits"

	"github.com/edgewise-go/edgewise/attention/internal/masks"
	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/drawing"
)

// WritePNG draws m in grey, with the queries downward and the keys across. Neither
// side of the image has more than the given pixels, which are from 1 to 4,096.
//
// A pixel stands for a square of pairs, as small as that allows. It is white if m
// has none of them, black if it has all, and otherwise shaded by their share, but
// never so faintly that a lone entry is lost. For a mask that is made on the device
// it waits, and draws its batches and heads one below another.
func (m *Mask) WritePNG(h *handle.Handle, w io.Writer, pixels int) error {
	const name = "attention.Mask.WritePNG"
	var queries, keys int
	var tiles *tiling.Tiles
	var rows tiling.Blocks
	err := core.Do((*core.Stream)(h), name, func(c *core.Call) error {
		return m.onHost(c, func(known *masks.Mask) error {
			switch queries, keys = known.Dims(); {
			case w == nil:
				return errs.Argument("w is nil")
			case pixels < 1 || pixels > drawing.MaxPixels:
				return errs.Argument("pixels is %d, which is not from 1 to %d", pixels, drawing.MaxPixels)
			case known.MadeAsTiles():
				tiles = known.Tiles(c, false)
			default:
				rows = masks.DownloadRows(c, known.Operand(c).Structure(c), 0, queries)
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	d := drawing.New(queries, keys, pixels)
	if tiles != nil {
		addTiles(d, tiles)
	} else {
		d.AddRows(rows.RowPtr, rows.ColIdx)
	}
	return errs.In(name, d.WritePNG(w))
}

func addTiles(d *drawing.Drawing, t *tiling.Tiles) {
	for band := range t.Bands() {
		// The band is taken in strips that each fall in one line of pixels.
		for top, end := band*tiling.Side, min((band+1)*tiling.Side, t.Rows); top < end; {
			height := min(end-top, d.Scale-top%d.Scale)
			line := d.Line(top)
			for _, tile := range t.Band(band) {
				addStrip(d, line, int(tile.Col)*tiling.Side, t.Shapes[tile.Shape][top%tiling.Side:][:height], tile.Shape == tiling.Full)
			}
			top += height
		}
	}
}

// addStrip counts some rows of a tile whose first column is left.
func addStrip(d *drawing.Drawing, line []int, left int, words []uint32, full bool) {
	for col, end := left, min(left+tiling.Side, d.Cols); col < end; {
		width := min(end-col, d.Scale-col%d.Scale)
		count := &line[col/d.Scale]
		if full {
			*count += width * len(words)
		} else {
			for _, word := range words {
				*count += bits.OnesCount32(word >> (col - left) << (tiling.Side - width))
			}
		}
		col += width
	}
}
