package blas_test

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

// raggedCase is segments, and so many rows that are left after them.
type raggedCase struct {
	sizes       []float64
	left, k, n  int
	alpha, beta float64
	layout      gputest.Layout
}

// checkRagged runs both products, with the given tile if there is one.
func checkRagged[T dense.Float](c *gputest.Case, p raggedCase, tile *blas.Tile) {
	g, k, n, used := len(p.sizes), p.k, p.n, 0
	for _, size := range p.sizes {
		used += int(size)
	}
	m := used + p.left
	operand := func(cols int) *dense.Tensor[T] { // whose last rows must reach no result
		return gputest.Input[T](c, p.layout, append(c.Random(used*cols), slices.Repeat([]float64{math.NaN()}, p.left*cols)...), m, cols)
	}
	result := func(count int, shape ...int) *dense.Tensor[T] {
		if p.beta == 0 {
			return gputest.Output[T](c, p.layout, nil, shape...)
		}
		return gputest.Output[T](c, p.layout, c.Random(count), shape...)
	}
	x, dy, w := operand(k), operand(n), gputest.Input[T](c, p.layout, nil, g, k, n)
	sizes, y, dw := gputest.Input[int32](c, gputest.Stepped, p.sizes, g), result(m*n, m, n), result(g*k*n, g, k, n)
	xs, dys, ws, ys, dws := gputest.Values(c, x), gputest.Values(c, dy), gputest.Values(c, w), gputest.Values(c, y), gputest.Values(c, dw)
	c.CallAndReplay(func(h *handle.Handle) error {
		if tile != nil {
			return cmp.Or(blas.RaggedByTile(h, *tile, false, p.alpha, x, w, y, p.beta, sizes), blas.RaggedByTile(h, *tile, true, p.alpha, x, dw, dy, p.beta, sizes))
		}
		return cmp.Or(blas.RaggedGemm(h, y, p.alpha, x, w, p.beta, sizes), blas.RaggedOuter(h, dw, p.alpha, x, dy, p.beta, sizes))
	})
	var wantY, wantDW gputest.Want
	add := func(to *gputest.Want, part gputest.Want) {
		to.Values, to.Magnitudes, to.Terms = append(to.Values, part.Values...), append(to.Magnitudes, part.Magnitudes...), max(to.Terms, part.Terms)
	}
	first, columns := 0, gputest.Values(c, x.T())
	for s, size := range p.sizes {
		size := int(size)
		var transposed []float64
		for j := range k {
			transposed = append(transposed, columns[j*m+first:][:size]...)
		}
		add(&wantY, gputest.Gemm(size, n, k, p.alpha, xs[first*k:][:size*k], ws[s*k*n:][:k*n], p.beta, ys[first*n:][:size*n]))
		add(&wantDW, gputest.Gemm(k, n, size, p.alpha, transposed, dys[first*n:][:size*n], p.beta, dws[s*k*n:][:k*n]))
		first += size
	}
	add(&wantY, gputest.Gemm(p.left, n, 0, 0, nil, nil, p.beta, ys[used*n:]))
	gputest.Expect(c, y, wantY)
	gputest.Expect(c, dw, wantDW)
}

func TestRagged(t *testing.T) {
	gputest.RunFloats(t, ragged[float32], ragged[float64], ragged[half.Float16], ragged[half.BFloat16])
}

