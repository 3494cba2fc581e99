//go:build gpu

package blas_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cublas"
)

var (
	withCuBLAS    = handle.Options{Device: handle.CUDA}
	withoutCuBLAS = handle.Options{Device: handle.CUDA, NoCuBLAS: true}
)

func TestEveryKernel(t *testing.T) {
	gputest.RunWith(t, withoutCuBLAS, func(c *gputest.Case) {
		c.Run("f32", everyKernel[float32])
		c.Run("f64", everyKernel[float64])
		c.Run("f16", everyKernel[half.Float16])
		c.Run("bf16", everyKernel[half.BFloat16])
	})
}

func everyKernel[T dense.Float](c *gputest.Case) {
	two := []int{2}
	for _, tile := range blas.Tiles[T]() {
		problems := append(tileProblems(tile), problem{m: 8, n: 8, k: 264, alpha: 1, batch: two, aBatch: two, bBatch: two})
		if testing.Short() {
			problems = problems[:3]
		}
		for _, p := range problems {
			checkTile[T](c, tile, p)
		}
	}
	for _, tile := range blas.GroupedTiles[T]() {
		c.Run(fmt.Sprintf("grouped %dx%d", tile.Rows, tile.Cols), func(c *gputest.Case) {
			run := func(h *handle.Handle, group []blas.Problem[T]) error { return blas.GroupedGemmByTile(h, tile, group) }
			checkGroup(c, run, tileProblems(tile)...)
		})
	}
}

// tileProblems has each way to load an operand and to store a result.
func tileProblems(tile blas.Tile) []problem {
	const columns, stepped, padded = gputest.Transposed, gputest.Stepped, gputest.Padded
	m, n := tile.Rows, tile.Cols
	return []problem{
		{m: m + 8, n: n + 8, k: 168, alpha: 1},                                // packs, in both orders
		{m: 9, n: n + 1, k: 1153, alpha: 1, beta: 1, a: columns, b: columns},  // elements; the last of nine splits is alone
		{m: m + 2, n: n + 6, k: 70, alpha: 1, beta: 2},                        // pairs
		{m: m + 8, n: 24, k: 32, alpha: 2, beta: 0.5, a: columns, b: columns}, // the other order of each
		{m: m - 2, n: n - 2, k: 38, alpha: 1, a: columns, b: columns},
		{m: m + 3, n: n + 5, k: 37, alpha: 1, c: stepped, a: stepped},
		{m: m - 1, n: n - 1, k: 3, alpha: 1, beta: -1, a: columns, b: columns},
		{m: m - 3, n: n - 5, k: 43, alpha: 1, beta: 1, c: padded, a: padded, b: padded}, // rows that end within a pack
		{m: 16, n: 8, k: 264, alpha: 1, a: columns},                                     // a short last split
		{m: 16, n: 8, k: 40, alpha: 1, b: columns},
	}
}

func TestRealignedOperands(t *testing.T) {
	gputest.RunWith(t, withoutCuBLAS, func(c *gputest.Case) {
		check[half.BFloat16](c, problem{m: 4100, n: 7, k: 9, alpha: 1})
		check[half.Float16](c, problem{m: 65, n: 4100, k: 3, alpha: 1, a: gputest.Transposed})
	})
}

func checkTile[T dense.Float](c *gputest.Case, tile blas.Tile, p problem) {
	c.Run(fmt.Sprintf("%dx%d/%v", tile.Rows, tile.Cols, p), func(c *gputest.Case) {
		dst, a, b, want := operands[T](c, p)
		c.Call(func(h *handle.Handle) error { return blas.GemmByTile(h, tile, dst, p.alpha, a, b, p.beta) })
		gputest.Expect(c, dst, want)
	})
}

// Alone, 74 splits are added by groups of warps. In a group they merge in three
// levels, each with a node that is not full.
func TestDeepMerge(t *testing.T) {
	gputest.RunWith(t, withoutCuBLAS, func(c *gputest.Case) {
		tile := blas.GroupedTiles[float32]()[1]
		p := problem{m: tile.Rows + 4, n: 4, k: 74 * 128, alpha: 1, a: gputest.Transposed}
		checkTile[float32](c, tile, p)
		checkTile[half.BFloat16](c, blas.Tiles[half.BFloat16]()[1], p)
		checkGroup(c, func(h *handle.Handle, group []blas.Problem[float32]) error {
			return blas.GroupedGemmByTile(h, tile, group)
		}, p)
	})
}

// bothWays runs large products on our kernels, and with cuBLAS where it is installed.
func bothWays(t *testing.T, body func(c *gputest.Case, hasCuBLAS bool)) {
	if testing.Short() {
		t.Skip("large products are slow under a sanitizer")
	}
	t.Run("ours", func(t *testing.T) { gputest.RunWith(t, withoutCuBLAS, func(c *gputest.Case) { body(c, false) }) })
	t.Run("cublas", func(t *testing.T) {
		needCuBLAS(t)
		gputest.RunWith(t, withCuBLAS, func(c *gputest.Case) { body(c, true) })
	})
}

func needCuBLAS(t testing.TB) {
	if _, err := cublas.Load(); err != nil {
		t.Skip(err)
	}
}

