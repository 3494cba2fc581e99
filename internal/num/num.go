// Package num names the element types and converts between them.
package num

import (
	"math"

	"github.com/edgewise-go/edgewise/half"
)

// Native is a type that arithmetic is done in.
type Native interface{ float32 | float64 }

// Float is a type that real values are stored in.
type Float interface {
	Native | half.Float16 | half.BFloat16
}

// Elem is a type that a tensor can hold.
type Elem interface{ Float | int32 }

// Type is an element type as a value. Kernels use the same numbers.
type Type int32

// The element types.
//
//cuda:shared ElementType
const (
	Float32 Type = iota
	Float64
	Float16
	BFloat16
	Int32
)

// TypeOf returns the Type of T.
func TypeOf[T Elem]() Type {
	switch any((*T)(nil)).(type) {
	case *float32:
		return Float32
	case *float64:
		return Float64
	case *half.Float16:
		return Float16
	case *half.BFloat16:
		return BFloat16
	case *int32:
		return Int32
	}
	panic("num: an element type has no Type")
}

// Size returns the bytes of one element.
func (t Type) Size() int { return [...]int{4, 8, 2, 2, 4}[t] }

// String returns the short name of t, which also ends the names of its kernels.
func (t Type) String() string { return [...]string{"f32", "f64", "f16", "bf16", "i32"}[t] }

// Compute returns the type that arithmetic on t is done in. For int32 that is
// float64, which holds it exactly.
func (t Type) Compute() Type {
	if t == Float64 || t == Int32 {
		return Float64
	}
	return Float32
}

// Widen returns the exact value of v.
func Widen[T Elem](v T) float64 {
	var out [1]float64
	Load(out[:], []T{v}, 1)
	return out[0]
}

// Round returns the T nearest to v. To int32 it truncates and saturates, and
// NaN gives 0.
func Round[T Elem](v float64) T {
	var out [1]T
	Store(out[:], 1, []float64{v})
	return out[0]
}

// Load sets dst[i] = src[i*stride] for all of dst.
func Load[F Native, T Elem](dst []F, src []T, stride int) {
	if stride == 0 && len(dst) >= lanes {
		Load(dst[:1], src, 1)
		repeatFirst(dst)
		return
	}
	if stride == 1 && len(dst) >= lanes {
		n := convertQuickly(dst, src, len(dst))
		dst, src = dst[n:], src[n:]
	}
	switch src := any(src).(type) {
	case []float32:
		for i := range dst {
			dst[i] = F(src[i*stride])
		}
	case []float64:
		for i := range dst {
			dst[i] = F(src[i*stride])
		}
	case []half.Float16:
		for i := range dst {
			dst[i] = F(src[i*stride].Float32())
		}
	case []half.BFloat16:
		for i := range dst {
			dst[i] = F(src[i*stride].Float32())
		}
	case []int32:
		for i := range dst {
			dst[i] = F(src[i*stride])
		}
	}
}

// Store sets dst[i*stride] = src[i] for all of src, rounding as [Round] does.
func Store[T Elem, F Native](dst []T, stride int, src []F) {
	if stride == 1 && len(src) >= lanes {
		n := convertQuickly(dst, src, len(src))
		dst, src = dst[n:], src[n:]
	}
	switch dst := any(dst).(type) {
	case []float32:
		for i, v := range src {
			dst[i*stride] = float32(v)
		}
	case []float64:
		for i, v := range src {
			dst[i*stride] = float64(v)
		}
	case []half.Float16:
		for i, v := range src {
			dst[i*stride] = half.NewFloat16(float64(v))
		}
	case []half.BFloat16:
		for i, v := range src {
			dst[i*stride] = half.NewBFloat16(float64(v))
		}
	case []int32:
		for i, v := range src {
			dst[i*stride] = saturate(float64(v))
		}
	}
}

// lanes is how many float32 a vector holds.
const lanes = 8

// convertQuickly converts as many of the first n elements as it has a fast way for, and returns how many.
func convertQuickly[To, From Elem](dst []To, src []From, n int) int {
	if same, ok := any(src).([]To); ok {
		return copy(dst[:n], same[:n])
	}
	return convertVectors(dst, src, n)
}

func repeatFirst[F Native](x []F) {
	first, done := x[0], min(len(x), 64) // A copy pays only for more.
	for i := range x[:done] {
		x[i] = first
	}
	for done < len(x) {
		done += copy(x[done:], x[:done])
	}
}

func saturate(v float64) int32 {
	if math.IsNaN(v) {
		return 0
	}
	return int32(min(max(v, math.MinInt32), math.MaxInt32))
}

// CeilDiv returns a/b, rounded up.
func CeilDiv(a, b int) int { return (a + b - 1) / b }

// Choose returns yes if the condition holds, and else no. It has no branch to mispredict.
func Choose[F Native](condition bool, yes, no F) F {
	choice := 0
	if condition {
		choice = 1
	}
	return [2]F{no, yes}[choice]
}

// Rounded returns the values in the type T, which for float32 is no copy.
func Rounded[T Float](values []float32) []T {
	if same, ok := any(values).([]T); ok || values == nil {
		return same
	}
	result := make([]T, len(values))
	Store(result, 1, values)
	return result
}
