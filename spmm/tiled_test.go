package spmm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/spmm"
)

// filled returns a graph that has each entry with the given chance.
func filled(rows, cols int, chance func(row, col int) float64) sparsetest.Graph {
	r, lists := rand.New(rand.NewPCG(1, 2)), make([][]int32, rows)
	for row := range lists {
		for col := range cols {
			if r.Float64() < chance(row, col) {
				lists[row] = append(lists[row], int32(col))
			}
		}
	}
	return sparsetest.Listed(cols, lists...)
}

// allInTiles has no rest, more tiles in a window than a block has stages, rows that
// are full and empty, and a last window and a last tile that are cut short.
func allInTiles() sparsetest.Graph {
	return filled(139, 650, func(row, _ int) float64 { return map[int]float64{3: 1, 4: -1, 138: 1}[row] + 0.03 })
}

// withRest has a window without tiles, one without a rest, and one with both.
func withRest() sparsetest.Graph {
	return filled(380, 1100, func(row, col int) float64 {
		switch {
		case row >= 128 && col/150 == row/128:
			return 0.1
		case row/128 == 1 || row%7 == 0:
			return 0
		}
		return 0.002
	})
}

// onTiles runs body for each tiled kernel.
func onTiles[T dense.Float](t *testing.T, body func(*gputest.Case, spmm.Tiling)) {
	gputest.RunWith(t, handle.Options{Device: handle.CUDA}, func(c *gputest.Case) {
		for _, tiling := range spmm.Tilings[T](c.H) {
			c.Run(fmt.Sprintf("%T %v", *new(T), tiling), func(c *gputest.Case) { body(c, tiling) })
		}
	})
}

func TestTiledKernels(t *testing.T) {
	t.Parallel()
	onTiles[float32](t, tiledKernel[float32])
	onTiles[half.Float16](t, tiledKernel[half.Float16])
	onTiles[half.BFloat16](t, tiledKernel[half.BFloat16])
}

func tiledKernel[T dense.Float](c *gputest.Case, whole spmm.Tiling) {
	split := whole
	split.Splits = 3
	all, mixed := allInTiles(), withRest()
	cases := []variant{
		{"plain", product{graph: all, width: whole.Width + 8, tiling: &whole}},
		{"a rest", product{graph: mixed, width: whole.Width / 4, tiling: &whole, mode: sparsetest.CapturedFirst}},
		{"split with beta", product{graph: mixed.T(), width: 13, tiling: &split, scales: []float64{-1.5, 0.25}}},
		{"mean without values", product{graph: mixed, width: 72, tiling: &whole, reduction: spmm.Mean, noValues: true}},
		{"transposed", product{graph: all.T(), width: 24, tiling: &split, mode: sparsetest.Replayed}},
		{"heads", product{graph: mixed, width: 16, tiling: &whole, y: sparsetest.Of(2, 3), x: sparsetest.Of(2, 1), values: sparsetest.Of(3)}},
		{"more pieces than blocks", product{graph: all, width: 8, tiling: &split, y: sparsetest.Of(50), x: sparsetest.Of(50)}},
	}
	if testing.Short() {
		cases = cases[:4]
	}
	for _, v := range cases {
		c.Run(v.name, func(c *gputest.Case) { checkProduct[T](c, v.product) })
	}
}

// A window counts only the tiles around the diagonal, so the full ones at the far end are in the rest.
// Those of the band are more than the plan fills at a time.
func TestTilesOfAVeryWideMatrix(t *testing.T) {
	t.Parallel()
	sparsetest.Long(t)
	gputest.RunWith(t, handle.Options{Device: handle.CUDA}, func(c *gputest.Case) {
		const cols = 540_000
		row := []int32{0, 63}
		for col := int32(cols / 2); len(row) < 400; col += 50 {
			row = append(row, col)
		}
		rows := slices.Repeat([][]int32{append(row, cols-2, cols-1)}, 260)
		if tilings := spmm.Tilings[float32](c.H); len(tilings) > 0 {
			checkProduct[float32](c, product{graph: sparsetest.Listed(cols, rows...), width: 4, tiling: &tilings[0]})
		}
	})
}

// The plan gives short rows few lanes, which fill fewer tiles at a time than these have.
func TestTilesOfShortRows(t *testing.T) {
	t.Parallel()
	gputest.RunWith(t, handle.Options{Device: handle.CUDA}, func(c *gputest.Case) {
		if tilings := spmm.Tilings[float32](c.H); len(tilings) > 0 {
			g := filled(200, 2600, func(int, int) float64 { return 0.015 })
			checkProduct[float32](c, product{graph: g, width: 4, tiling: &tilings[0]})
		}
	})
}

