package attention

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"io"
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// The shades of no entry, and of the fewest.
const white, faintest = 255, 223

func pictureOf(c *gputest.Case, m *Mask, pixels int) *image.Gray {
	var file bytes.Buffer
	c.Must(m.WritePNG(c.H, &file, pixels))
	img, err := png.Decode(&file)
	c.Must(err)
	return img.(*image.Gray)
}

func TestPixelsAreShadedByDensity(t *testing.T) {
	const queries, keys = 130, 200
	allows := func(query, key int) bool { return key < query-60 || (query+key)%7 == 0 && key < 150 }
	gputest.Run(t, func(c *gputest.Case) {
		for _, m := range []*Mask{maskOfRule(c, queries, keys, Predicate(allows).FromFirstKey()), maskOfGraph(c, graphWhere(queries, keys, allows))} {
			for pixels, scale := range map[int]int{4096: 1, 70: 3, 5: 40, 1: 200} {
				img := pictureOf(c, m, pixels)
				if want := image.Rect(0, 0, (keys+scale-1)/scale, (queries+scale-1)/scale); img.Rect != want {
					c.Fatalf("%d pixels give %v, want %v", pixels, img.Rect, want)
				}
				entries, pairs := map[image.Point]float64{}, map[image.Point]float64{}
				for e := range queries * keys {
					at := image.Pt(e%keys, e/keys).Div(scale)
					if pairs[at]++; allows(e/keys, e%keys) {
						entries[at]++
					}
				}
				for at := range pairs {
					want := faintest * (1 - entries[at]/pairs[at])
					if entries[at] == 0 {
						want = white
					}
					if got := img.GrayAt(at.X, at.Y).Y; math.Abs(float64(got)-want) > 0.501 {
						c.Fatalf("at scale %d, %v is %d, want %v", scale, at, got, want)
					}
				}
			}
		}
	})
}

func TestExtremeMasksAreDrawn(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		img := pictureOf(c, maskOfRule(c, million, million, Window(0, 0)), 2)
		if want := []byte{faintest, white, white, faintest}; !bytes.Equal(img.Pix, want) {
			c.Errorf("a long diagonal is %v, want %v", img.Pix, want)
		}
		if img := pictureOf(c, maskOfRule(c, 0, 0, Full()), 2); !bytes.Equal(img.Pix, []byte{white}) {
			c.Errorf("an empty mask is %v", img.Pix)
		}
	})
}

func TestDrawingMistakes(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		m := maskOfRule(c, 2, 2, Full())
		sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{
			"attention.Mask.WritePNG: w is nil":                                    func() error { return m.WritePNG(c.H, nil, 8) },
			"attention.Mask.WritePNG: pixels is 0, which is not from 1 to 4096":    func() error { return m.WritePNG(c.H, io.Discard, 0) },
			"attention.Mask.WritePNG: pixels is 4097, which is not from 1 to 4096": func() error { return m.WritePNG(c.H, io.Discard, 4097) },
		})
		_, w := io.Pipe()
		if err := errors.Join(w.Close(), m.WritePNG(c.H, w, 8)); !errors.Is(err, io.ErrClosedPipe) {
			c.Errorf("a closed writer gives %v", err)
		}
	})
}
