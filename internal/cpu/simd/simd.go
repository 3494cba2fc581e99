// Package simd holds the inner loops of the CPU products and formulas.
//
// They run on amd64 with AVX2 and FMA, and on arm64 with NEON, and give the same bits
// on both. SpMM uses AVX-512 where it can, which does not change its bits either.
// Each has a plain Go twin, which says what it computes and runs elsewhere, or under
// the build tag purego. A loop and its twin may round differently.
//
// The loops check nothing, touch only the elements they are given, and never
// read a destination when beta == 0. Assembly cannot be preempted, so callers
// keep each call short.
package simd

import (
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/num"
)

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg simd
//go:generate go run -C gen . -out ../kernels_arm64.s -stubs ../kernels_arm64.go -pkg simd

// Dense is a row-major matrix: element (i,j) is Data[i*Stride+j]. The Stride of
// an input may be anything from 0 up.
type Dense[F num.Native] struct {
	Data   []F
	Stride int
}

// From returns the part of d that starts at element (i,j).
func (d Dense[F]) From(i, j int) Dense[F] {
	return Dense[F]{d.Data[i*d.Stride+j:], d.Stride}
}

// Strided is a matrix whose element (i,j) is Data[i*RowStride+j*ColStride].
type Strided[F num.Native] struct {
	Data                 []F
	RowStride, ColStride int
}

// From returns the part of s that starts at element (i,j).
func (s Strided[F]) From(i, j int) Strided[F] {
	return Strided[F]{s.Data[i*s.RowStride+j*s.ColStride:], s.RowStride, s.ColStride}
}

// T returns the transpose of s.
func (s Strided[F]) T() Strided[F] { return Strided[F]{s.Data, s.ColStride, s.RowStride} }

// Sparse is a CSR matrix. With nil Values every entry is 1. RowPtr need not
// start at 0, so a slice of it selects a range of rows.
type Sparse[F num.Native] struct {
	RowPtr, ColIdx []int32
	Values         []F
}

// Blend sets *dst = v + beta·*dst, without reading it when beta == 0.
func Blend[F num.Native](dst *F, v, beta F) {
	if beta != 0 {
		v += beta * *dst
	}
	*dst = v
}

// SizeOf returns the bytes of an F.
func SizeOf[F num.Native]() int { return int(unsafe.Sizeof(F(0))) }
