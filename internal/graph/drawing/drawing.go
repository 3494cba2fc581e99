// Package drawing draws a sparsity pattern in grey.
//
// A pixel stands for a square of positions. It is white if none of them is an entry,
// black if all are, and otherwise shaded by their share, but never so faintly that a
// lone entry is lost.
package drawing

import (
	"image"
	"image/png"
	"io"

	"github.com/edgewise-go/edgewise/internal/num"
)

// MaxPixels bounds each side of an image.
const MaxPixels = 4096

// white is no entry, and faintest the shade of the fewest. Black is 0.
const white, faintest = 255, 223

// Drawing counts the entries under each pixel.
type Drawing struct {
	Rows, Cols    int
	Scale         int // the rows, and the columns, of a pixel
	height, width int
	counts        []int
}

// New returns a blank drawing with at most the given pixels on a side.
func New(rows, cols, pixels int) *Drawing {
	// An image cannot be empty, so a pattern without rows or columns gets a blank one.
	d := &Drawing{Rows: max(rows, 1), Cols: max(cols, 1)}
	d.Scale = num.CeilDiv(max(d.Rows, d.Cols), pixels)
	d.height, d.width = num.CeilDiv(d.Rows, d.Scale), num.CeilDiv(d.Cols, d.Scale)
	d.counts = make([]int, d.height*d.width)
	return d
}

// Line returns the counts of the pixels that a row falls in.
func (d *Drawing) Line(row int) []int { return d.counts[row/d.Scale*d.width:] }

// AddRows counts the entries of a CSR pattern.
func (d *Drawing) AddRows(rowPtr, colIdx []int32) {
	for row := range len(rowPtr) - 1 {
		line := d.Line(row)
		for _, col := range colIdx[rowPtr[row]:rowPtr[row+1]] {
			line[int(col)/d.Scale]++
		}
	}
}

// WritePNG writes the image.
func (d *Drawing) WritePNG(w io.Writer) error {
	img := image.NewGray(image.Rect(0, 0, d.width, d.height))
	for i, count := range d.counts {
		if img.Pix[i] = white; count > 0 {
			positions := min(d.Scale, d.Rows-i/d.width*d.Scale) * min(d.Scale, d.Cols-i%d.width*d.Scale)
			img.Pix[i] = uint8(faintest*(1-float64(count)/float64(positions)) + 0.5)
		}
	}
	return png.Encode(w, img)
}