func TestTiledLayouts(t *testing.T) {
	t.Parallel()
	sparsetest.Long(t)
	onTiles[float32](t, tiledLayouts[float32])
	onTiles[half.BFloat16](t, tiledLayouts[half.BFloat16])
}

func tiledLayouts[T dense.Float](c *gputest.Case, tiling spmm.Tiling) {
	g := withRest()
	for i, layout := range gputest.Layouts() {
		laid := sparsetest.Laid(layout, 2)
		p := product{graph: []sparsetest.Graph{g, g.T()}[(i+tiling.Variant)%2], width: 8, tiling: &tiling, y: laid, x: laid, values: laid}
		c.Run(layout.String(), func(c *gputest.Case) { checkProduct[T](c, p) })
	}
}

func TestTilesKeepInfinitiesToTheirRows(t *testing.T) {
	t.Parallel()
	onTiles[float32](t, tiledInfinities[float32])
	onTiles[half.Float16](t, tiledInfinities[half.Float16])
	onTiles[half.BFloat16](t, tiledInfinities[half.BFloat16])
}

func tiledInfinities[T dense.Float](c *gputest.Case, tiling spmm.Tiling) {
	const width = 40
	g := withRest()
	values, xs := sparsetest.Coarse(c, g.Entries()), sparsetest.Coarse(c, g.Cols*width)
	xs[160*width+3], xs[310*width+39], xs[311*width], values[len(values)-9] = math.Inf(1), nan, math.Inf(-1), math.Inf(1)
	for i, g := range []sparsetest.Graph{g, g.T()} {
		xs := xs[:g.Cols*width]
		want := oracle{Graph: g, items: 1, width: width, values: values, x: xs}.sum(1, 0, nil).Values
		a, x := sparsetest.Matrix[T](c, g, values), gputest.Input[T](c, gputest.Contiguous, xs, g.Cols, width)
		tiling.Splits = 1 + (i+tiling.Variant)%2
		y := gputest.Output[T](c, gputest.Contiguous, nil, g.Rows, width)
		c.Call(func(h *handle.Handle) error { return spmm.MulTiled(h, tiling, y, 1, a, x, 0, spmm.Options[T]{}) })
		gputest.Equal(c, y, want)
	}
}

// Each float32 is the exact sum of its planes, or else its rows are computed again.
func TestTilesTimesTheIdentityKeepEveryBit(t *testing.T) {
	t.Parallel()
	const side = 128
	onTiles[float32](t, func(c *gputest.Case, tiling spmm.Tiling) {
		full, identity := filled(side, side, func(int, int) float64 { return 1 }), make(list, side*side)
		for i := range side {
			identity[i*side+i] = 1
		}
		for _, most := range []int{80, 128} {
			numbers := c.Random(side * side)
			for i := range numbers {
				numbers[i] = math.Ldexp(numbers[i], most-i%(most+149))
			}
			for _, pair := range [][2]list{{identity, numbers}, {numbers, identity}} {
				a, x := sparsetest.Matrix[float32](c, full, pair[0]), gputest.Input[float32](c, gputest.Contiguous, pair[1], side, side)
				y := gputest.Output[float32](c, gputest.Contiguous, nil, side, side)
				c.Must(spmm.MulTiled(c.H, tiling, y, 1, a, x, 0, options{}))
				gputest.Equal(c, y, numbers)
			}
		}
	})
}

// Here the cost model chooses. The product is in eighths, so every order sums alike.
func TestOnlyAProductThatEarnsThemIsTiled(t *testing.T) {
	t.Parallel()
	sparsetest.Long(t)
	gputest.RunWith(t, handle.Options{Device: handle.CUDA}, func(c *gputest.Case) {
		const side, wide = 512, 4096
		g := filled(side, side, func(int, int) float64 { return 0.2 })
		values, xs := sparsetest.Coarse(c, g.Entries()), sparsetest.Coarse(c, side)
		sums := oracle{Graph: g, items: 1, width: 1, values: values, x: xs}.sum(1, 0, nil).Values
		repeated := func(column list, width int) (matrix list) {
			for _, v := range column {
				matrix = append(matrix, slices.Repeat(list{v}, width)...)
			}
			return matrix
		}
		a := sparsetest.Matrix[float32](c, g, values)
		for _, width := range []int{16, wide} {
			x, y := gputest.Input[float32](c, gputest.Contiguous, repeated(xs, width), side, width), sparsetest.Zeros[float32](c, side, width)
			kept, _ := sparsetest.Footprint(c, func() error { return spmm.Mul(c.H, y, a, x) })
			gputest.Equal(c, y, repeated(sums, width))
			if want := width == wide && len(spmm.Tilings[float32](c.H)) > 0; kept >= side*side/8 != want {
				c.Errorf("width %d keeps %d bytes of plans, and tiles should be among them: %v", width, kept, want)
			}
		}
	})
}
