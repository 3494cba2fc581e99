package cublas

import (
	"math"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Matrix is a batch of column-major matrices, or of their transposes.
type Matrix struct {
	Ptr        cuda.Ptr
	Transposed bool
	Leading    int // the elements from one stored column to the next
	Stride     int // and from one item to the next
}

func (m Matrix) operation() uintptr {
	if m.Transposed {
		return 1
	}
	return 0
}

// Product is C = Alpha·A·B + Beta·C for each item, where A is M×K and B is K×N.
// C is not transposed, and all but the strides fit an int32.
type Product struct {
	Type           num.Type
	M, N, K, Items int
	C, A, B        Matrix
	Alpha, Beta    float64
	TF32           bool // allowed, for float32
}

// Gemm queues p on s, which may be capturing.
func (h *Handle) Gemm(s cuda.Stream, p Product) error {
	const defaultAlgorithm = math.MaxUint32 // −1
	data := [...]uintptr{num.Float32: 0, num.Float64: 1, num.Float16: 2, num.BFloat16: 14}[p.Type]
	alpha, beta := p.scalar(p.Alpha), p.scalar(p.Beta)
	a, b, c := p.A, p.B, p.C
	return h.on(s, func() error {
		if p.Items == 1 {
			return gemm.call(h.handle, a.operation(), b.operation(), uintptr(p.M), uintptr(p.N), uintptr(p.K),
				uintptr(alpha), uintptr(a.Ptr), data, uintptr(a.Leading), uintptr(b.Ptr), data, uintptr(b.Leading),
				uintptr(beta), uintptr(c.Ptr), data, uintptr(c.Leading), p.computeType(), defaultAlgorithm)
		}
		return gemmBatched.call(h.handle, a.operation(), b.operation(), uintptr(p.M), uintptr(p.N), uintptr(p.K),
			uintptr(alpha), uintptr(a.Ptr), data, uintptr(a.Leading), uintptr(a.Stride),
			uintptr(b.Ptr), data, uintptr(b.Leading), uintptr(b.Stride),
			uintptr(beta), uintptr(c.Ptr), data, uintptr(c.Leading), uintptr(c.Stride),
			uintptr(p.Items), p.computeType(), defaultAlgorithm)
	})
}

// scalar points to v in the type that sums are kept in, as cuBLAS reads it.
func (p Product) scalar(v float64) unsafe.Pointer {
	if p.Type == num.Float64 {
		return unsafe.Pointer(&v)
	}
	return unsafe.Pointer(new(float32(v)))
}

func (p Product) computeType() uintptr {
	const single, double, tf32 = 68, 70, 77
	switch {
	case p.Type == num.Float64:
		return double
	case p.Type == num.Float32 && p.TF32:
		return tf32
	default:
		return single
	}
}
