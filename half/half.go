// Package half provides the two 16-bit floating-point types.
//
// They are for storage. Operations widen them to float32, accumulate there and
// round once. They are structs, so that arithmetic on their bits does not
// compile, and their zero values are +0.
package half

import (
	"math"
	"strconv"

	"github.com/x448/float16"
)

// Float16 is an IEEE 754 binary16 number: 5 bits of exponent and 10 of
// fraction. Its largest finite value is 65504.
type Float16 struct{ bits uint16 }

// NewFloat16 rounds v to the nearest Float16, ties to even.
func NewFloat16(v float64) Float16 {
	return Float16{float16.Fromfloat32(roundToOdd(v)).Bits()}
}

// Float16FromBits returns the Float16 with the given encoding.
func Float16FromBits(bits uint16) Float16 { return Float16{bits} }

// Bits returns the encoding of f.
func (f Float16) Bits() uint16 { return f.bits }

// Float32 returns the exact value of f.
func (f Float16) Float32() float32 { return float16.Frombits(f.bits).Float32() }

// String formats f as a decimal number.
func (f Float16) String() string { return format(f.Float32()) }

// BFloat16 is the upper half of a float32: 8 bits of exponent and 7 of
// fraction.
type BFloat16 struct{ bits uint16 }

// NewBFloat16 rounds v to the nearest BFloat16, ties to even.
func NewBFloat16(v float64) BFloat16 {
	const quiet = 0x40
	bits := math.Float32bits(roundToOdd(v))
	if math.IsNaN(v) {
		return BFloat16{uint16(bits>>16) | quiet}
	}
	return BFloat16{uint16((bits + 0x7fff + bits>>16&1) >> 16)}
}

// BFloat16FromBits returns the BFloat16 with the given encoding.
func BFloat16FromBits(bits uint16) BFloat16 { return BFloat16{bits} }

// Bits returns the encoding of f.
func (f BFloat16) Bits() uint16 { return f.bits }

// Float32 returns the exact value of f.
func (f BFloat16) Float32() float32 { return math.Float32frombits(uint32(f.bits) << 16) }

// String formats f as a decimal number.
func (f BFloat16) String() string { return format(f.Float32()) }

// roundToOdd narrows v to whichever neighbour has an odd last bit. Unlike the
// nearest neighbour, that one never turns a near tie of the next rounding into
// a tie.
func roundToOdd(v float64) float32 {
	near := float32(v)
	if float64(near) == v || math.IsNaN(v) {
		return near
	}
	bits := math.Float32bits(near)
	if math.Abs(float64(near)) > math.Abs(v) {
		bits--
	}
	return math.Float32frombits(bits | 1)
}

func format(v float32) string { return strconv.FormatFloat(float64(v), 'g', -1, 32) }
