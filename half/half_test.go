package half_test

import (
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/half"
)

// format describes a 16-bit type, and reaches it through its encodings.
type format struct {
	name         string
	fractionBits int
	round        func(float64) uint16
	widen        func(uint16) float32
}

var formats = []format{
	{
		"Float16", 10,
		func(v float64) uint16 { return half.NewFloat16(v).Bits() },
		func(bits uint16) float32 { return half.Float16FromBits(bits).Float32() },
	},
	{
		"BFloat16", 7,
		func(v float64) uint16 { return half.NewBFloat16(v).Bits() },
		func(bits uint16) float32 { return half.BFloat16FromBits(bits).Float32() },
	},
}

const sign = 0x8000

func (f format) infinity() uint16 { return (sign - 1) >> f.fractionBits << f.fractionBits }

// value decodes a positive number by the definition. For infinity it gives the
// power of two that follows the largest finite number.
func (f format) value(bits uint16) float64 {
	exponent, fraction := int(bits>>f.fractionBits), int(bits)%(1<<f.fractionBits)
	if exponent > 0 {
		fraction += 1 << f.fractionBits
	}
	bias := 1<<(14-f.fractionBits) - 1
	return math.Ldexp(float64(fraction), max(exponent, 1)-bias-f.fractionBits)
}

func (f format) expectRounding(t *testing.T, v float64, want uint16) {
	if got, negated := f.round(v), f.round(-v); got != want || negated != want|sign {
		t.Fatalf("%s: ±%x round to %#04x and %#04x, want %#04x", f.name, v, got, negated, want)
	}
}

func TestEveryNumberSurvivesARoundTrip(t *testing.T) {
	for _, f := range formats {
		for bits := range f.infinity() + 1 {
			want := f.value(bits)
			if bits == f.infinity() {
				want = math.Inf(1)
			}
			if got := f.widen(bits); float64(got) != want || math.Float32bits(f.widen(bits|sign)) != math.Float32bits(-got) {
				t.Fatalf("%s: %#04x is %v, and %v with its sign, want %v", f.name, bits, got, f.widen(bits|sign), want)
			}
			f.expectRounding(t, want, bits)
		}
	}
}

// One float64 step from a tie is lost in float32, so rounding twice fails here.
func TestEveryTieGoesToEvenAndNoNearTieDoes(t *testing.T) {
	for _, f := range formats {
		for below := range f.infinity() {
			tie := (f.value(below) + f.value(below+1)) / 2
			f.expectRounding(t, tie, below+below%2)
			f.expectRounding(t, math.Nextafter(tie, 0), below)
			f.expectRounding(t, math.Nextafter(tie, math.Inf(1)), below+1)
		}
	}
}

func TestNumbersBeyondFloat32(t *testing.T) {
	for _, f := range formats {
		f.expectRounding(t, math.MaxFloat64, f.infinity())
		f.expectRounding(t, math.SmallestNonzeroFloat64, 0)
	}
}

func TestNaNStaysNaN(t *testing.T) {
	for _, f := range formats {
		nans := []float64{math.Float64frombits(0x7ff0_0000_0000_0001), math.Float64frombits(math.MaxUint64)}
		for bits := f.infinity() + 1; bits < sign; bits++ {
			nans = append(nans, float64(f.widen(bits)))
		}
		for _, nan := range nans {
			if !math.IsNaN(nan) || f.round(nan)&^sign <= f.infinity() {
				t.Fatalf("%s: %#x rounds to %#04x", f.name, math.Float64bits(nan), f.round(nan))
			}
		}
	}
}
