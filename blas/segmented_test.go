package blas_test

import (
	"cmp"
	"errors"
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

func TestSegments(t *testing.T) {
	gputest.RunFloats(t, segments[float32], segments[float64], segments[half.Float16], segments[half.BFloat16])
}

func segments[T dense.Float](c *gputest.Case) {
	c.Run("an empty segment has a zero weight gradient", func(c *gputest.Case) {
		sizes := []int{2, 0, 1}
		x, dy := gputest.Input[T](c, gputest.Contiguous, []float64{1, 2, 3}, 3, 1), gputest.Input[T](c, gputest.Contiguous, ones(3), 3, 1)
		w := gputest.Input[T](c, gputest.Contiguous, []float64{10, 20, 30}, 3, 1, 1)
		y, dw := gputest.Output[T](c, gputest.Contiguous, nil, 3, 1), gputest.Output[T](c, gputest.Contiguous, nil, 3, 1, 1)
		c.Call(func(h *handle.Handle) error {
			return cmp.Or(blas.SegmentedGemm(h, y, 1, x, w, 0, sizes), blas.SegmentedOuter(h, dw, 1, x, dy, 0, sizes))
		})
		gputest.Equal(c, y, []float64{10, 20, 90})
		gputest.Equal(c, dw, []float64{3, 0, 3})
	})
	for _, layout := range []gputest.Layout{gputest.Contiguous, gputest.Transposed, gputest.OddPitch} {
		c.Run(layout.String(), func(c *gputest.Case) { checkSegments[T](c, segmented{[]int{0, 700, 1, 0, 299, 0}, 24, 10, layout}) })
	}
}

// segmented is runs of rows, each with a k×n weight.
type segmented struct {
	sizes  []int
	k, n   int
	layout gputest.Layout
}

func checkSegments[T dense.Float](c *gputest.Case, p segmented) {
	const alpha, beta = 0.5, -2
	sizes, m, k, n, layout := p.sizes, 0, p.k, p.n, p.layout
	for _, size := range sizes {
		m += size
	}
	x, dy := gputest.Input[T](c, layout, nil, m, k), gputest.Input[T](c, layout, nil, m, n)
	w := gputest.Input[T](c, layout, nil, len(sizes), k, n)
	y, dw := gputest.Output[T](c, layout, c.Random(m*n), m, n), gputest.Output[T](c, layout, c.Random(w.Len()), len(sizes), k, n)
	ys, dws := gputest.Values(c, y), gputest.Values(c, dw)
	c.CallAndReplay(func(h *handle.Handle) error {
		return cmp.Or(blas.SegmentedGemm(h, y, alpha, x, w, beta, sizes), blas.SegmentedOuter(h, dw, alpha, x, dy, beta, sizes))
	})
	expectSegments(c, sizes, alpha, x, w, dy, beta, y, dw, ys, dws)
}

// expectSegments checks y and dw, which held ys and dws before.
func expectSegments[T dense.Float](c *gputest.Case, sizes []int, alpha float64, x, w, dy *dense.Tensor[T], beta float64, y, dw *dense.Tensor[T], ys, dws []float64) {
	k, n := w.Shape()[1], w.Shape()[2]
	xs, ws, dys := gputest.Values(c, x), gputest.Values(c, w), gputest.Values(c, dy)
	wantY, wantDW := gputest.Want{Terms: k}, make([]gputest.Want, len(sizes))
	addRows := func(rows gputest.Want) {
		wantY.Values, wantY.Magnitudes = append(wantY.Values, rows.Values...), append(wantY.Magnitudes, rows.Magnitudes...)
	}
	for s, size := range sizes {
		transposed := make([]float64, k*size)
		for i := range transposed {
			transposed[i] = xs[i%size*k+i/size]
		}
		addRows(gputest.Gemm(size, n, k, alpha, xs[:size*k], ws[s*k*n:][:k*n], beta, ys[:size*n]))
		wantDW[s] = gputest.Gemm(k, n, size, alpha, transposed, dys[:size*n], beta, dws[s*k*n:][:k*n])
		xs, ys, dys = xs[size*k:], ys[size*n:], dys[size*n:]
	}
	addRows(gputest.Gemm(len(ys)/max(n, 1), n, 0, alpha, nil, nil, beta, ys)) // those in no segment
	gputest.Expect(c, y, wantY)
	for s, want := range wantDW {
		gputest.Expect(c, dw.Index(0, s), want)
	}
}

func TestSegmentErrors(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x, w := gputest.Input[float32](c, gputest.Contiguous, nil, 3, 2), gputest.Output[float32](c, gputest.Contiguous, ones(8), 2, 2, 2)
		y := gputest.Output[float32](c, gputest.Contiguous, ones(6), 3, 2)
		gemm := func(x, w *dense.Tensor[float32], sizes ...int) error {
			return blas.SegmentedGemm(c.H, y, 1, x, w, 0, sizes)
		}
		for _, e := range []struct {
			err, kind error
			text      string
		}{
			{gemm(x, w, 3), handle.ErrShape, "Gemm: w is 2x2x2, and there are 1 sizes"},
			{gemm(x, w, 1, 1), handle.ErrShape, "Gemm: x is 3x2, and the sizes add up to 2"},
			{gemm(x, w, 1, math.MaxInt32), handle.ErrShape, "Gemm: x is 3x2, and sizes[1] is 2147483647 where 2 rows are left"},
			{gemm(x, w, -1, 4), handle.ErrArgument, "Gemm: sizes[0] is -1"},
			{gemm(x, x, 1, 2), handle.ErrShape, "Gemm: w is 3x2, and must have 3 axes"},
			{gemm(x.T(), w, 1, 1), handle.ErrShape, "Gemm: x is 2x3, w is 2x2x2, y is 3x2"},
			{gemm(nil, w, 1, 2), handle.ErrArgument, "Gemm: x: the tensor is nil"},
			{gemm(y, w, 1, 2), handle.ErrArgument, "Gemm: y overlaps x"},
			{blas.SegmentedOuter(c.H, w, 1, x, y, 0, []int{1, 1}), handle.ErrShape, "Outer: x is 3x2, and the sizes add up to 2"},
			{blas.SegmentedOuter(c.H, w, 1, x, w.Reshape(4, 2).Slice(0, 0, 3), 0, []int{1, 2}), handle.ErrArgument, "Outer: w overlaps y"},
		} {
			if want := "blas.Segmented" + e.text + ": " + e.kind.Error(); !errors.Is(e.err, e.kind) || e.err.Error() != want {
				c.Errorf("got %v, want %s", e.err, want)
			}
		}
		gputest.Equal(c, y, ones(6))
		gputest.Equal(c, w, ones(8))
	})
}
