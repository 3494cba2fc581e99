package sparse

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
)

// Values is the values on a pattern's entries, as a kernel takes them.
type Values struct {
	data   cuda.Ptr
	stride int64
}

// ValuesOf returns the last axis of v, which may be absent, for a kernel.
func ValuesOf(v core.View) Values {
	if !v.Present() {
		return Values{}
	}
	return Values{v.Ptr(), int64(v.Step(-1))}
}

// Dense is a matrix of any strides, as a kernel takes it.
type Dense struct {
	data                 cuda.Ptr
	rowStride, colStride int64
	pitch, _             uint32
}

// DenseOf returns the last two axes of v, which may be absent, for a kernel.
func DenseOf(v core.View) Dense {
	if !v.Present() {
		return Dense{}
	}
	return Dense{data: v.Ptr(), rowStride: int64(v.Step(-2)), colStride: int64(v.Step(-1)), pitch: uint32(v.Step(-2) * v.Type.Size())}
}

// Scalar is a number in both precisions, so that a kernel need not convert it.
type Scalar struct {
	wide       float64
	rounded, _ float32
}

// ScalarOf returns v for a kernel.
func ScalarOf(v float64) Scalar { return Scalar{wide: v, rounded: float32(v)} }

// Flag returns b for a kernel.
func Flag(b bool) int32 {
	if b {
		return 1
	}
	return 0
}
