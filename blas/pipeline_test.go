//go:build gpu

package blas_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

func waysOrSkip[T dense.Float](c *gputest.Case) []blas.Way {
	ways := must(blas.Ways[T](c.H))
	if len(ways) == 0 {
		c.Skip("only Hopper has the pipeline")
	}
	return ways
}

// eachWay runs body for each way to run the pipeline.
func eachWay[T dense.Float](body func(c *gputest.Case, way blas.Way)) func(*gputest.Case) {
	return func(c *gputest.Case) {
		for i, way := range waysOrSkip[T](c) {
			// The two types in half precision differ in nothing that depends on the way, so they share them.
			if _, wide := any(*new(T)).(float32); !wide && (i%4 == 0 || i%4 == 3) == (roundoff[T]() < 0x1p-8) {
				continue
			}
			c.Run(way.String(), func(c *gputest.Case) { body(c, way) })
		}
	}
}

func onPipeline(t *testing.T, f32, f16, bf16 func(*gputest.Case, blas.Way)) {
	gputest.RunWith(t, withoutCuBLAS, func(c *gputest.Case) {
		c.Run("f32", eachWay[float32](f32))
		c.Run("f16", eachWay[half.Float16](f16))
		c.Run("bf16", eachWay[half.BFloat16](bf16))
	})
}

func TestPipelineProducts(t *testing.T) {
	onPipeline(t, pipelineProducts[float32], pipelineProducts[half.Float16], pipelineProducts[half.BFloat16])
}

// pipelineProblems has each way to load an operand and to store a result.
func pipelineProblems(n int) []problem {
	const columns, stepped, padded = gputest.Transposed, gputest.Stepped, gputest.Padded
	return []problem{
		{m: 136, n: n + 8, k: 264, alpha: 1},                                           // TMA
		{m: 70, n: 22, k: 518, alpha: 2, beta: 0.5, a: columns, b: columns},            // copies of pairs
		{m: 72, n: n, k: 264, alpha: -1, beta: 1, a: columns},                          // the other orders
		{m: 3, n: 5, k: 0, alpha: 1, beta: 2},                                          // no terms
		{m: 2100, n: 8, k: 40, alpha: 1, b: columns},                                   // more than a band of tiles
		{m: 131, n: n - 3, k: 43, alpha: 1, beta: 1, c: stepped, a: padded, b: padded}, // lines that end within a pack
		{m: 10, n: 6, k: 9000, alpha: 1, a: columns},                                   // many splits
	}
}

func pipelineProducts[T dense.Float](c *gputest.Case, way blas.Way) {
	problems, many := pipelineProblems(way.Cols), []int{37}
	if testing.Short() {
		problems = problems[:3]
	} else {
		problems = append(problems,
			problem{m: 8, n: 16, k: 72, alpha: 1, batch: many, aBatch: many, bBatch: many},
			problem{m: 8, n: 16, k: 264, alpha: 1, beta: 1, batch: []int{2}, bBatch: []int{2}})
	}
	for _, p := range problems {
		c.Run(p.String(), func(c *gputest.Case) {
			dst, a, b, want := operands[T](c, p)
			c.CallAndReplay(func(h *handle.Handle) error { return blas.GemmByWay(h, way, dst, p.alpha, a, b, p.beta) })
			gputest.Expect(c, dst, want)
		})
	}
}

func TestPipelineTables(t *testing.T) {
	onPipeline(t, pipelineTables[float32], pipelineTables[half.Float16], pipelineTables[half.BFloat16])
}

func pipelineTables[T dense.Float](c *gputest.Case, way blas.Way) {
	if !way.Plain {
		return
	}
	problems := pipelineProblems(way.Cols)
	problems[5].n, problems[5].k = way.Cols-2, 42 // Copies take whole words.
	if testing.Short() {
		problems = problems[1:4]
	}
	run := func(mapped bool) func(*handle.Handle, []blas.Problem[T]) error {
		return func(h *handle.Handle, group []blas.Problem[T]) error {
			return blas.GroupedGemmByWay(h, way, mapped, group)
		}
	}
	checkGroup(c, run(false), problems...)
	// The second table of maps takes the memory of the first.
	for _, k := range []int{264, 72} {
		checkGroup(c, run(true), problem{m: 136, n: 24, k: k, alpha: 1}, problem{m: 8, n: 8, alpha: 1, beta: 2},
			problem{m: 1, n: 72, k: k, alpha: 1, b: gputest.Transposed}, problem{m: 16, n: way.Cols + 8, k: 1, alpha: 1, a: gputest.Transposed})
	}
}

