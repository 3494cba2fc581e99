// Package divisor prepares the numbers that kernels divide by, so that a division is
// a multiplication by the reciprocal. The kernels' side is internal/kernel/divisor.cuh.
package divisor

import (
	"math"
	"math/bits"
)

// Uint32 divides any uint32 exactly, by the round-up method of Granlund and Montgomery.
type Uint32 struct{ Value, inverse, shift, _ uint32 }

// NewUint32 returns the divisor n, which is from 1 to 2³²−1.
func NewUint32(n int) Uint32 {
	d, shift := uint64(n), bits.Len(uint(n-1))
	return Uint32{Value: uint32(n), inverse: uint32((1<<shift-d)<<32/d + 1), shift: uint32(shift)}
}

// Int64 divides any int64 that is not negative. The product with its reciprocal is
// at most one too small, which the kernel corrects.
type Int64 struct {
	Value   int
	inverse uint64
}

// NewInt64 returns the divisor n, which is positive.
func NewInt64(n int) Int64 { return Int64{n, math.MaxUint64 / uint64(n)} }
