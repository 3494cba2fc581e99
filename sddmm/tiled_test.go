package sddmm_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/sddmm"
)

// eachTiled runs each tiled kernel in each of its types, on matrices too small to choose it.
func eachTiled(t *testing.T, f32, f16, bf16 func(*gputest.Case, sddmm.Tiling)) {
	gputest.RunWith(t, handle.Options{Device: handle.CUDA}, func(c *gputest.Case) {
		tiled, err := sddmm.RunsTiled(c.H)
		if c.Must(err); !tiled {
			c.Skip("only Hopper has the tiled kernels")
		}
		c.Run("staged", func(c *gputest.Case) { f32(c, sddmm.Staged) })
		c.Run("thirds", func(c *gputest.Case) { f32(c, sddmm.TensorCores) })
		c.Run("f16", func(c *gputest.Case) { f16(c, sddmm.TensorCores) })
		c.Run("bf16", func(c *gputest.Case) { bf16(c, sddmm.TensorCores) })
	})
}

// patchy has ragged edges, empty and full rows, an empty window, and entries outside the tiles.
func patchy() sparsetest.Graph {
	const cols = 1500
	rows := make([][]int32, 421)
	for i := range rows {
		for j := range int32(cols) {
			inPatch := int(j)/64%(2+i/128) == 1 && j/330 != 2
			if hash := (i*7919 + int(j)*int(j)*31) % 1009; i/128 != 1 && i%11 != 3 && (inPatch && (hash < 80 || i%50 == 0) || hash < 4) {
				rows[i] = append(rows[i], j)
			}
		}
	}
	return sparsetest.Listed(cols, rows...)
}

func even() sparsetest.Graph {
	return sparsetest.Scattered(300, sparsetest.Cycle(150, 20, 0, 3, 70)...)
}

func TestTiledWidths(t *testing.T) {
	eachTiled(t, tiledWidths[float32], tiledWidths[half.Float16], tiledWidths[half.BFloat16])
}

func tiledWidths[T dense.Float](c *gputest.Case, tiling sddmm.Tiling) {
	graphs := []sparsetest.Graph{patchy(), even().T()}
	for i, width := range []int{64, 3, 101, 192, 256, 530, 8, 264, 40, 300} {
		p := product{tiling: tiling, graph: graphs[i%2], width: width, form: forms[i%len(forms)]}
		if width > 256 {
			p.form = []form{mul, mulAdd, mulScaledInPlace}[i%3]
		}
		c.Run(fmt.Sprint(width, " ", p.form), func(c *gputest.Case) { checkProduct[T](c, p) })
	}
}

func TestTiledViews(t *testing.T) {
	eachTiled(t, tiledViews[float32], tiledViews[half.Float16], tiledViews[half.BFloat16])
}

func tiledViews[T dense.Float](c *gputest.Case, tiling sddmm.Tiling) {
	g := sparsetest.Scattered(70, sparsetest.Cycle(40, 9, 0, 30)...)
	for name, p := range items {
		p.graph, p.width, p.form, p.tiling = g, 16, mulScaled, tiling
		c.Run(name, func(c *gputest.Case) { checkProduct[T](c, p) })
	}
	for i, layout := range gputest.Layouts()[1:] {
		laid := sparsetest.Laid(layout, 2)
		p := product{tiling: tiling, graph: g, width: 24, form: forms[i%len(forms)], s: laid, w: laid, a: laid, b: laid}
		c.Run(fmt.Sprint(layout), func(c *gputest.Case) { checkProduct[T](c, p) })
	}
	for _, mode := range []sparsetest.Mode{sparsetest.CapturedFirst, sparsetest.Replayed} {
		c.Run(fmt.Sprint(mode), func(c *gputest.Case) {
			checkProduct[T](c, product{tiling: tiling, graph: even(), width: 13, mode: mode})
		})
	}
}

// With so many items a block takes many tiles, of several windows, and goes round its ring of stages.
func TestTiledLongChunks(t *testing.T) {
	eachTiled(t, longChunks[float32], longChunks[half.Float16], longChunks[half.BFloat16])
}