func ragged[T dense.Float](c *gputest.Case) {
	uneven := []float64{0, 701, 1, 0, 128, 258, 0}
	for _, layout := range gputest.Layouts() {
		c.Run(layout.String(), func(c *gputest.Case) { checkRagged[T](c, raggedCase{uneven, 40, 24, 16, 0.5, -2, layout}, nil) })
	}
	for name, p := range map[string]raggedCase{
		"all rows":      {uneven, 0, 9, 5, 1, 0, gputest.Contiguous},
		"rows are left": {[]float64{2, 0, 1}, 300, 8, 1, 1, 0, gputest.Contiguous},
		"many segments": {append(make([]float64, 290), 1, 2, 0, 1, 1), 1, 1, 3, 1, 0, gputest.Contiguous},
		"no segments":   {nil, 3, 2, 2, 1, 2, gputest.Contiguous},
		"no rows":       {[]float64{0, 0}, 0, 2, 2, 1, 0, gputest.Contiguous},
		"no terms":      {[]float64{1, 2}, 1, 0, 2, 1, 2, gputest.Contiguous},
		"alpha is 0":    {uneven, 1, 2, 2, 0, 2, gputest.Contiguous},
	} {
		c.Run(name, func(c *gputest.Case) { checkRagged[T](c, p, nil) })
	}
	if c.H.Backend() != handle.CUDA {
		return
	}
	// Both products split their sums here.
	for _, tile := range blas.GroupedTiles[T]() {
		for _, layout := range []gputest.Layout{gputest.Contiguous, gputest.Transposed} {
			c.Run(fmt.Sprint(tile.Rows, "x", tile.Cols, " ", layout), func(c *gputest.Case) {
				checkRagged[T](c, raggedCase{[]float64{3, 257, 0, 515}, 33, 264, 40, 0.5, -2, layout}, &tile)
			})
		}
	}
}

func TestRaggedReplaysReadTheSizes(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x, dy := gputest.Input[float32](c, gputest.Contiguous, []float64{1, 2, 3}, 3, 1), gputest.Input[float32](c, gputest.Contiguous, ones(3), 3, 1)
		w, sizes := gputest.Input[float32](c, gputest.Contiguous, []float64{10, 20, 30}, 3, 1, 1), gputest.Output[int32](c, gputest.Contiguous, nil, 3)
		y, dw := gputest.Output[float32](c, gputest.Contiguous, nil, 3, 1), gputest.Output[float32](c, gputest.Contiguous, nil, 3, 1, 1)
		recording, err := c.H.Capture(func(h *handle.Handle) error {
			return cmp.Or(blas.RaggedGemm(h, y, 1, x, w, 0, sizes), blas.RaggedOuter(h, dw, 1, x, dy, 0, sizes))
		})
		c.Must(err)
		defer recording.Close()
		zeros := make([]float64, 3)
		for _, step := range []struct {
			sizes []int32
			y, dw []float64
			err   string
		}{
			{[]int32{2, 0, 1}, []float64{10, 20, 90}, []float64{3, 0, 3}, ""},
			{[]int32{2, -1, 2}, zeros, zeros, "sizes holds -1, which is not in [0, 4)"},
			{[]int32{0, 3, 0}, []float64{20, 40, 60}, []float64{0, 6, 0}, ""},
			{[]int32{2, 2, 3}, zeros, zeros, "the running sum of sizes holds 4, which is not in [0, 4)"},
			{[]int32{0, 1, 1}, []float64{20, 60, 0}, []float64{0, 1, 2}, ""},
			{[]int32{math.MaxInt32, math.MaxInt32, 3}, zeros, zeros, "sizes holds 2147483647"},
		} {
			c.Must(cmp.Or(sizes.SetSlice(c.H, step.sizes), recording.Replay()))
			if _, err := y.ToSlice(c.H); step.err == "" {
				c.Must(err)
			} else if !errors.Is(err, handle.ErrArgument) || !strings.Contains(err.Error(), step.err) {
				c.Errorf("the sizes %v give %v, want %s", step.sizes, err, step.err)
			}
			gputest.Equal(c, y, step.y)
			gputest.Equal(c, dw, step.dw)
		}

		for _, sizes := range []*dense.Tensor[int32]{sizes.Slice(0, 0, 2), sizes.Reshape(3, 1)} {
			if err := blas.RaggedGemm(c.H, y, 1, x, w, 0, sizes); !errors.Is(err, handle.ErrShape) {
				c.Errorf("sizes of shape %v give %v", sizes.Shape(), err)
			}
		}
	})
}
