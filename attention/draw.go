package attention

import (
	"image"
	"image/png"
	"io"
	"math/bits"

	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/tiling"
)

const (
	maxPixels = 4096
	// white is no entry, and faintest the shade of the fewest. Black is 0.
	white, faintest = 255, 223
)

// WritePNG draws m in grey, with the queries downward and the keys across. Neither
// side of the image has more than the given pixels, which are from 1 to 4,096.
//
// A pixel stands for a square of pairs, as small as that allows. It is white if m
// has none of them, black if it has all, and otherwise shaded by their share, but
// never so faintly that a lone entry is lost.
func (m *Mask) WritePNG(h *handle.Handle, w io.Writer, pixels int) error {
	const name = "attention.Mask.WritePNG"
	var tiles *tiling.Tiles
	var rows tiling.Blocks
	err := core.Do((*core.Stream)(h), name, func(c *core.Call) error {
		switch m.hold(c); {
		case c.Err() != nil:
		case w == nil:
			return errs.Argument("w is nil")
		case pixels < 1 || pixels > maxPixels:
			return errs.Argument("pixels is %d, which is not from 1 to %d", pixels, maxPixels)
		case m.byTiles():
			tiles = m.tiled(c, false)
		default:
			rows = downloadRows(c, m.operand(c).Structure(c), 0, m.queries)
		}
		return nil
	})
	if err != nil {
		return err
	}
	d := newDrawing(m.queries, m.keys, pixels)
	if tiles != nil {
		d.addTiles(tiles)
	} else {
		d.addRows(rows.RowPtr, rows.ColIdx)
	}
	return errs.In(name, png.Encode(w, d.image()))
}

// drawing counts the entries under each pixel.
type drawing struct {
	rows, cols    int
	scale         int // the rows, and the columns, of a pixel
	height, width int
	counts        []int
}

func newDrawing(rows, cols, pixels int) *drawing {
	// An image cannot be empty, so a mask without rows or columns gets a blank one.
	d := &drawing{rows: max(rows, 1), cols: max(cols, 1)}
	d.scale = core.CeilDiv(max(d.rows, d.cols), pixels)
	d.height, d.width = core.CeilDiv(d.rows, d.scale), core.CeilDiv(d.cols, d.scale)
	d.counts = make([]int, d.height*d.width)
	return d
}

// line returns the counts of the pixels that a row of the mask falls in.
func (d *drawing) line(row int) []int { return d.counts[row/d.scale*d.width:] }

func (d *drawing) addRows(rowPtr, colIdx []int32) {
	for row := range len(rowPtr) - 1 {
		line := d.line(row)
		for _, col := range colIdx[rowPtr[row]:rowPtr[row+1]] {
			line[int(col)/d.scale]++
		}
	}
}

func (d *drawing) addTiles(t *tiling.Tiles) {
	for band := range t.Bands() {
		// The band is taken in strips that each fall in one line of pixels.
		for top, end := band*tiling.Side, min((band+1)*tiling.Side, t.Rows); top < end; {
			height := min(end-top, d.scale-top%d.scale)
			line := d.line(top)
			for _, tile := range t.Band(band) {
				d.addStrip(line, int(tile.Col)*tiling.Side, t.Shapes[tile.Shape][top%tiling.Side:][:height], tile.Shape == tiling.Full)
			}
			top += height
		}
	}
}

// addStrip counts some rows of a tile whose first column is left.
func (d *drawing) addStrip(line []int, left int, words []uint32, full bool) {
	for col, end := left, min(left+tiling.Side, d.cols); col < end; {
		width := min(end-col, d.scale-col%d.scale)
		count := &line[col/d.scale]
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

func (d *drawing) image() *image.Gray {
	img := image.NewGray(image.Rect(0, 0, d.width, d.height))
	for i, count := range d.counts {
		if img.Pix[i] = white; count > 0 {
			pairs := min(d.scale, d.rows-i/d.width*d.scale) * min(d.scale, d.cols-i%d.width*d.scale)
			img.Pix[i] = uint8(faintest*(1-float64(count)/float64(pairs)) + 0.5)
		}
	}
	return img
}
