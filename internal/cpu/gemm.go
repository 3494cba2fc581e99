package cpu

import (
	"runtime"

	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// A packed block of b is up to blockDepth rows of blockBytes, which is half of
// a small second-level cache. The rows of a that meet it stay in the first.
const (
	blockDepth = 256
	blockBytes = 1024
)

// A long k is cut into slabs that are multiplied apart and then added. These
// keep the adding cheap and the partial results small.
const (
	minSlabDepth = 1024
	maxSlabs     = 128
	maxSlabsSize = 1 << 22 // elements of all partial results
)

// taskWork is the number of multiplications worth handing to another thread. So
// few of those are done before that thread has the operands.
const taskWork, fewTasks = 1 << 18, 4

// Gemm computes c = alpha·a·b + beta·c, where a is m×k and b is k×n.
func Gemm[F num.Native](c Strided[F], alpha F, a, b Strided[F], beta F, m, n, k int) {
	if m == 0 || n == 0 {
		return
	}
	if c.RowStride == 1 && c.ColStride != 1 && n > 1 { // The kernel stores rows.
		c, a, b, m, n = c.T(), b.T(), a.T(), n, m
	}
	if alpha == 0 || k == 0 {
		sumParts(c, 0, nil, beta, m, n)
		return
	}
	slabs := max(1, min(k/minSlabDepth, maxSlabs, maxSlabsSize/(m*n)))
	if slabs == 1 && (c.ColStride == 1 || n == 1) {
		gemmSlabs(Dense[F]{Data: c.Data, Stride: c.RowStride}, alpha, a, b, beta, m, n, k, 1)
		return
	}
	parts, s := Borrow[F](slabs * m * n)
	defer s.Release()
	gemmSlabs(Dense[F]{Data: parts, Stride: n}, 1, a, b, 0, m, n, k, slabs)
	sumParts(c, alpha, parts, beta, m, n)
}

// gemmSlabs multiplies each slab of k into its own m rows of c. A task is a
// block of those rows. Its height changes no sum, so it may follow the number
// of threads: each task packs b, so fewer are cheaper, but more balance better.
func gemmSlabs[F num.Native](c Dense[F], alpha F, a, b Strided[F], beta F, m, n, k, slabs int) {
	width := min(n, blockBytes/simd.SizeOf[F]())
	across := ceilDiv(n, width)
	height := ceilDiv(m, ceilDiv(4*runtime.GOMAXPROCS(0), slabs*across))
	height = max(min(height, 1024), 48, taskWork/(roundUp(width, 8)*k))
	if m*roundUp(n, 8)*k <= fewTasks*taskWork {
		height = m
	}
	height = roundUp(height, simd.TileRows)
	down := ceilDiv(m, height)

	parallel.For(slabs*down*across, 1, func(task, _ int) {
		slab, i, j := task/across/down, task/across%down*height, task%across*width
		lo, hi := slab*k/slabs, (slab+1)*k/slabs
		gemmBlock(c.From(slab*m+i, j), alpha, a.From(i, lo), b.From(lo, j), beta, min(height, m-i), min(width, n-j), hi-lo)
	})
}

// gemmBlock is Gemm on one thread, for rows of c of up to blockBytes.
func gemmBlock[F num.Native](c Dense[F], alpha F, a, b Strided[F], beta F, m, n, k int) {
	depth := ceilDiv(k, ceilDiv(k, blockDepth))
	packed, s := Borrow[F](depth * roundUp(n, simd.PanelCols[F]()))
	defer s.Release()
	for p := 0; p < k; p, beta = p+depth, 1 {
		depth := min(depth, k-p)
		simd.Pack(packed, b.From(p, 0), depth, n)
		simd.Gemm(c, alpha, a.From(0, p), packed, beta, m, n, depth)
	}
}