func TestPipelineSegments(t *testing.T) {
	onPipeline(t, pipelineSegments[float32], pipelineSegments[half.Float16], pipelineSegments[half.BFloat16])
}

// The rows of one segment, and those in none, hold NaN, which must reach no other.
func pipelineSegments[T dense.Float](c *gputest.Case, way blas.Way) {
	const alpha, over, k, n = 0.5, 5, 72, 24
	sizes := []int{0, 301, 1, 0, 64, 299}
	if !testing.Short() {
		sizes = append(sizes, slices.Repeat([]int{3}, 30)...)
	}
	m := over
	for _, size := range sizes {
		m += size
	}
	rowsOf := func(width int) *dense.Tensor[T] {
		values := c.Random(m * width)
		for i := range values {
			if row := i / width; row == sizes[1] || row >= m-over {
				values[i] = math.NaN()
			}
		}
		return gputest.Input[T](c, gputest.Contiguous, values, m, width)
	}
	x, dy := rowsOf(k), rowsOf(n)
	for i, layout := range bothOrders {
		beta := -2 * float64(i)
		w := gputest.Input[T](c, layout, nil, len(sizes), k, n)
		y, dw := gputest.Output[T](c, gputest.Contiguous, c.Random(m*n), m, n), gputest.Output[T](c, layout, c.Random(w.Len()), len(sizes), k, n)
		ys, dws := gputest.Values(c, y), gputest.Values(c, dw)
		c.CallAndReplay(func(h *handle.Handle) error {
			return cmp.Or(blas.SegmentsByWay(h, way, false, alpha, x, w, y, beta, sizes), blas.SegmentsByWay(h, way, true, alpha, x, dw, dy, beta, sizes))
		})
		expectSegments(c, sizes, alpha, x, w, dy, beta, y, dw, ys, dws)
	}
}

func TestPipelineFinishes(t *testing.T) {
	onPipeline(t, pipelineFinishes[float32], pipelineFinishes[half.Float16], pipelineFinishes[half.BFloat16])
}

func pipelineFinishes[T dense.Float](c *gputest.Case, way blas.Way) {
	if way.Splits {
		return
	}
	checkFinishes(c, func(h *handle.Handle, y, x, w *dense.Tensor[T], options blas.LinearOptions[T]) error {
		return blas.LinearByWay(h, way, y, x, w, options)
	}, problem{m: 150, n: way.Cols + 8, k: 24, alpha: 1}, activation.ReLU())
}

func TestTrmvAsProduct(t *testing.T) {
	gputest.RunWith(t, withoutCuBLAS, func(c *gputest.Case) {
		c.Run("f32", trmvAsProduct[float32])
		c.Run("f64", trmvAsProduct[float64])
		c.Run("f16", trmvAsProduct[half.Float16])
		c.Run("bf16", trmvAsProduct[half.BFloat16])
		if !testing.Short() { // These are large enough to be products by themselves, whose sums the pipeline cuts short.
			p := trmvCase{800, 1, 300, gputest.Contiguous, gputest.Contiguous}
			checkTrmv[float32](c, p, spoiled(c, p))
		}
	})
}

func trmvAsProduct[T dense.Float](c *gputest.Case) {
	for _, p := range []trmvCase{
		{6, 2, 37, gputest.Transposed, gputest.Stepped},
		{5, 1, 72, gputest.Contiguous, gputest.Transposed},
	} {
		checkTrmvBy(c, blas.TrmvAsProduct[T], p, spoiled(c, p))
	}
}

// spoiled returns vectors of which one has a NaN, and one an infinity.
func spoiled(c *gputest.Case, p trmvCase) []float64 {
	x := c.Random(p.b * p.n)
	x[p.n/2], x[p.n+p.n/3] = math.NaN(), math.Inf(1)
	return x
}