func longChunks[T dense.Float](c *gputest.Case, tiling sddmm.Tiling) {
	const copies = 140
	for _, p := range []product{{graph: patchy(), width: 40}, {graph: even(), width: 264}} {
		g := p.graph
		a, b := gputest.Input[T](c, gputest.Contiguous, nil, g.Rows, p.width), gputest.Input[T](c, gputest.Contiguous, nil, g.Cols, p.width)
		values := sparsetest.Zeros[T](c, copies, g.Entries())
		c.Must(sddmm.MulTiled(c.H, tiling, sparsetest.On(c, sparsetest.Pattern(c, g), values), nil, 1, a, b.T(), 0))
		want := p.oracle(nil, gputest.Values(c, a), gputest.Values(c, b), nil)
		gputest.Expect(c, values.Index(0, 0), want)
		gputest.Expect(c, values.Index(0, copies-1), want)
	}
}

func TestTiledExtremes(t *testing.T) {
	eachTiled(t, func(c *gputest.Case, tiling sddmm.Tiling) { notFinite[float32](c, tiling); identity(c, tiling) }, notFinite[half.Float16], notFinite[half.BFloat16])
}

// notFinite finds a NaN or an infinity in just the entries whose sums hold it.
func notFinite[T dense.Float](c *gputest.Case, tiling sddmm.Tiling) {
	p := product{graph: even(), width: 70}
	g := p.graph
	left, right := sparsetest.Coarse(c, g.Rows*p.width), sparsetest.Coarse(c, g.Cols*p.width)
	left[3*p.width+5], left[130*p.width], right[7*p.width+69], right[200*p.width+1] = inf, nan, -inf, nan
	a, b := gputest.Input[T](c, gputest.Contiguous, left, g.Rows, p.width), gputest.Input[T](c, gputest.Contiguous, right, g.Cols, p.width)
	s := sparsetest.On(c, sparsetest.Pattern(c, g), gputest.Output[T](c, gputest.Contiguous, nil, g.Entries()))
	c.Call(func(h *handle.Handle) error { return sddmm.MulTiled(h, tiling, s, nil, 1, a, b.T(), 0) })
	gputest.Expect(c, s.Values(), p.oracle(nil, left, right, nil))
}

// identity keeps every bit of a float32 of any size.
func identity(c *gputest.Case, tiling sddmm.Tiling) {
	const n = 96
	x, eye := make(list, n*n), make(list, n*n)
	for i := range x {
		x[i] = float64(math.Float32frombits(uint32(i)*2654435761%0x7f800000 | uint32(i)<<31))
		eye[i/n*(n+1)] = 1
	}
	x[0], x[1], x[n] = math.SmallestNonzeroFloat32, 0x1.fffffcp-127, math.MaxFloat32
	a, b := gputest.Input[float32](c, gputest.Contiguous, x, n, n), gputest.Input[float32](c, gputest.Contiguous, eye, n, n)
	g := sparsetest.Scattered(n, slices.Repeat([]int{n}, n)...)
	s := sparsetest.On(c, sparsetest.Pattern(c, g), gputest.Output[float32](c, gputest.Contiguous, nil, n*n))
	c.Call(func(h *handle.Handle) error { return sddmm.MulTiled(h, tiling, s, nil, 1, a, b, 0) })
	gputest.Equal(c, s.Values(), x)
}

// The choice depends on nothing that the first call leaves behind.
func TestTheBitsOfAFirstUse(t *testing.T) {
	gputest.RunWith(t, handle.Options{Device: handle.CUDA}, func(c *gputest.Case) {
		const n = 2048
		g := sparsetest.Scattered(n, sparsetest.Cycle(n, 200)...)
		s := sparsetest.On(c, sparsetest.Pattern(c, g), sparsetest.Zeros[float32](c, g.Entries()))
		x := sparsetest.Randomize(c, sparsetest.Zeros[float32](c, n, 512), 1)
		multiply := func(width int) []float64 {
			c.Must(sddmm.Mul(c.H, s, x.Slice(1, 0, width), x.Slice(1, 0, width).T()))
			return gputest.Values(c, s.Values())
		}
		narrow, wide := multiply(8), multiply(512)
		if !slices.Equal(narrow, multiply(8)) || !slices.Equal(wide, multiply(512)) {
			c.Error("a later use has other bits")
		}
	})
}
