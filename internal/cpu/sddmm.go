package cpu

import (
	"sort"

	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// One call of the kernel takes up to dotEntries entries and dotWidth columns.
const (
	dotEntries = 1024
	dotWidth   = 8192
)

// SDDMM computes s.Values[e] = alpha·dot(a[row(e)], b[col(e)]) + beta·s.Values[e]
// for each entry e of s, where the rows of a and b have width >= 0 elements.
//
// The work is cut by entries, so the lengths of the rows do not matter.
func SDDMM[F num.Native](s Sparse[F], alpha F, a, b Dense[F], beta F, width int) {
	rows := len(s.RowPtr) - 1
	if rows <= 0 {
		return
	}
	first, n := int(s.RowPtr[0]), int(s.RowPtr[rows]-s.RowPtr[0])
	if alpha == 0 || width == 0 {
		sumParts(Strided[F]{Data: s.Values[first:], ColStride: 1}, 0, nil, beta, 1, n)
		return
	}
	parallel.For(n, min(blockSize(width), dotEntries), func(lo, hi int) {
		lo, hi = first+lo, first+hi
		var buffer [dotEntries]int32
		rowIdx := buffer[:hi-lo]
		findRows(rowIdx, s.RowPtr, lo)
		for j, beta := 0, beta; j < width; j, beta = j+dotWidth, 1 {
			simd.Dots(s.Values[lo:hi], alpha, a.From(0, j), rowIdx, b.From(0, j), s.ColIdx[lo:], beta, min(dotWidth, width-j))
		}
	})
}

// findRows fills rowIdx, which holds zeros, with the rows of the entries from
// first on. It marks where rows start and then spreads the marks, because a
// loop for each row would mispredict its end.
func findRows(rowIdx, rowPtr []int32, first int) {
	next := sort.Search(len(rowPtr), func(i int) bool { return int(rowPtr[i]) > first })
	row := int32(next - 1)
	for ; int(rowPtr[next])-first < len(rowIdx); next++ {
		rowIdx[int(rowPtr[next])-first] = int32(next)
	}
	for e, mark := range rowIdx {
		row = max(row, mark)
		rowIdx[e] = row
	}
}