// The products of internal/testing/faults are too small for cuBLAS.
func TestTheWorkspaceOfCuBLASMayFail(t *testing.T) {
	const n = 328
	needCuBLAS(t)
	gputest.RunWith(t, withCuBLAS, func(c *gputest.Case) {
		all := func(v float64) []float64 { return slices.Repeat([]float64{v}, n*n) }
		a, dst := gputest.Input[float32](c, gputest.Contiguous, all(1), n, n), gputest.Output[float32](c, gputest.Contiguous, all(7), n, n)
		if goes, err := blas.GoesToCuBLAS(c.H, dst, a, a, 0); !goes {
			c.Fatalf("the product does not go to cuBLAS: %v", err)
		}
		happened := (*core.Stream)(c.H).FailAllocation(1)
		if err := blas.Gemm(c.H, dst, 1, a, a, 0); !happened() || !errors.Is(err, handle.ErrOutOfMemory) {
			c.Errorf("got %v, want %v", err, handle.ErrOutOfMemory)
		}
		gputest.Equal(c, dst, all(7))
		c.Must(blas.Gemm(c.H, dst, 1, a, a, 0))
		gputest.Equal(c, dst, all(n))
	})
}

func TestLargeProducts(t *testing.T) {
	const columns, padded, permuted = gputest.Transposed, gputest.Padded, gputest.Permuted
	bothWays(t, func(c *gputest.Case, hasCuBLAS bool) {
		three := []int{3}
		checkLarge[float32](c, hasCuBLAS, problem{m: 331, n: 323, k: 317, alpha: 1, b: padded})
		checkLarge[float32](c, hasCuBLAS, problem{m: 136, n: 120, k: 2100, alpha: 0.5, beta: 2, a: columns})
		checkLarge[float64](c, hasCuBLAS, problem{m: 331, n: 323, k: 317, alpha: 0.1, beta: 0.3, c: columns, b: columns})
		checkLarge[half.Float16](c, hasCuBLAS, problem{m: 328, n: 320, k: 336, alpha: 0.5, c: padded, a: columns, b: columns})
		checkLarge[half.Float16](c, false, problem{m: 328, n: 320, k: 336, alpha: 1, beta: 1, c: padded, a: columns, b: columns})
		checkLarge[half.BFloat16](c, hasCuBLAS && computeCapability(c) >= 8,
			problem{m: 232, n: 224, k: 216, alpha: 1, c: permuted, b: permuted, batch: three, bBatch: three})
		checkLarge[float32](c, false, problem{m: 331, n: 323, k: 317, alpha: 1, a: gputest.Stepped})
	})
}

func computeCapability(c *gputest.Case) int { return (*core.Stream)(c.H).Config().GPU.Major }

func checkLarge[T dense.Float](c *gputest.Case, byCuBLAS bool, p problem) {
	c.Run(p.String(), func(c *gputest.Case) {
		dst, a, b, want := operands[T](c, p)
		if goes, err := blas.GoesToCuBLAS(c.H, dst, a, b, p.beta); goes != byCuBLAS {
			c.Errorf("it goes to cuBLAS: %v, want %v (%v)", goes, byCuBLAS, err)
		}
		c.CallAndReplay(func(h *handle.Handle) error { return blas.Gemm(h, dst, p.alpha, a, b, p.beta) })
		gputest.Expect(c, dst, want)
	})
}

// timesIdentity multiplies a matrix that TF32 would round to ones, of a size that goes to cuBLAS.
func timesIdentity(c *gputest.Case) (dst *dense.Tensor[float32], exact []float64) {
	const n = 336
	exact, identity := slices.Repeat([]float64{1 + 0x1p-12}, n*n), make([]float64, n*n)
	for i := range n {
		identity[i*n+i] = 1
	}
	a, b := gputest.Input[float32](c, gputest.Contiguous, exact, n, n), gputest.Input[float32](c, gputest.Contiguous, identity, n, n)
	dst = gputest.Output[float32](c, gputest.Contiguous, nil, n, n)
	c.CallAndReplay(func(h *handle.Handle) error { return blas.Gemm(h, dst, 1, a, b, 0) })
	return dst, exact
}

func TestTF32OnlyWhenAsked(t *testing.T) {
	bothWays(t, func(c *gputest.Case, _ bool) {
		dst, exact := timesIdentity(c)
		gputest.Equal(c, dst, exact)
	})
	t.Run("asked", func(t *testing.T) {
		needCuBLAS(t)
		gputest.RunWith(t, handle.Options{Device: handle.CUDA, TF32: true}, func(c *gputest.Case) {
			if computeCapability(c) < 8 {
				c.Skip("this GPU has no TF32")
			}
			dst, exact := timesIdentity(c)
			gputest.Equal(c, dst, ones(len(exact)))
		})
	})
}

// Any part of this sum is far past the range of float16, and alpha brings the whole back.
func TestLongHalfSumsRoundOnce(t *testing.T) {
	bothWays(t, func(c *gputest.Case, _ bool) {
		const n, k = 64, 8192
		a := gputest.Input[half.Float16](c, gputest.Contiguous, slices.Repeat([]float64{64}, n*k), k, n)
		dst := gputest.Output[half.Float16](c, gputest.Contiguous, nil, n, n)
		c.Call(func(h *handle.Handle) error { return blas.Gemm(h, dst, 1.0/k, a.T(), a, 0) })
		gputest.Equal(c, dst, slices.Repeat([]float64{64 * 64}, n*n))
	})
}
