// Package cpu is the engine of the CPU back end: threaded products on Go
// slices.
//
// It trusts its arguments. Sums are cut at places that depend on the operands
// alone, and their parts are added in order, so the number of threads never
// changes a result. With beta == 0 a destination is not read, and with
// alpha == 0 the operands are not.
package cpu

import (
	"sync"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

type (
	// Dense is a row-major matrix: element (i,j) is Data[i*Stride+j]. The
	// Stride of an input may be anything from 0 up.
	Dense[F num.Native] = simd.Dense[F]

	// Strided is a matrix whose element (i,j) is Data[i*RowStride+j*ColStride].
	Strided[F num.Native] = simd.Strided[F]

	// Sparse is a CSR matrix: RowPtr, ColIdx and Values. With nil Values every
	// entry is 1.
	Sparse[F num.Native] = simd.Sparse[F]
)

// pieceWork is the number of elements that is worth handing to another thread.
const pieceWork = 1 << 17

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(a, b int) int { return ceilDiv(a, b) * b }

func strided[F num.Native](d Dense[F]) Strided[F] {
	return Strided[F]{Data: d.Data, RowStride: d.Stride, ColStride: 1}
}

// sumParts computes c = alpha·sum + beta·c, where the sum is of the m×n
// matrices that fill parts, in order. With no parts it is c = beta·c.
func sumParts[F num.Native](c Strided[F], alpha F, parts []F, beta F, m, n int) {
	size := m * n
	if size == 0 {
		return
	}
	parallel.For(m, pieceWork/(n+len(parts)/m), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			row := c.From(i, 0).Data
			if len(parts) == 0 {
				for j := range n {
					simd.Blend(&row[j*c.ColStride], 0, beta)
				}
				continue
			}
			sums := parts[i*n:][:n]
			for at := size + i*n; at < len(parts); at += size {
				simd.Add(sums, sums, parts[at:])
			}
			for j, sum := range sums {
				simd.Blend(&row[j*c.ColStride], alpha*sum, beta)
			}
		}
	})
}

// Scratch is working memory that is reused from call to call.
type Scratch struct{ words []uint64 }

var scratchPool = sync.Pool{New: func() any { return new(Scratch) }}

// Borrow returns n elements that may hold anything, and last until the scratch is released.
func Borrow[T num.Native | uint32](n int) ([]T, *Scratch) {
	s := scratchPool.Get().(*Scratch)
	if words := ceilDiv(n*int(unsafe.Sizeof(T(0))), 8); len(s.words) < words {
		s.words = make([]uint64, words)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(s.words))), n), s
}

// Release gives s to the next call.
func (s *Scratch) Release() { scratchPool.Put(s) }
