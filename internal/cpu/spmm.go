package cpu

import (
	"sync"

	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// rowPart is the number of entries in each part of a long row.
const rowPart = longRow / 4

// streamBytes is the size from which a result would not stay in the cache
// anyway, and would only push x out.
const streamBytes = 16 << 20

// SpMM computes y = alpha·a·x + beta·y, where x and y have width columns.
func SpMM[F num.Native](y Dense[F], alpha F, a Sparse[F], x Dense[F], beta F, width int) {
	rows := len(a.RowPtr) - 1
	if rows <= 0 || width == 0 {
		return
	}
	if alpha == 0 || a.RowPtr[0] == a.RowPtr[rows] {
		sumParts(strided(y), 0, nil, beta, rows, width)
		return
	}
	cols := (len(x.Data)-width)/max(x.Stride, 1) + 1
	tile := tileWidth[F](int(a.RowPtr[rows]-a.RowPtr[0]), cols)
	if tile == 0 || width < 4*tile { // Fewer tiles lose more to the copy than they gain.
		spmmRows(y, alpha, a, x, beta, width)
		return
	}
	// The tile is copied because its rows, far apart in x, would share few of
	// the cache's sets.
	packed, s := Borrow[F](cols * tile)
	defer s.Release()
	for first := 0; first < width; first += tile {
		n := min(tile, width-first)
		parallel.For(cols, 1024, func(lo, hi int) {
			for j := lo; j < hi; j++ {
				copy(packed[j*tile:][:n], x.Data[j*x.Stride+first:])
			}
		})
		spmmRows(y.From(0, first), alpha, a, Dense[F]{Data: packed, Stride: tile}, beta, n)
	}
}

// tileWidth returns how many columns of x fit in a core's own cache, in whole
// pairs of lines. It is 0 if the rows of x are gathered too seldom to repay a copy.
func tileWidth[F num.Native](entries, cols int) int {
	const cacheBytes, pairBytes, manyGathers = 3 << 19, 128, 32
	if entries < manyGathers*cols {
		return 0
	}
	return cacheBytes / pairBytes / cols * pairBytes / simd.SizeOf[F]()
}

// spmmRows is SpMM, by ranges of rows, for a matrix with entries.
func spmmRows[F num.Native](y Dense[F], alpha F, a Sparse[F], x Dense[F], beta F, width int) {
	rows := len(a.RowPtr) - 1
	stream := beta == 0 && rows*width*simd.SizeOf[F]() >= streamBytes

	var long struct {
		sync.Mutex
		rows []int
	}
	ForRows(a.RowPtr, width, func(lo, hi int) {
		if a.RowPtr[hi]-a.RowPtr[hi-1] > longRow {
			hi--
			long.Lock()
			long.rows = append(long.rows, hi)
			long.Unlock()
		}
		if lo < hi {
			simd.SpMM(y.From(lo, 0), alpha, withRows(a, a.RowPtr[lo:hi+1]), x, beta, width, stream)
		}
	})
	parallel.For(len(long.rows), 1, func(i, _ int) {
		row := long.rows[i]
		spmmLongRow(y.From(row, 0), alpha, withRows(a, a.RowPtr[row:row+2]), x, beta, width)
	})
}

func withRows[F num.Native](a Sparse[F], rowPtr []int32) Sparse[F] {
	a.RowPtr = rowPtr
	return a
}

// spmmLongRow is SpMM for a single row, which the threads share in parts.
func spmmLongRow[F num.Native](y Dense[F], alpha F, a Sparse[F], x Dense[F], beta F, width int) {
	first, n := a.RowPtr[0], int(a.RowPtr[1]-a.RowPtr[0])
	parts, s := Borrow[F](ceilDiv(n, rowPart) * width)
	defer s.Release()
	parallel.For(n, rowPart, func(lo, hi int) {
		part := withRows(a, []int32{first + int32(lo), first + int32(hi)})
		simd.SpMM(Dense[F]{Data: parts[lo/rowPart*width:]}, 1, part, x, 0, width, false)
	})
	sumParts(strided(y), alpha, parts, beta, 1, width)
}
