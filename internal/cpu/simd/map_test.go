package simd

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/internal/num"
)

var step = flag.Int("step", 4099, "test the functions at every so many float32 encodings; 1 takes minutes")

var opNames = [ops]string{
	"add", "sub", "mul", "div", "neg", "abs", "less", "lessEqual", "equal", "notEqual", "where",
	"floor", "sqrt", "exp", "expm1", "log", "log1p", "sin", "cos", "tanh", "erf", "erfc", "pow",
}

// edges returns the numbers at which some function changes its ways, with their neighbours and negations.
func edges() []float32 {
	var x []float32
	inf := float32(math.Inf(1))
	for _, v := range []float32{
		0, 0x1p-126, 0x1p-26, 0.5, math.Sqrt2 / 2, 1, math.Sqrt2, math.Pi / 2, math.Pi, 3.9192059, 4, 9.010913, 10.054195,
		17.32868, 87.33655, 88.72284, 103.97208, 252.89821, 505.79642, 0x1p23, 0x1p29, inf, float32(math.NaN()),
	} {
		below, above := math.Nextafter32(v, 0), math.Nextafter32(v, inf)
		x = append(x, v, -v, below, -below, above, -above)
	}
	return x
}

func same[F num.Native](a, b F) bool {
	return a == b && math.Signbit(float64(a)) == math.Signbit(float64(b)) || math.IsNaN(float64(a)) && math.IsNaN(float64(b))
}

func TestMap(t *testing.T) {
	eachTrial(t, 9*32, checkMap[float32])
	eachTrial(t, 9*32, checkMap[float64])
}

func checkMap[F num.Native](t trial[F]) {
	values := edges()
	operand := func() []F { return t.matrix(1, t.width, 0, func() F { return F(values[rand.IntN(len(values))]) }).Data }
	x, y, z, got, want := operand(), operand(), operand(), operand(), operand()
	for op := range ops {
		if op < OpExp {
			mapGo(op, want, x, y, z)
		} else { // The twin may round differently, so take each element by itself.
			for i := range want {
				Map(op, want[i:i+1], x[i:], y[i:], nil)
			}
		}
		inPlace := slices.Clone(x)
		Map(op, inPlace, inPlace, y, z)
		Map(op, got, x, y, z, x, got) // It prefetches forbidden pages.
		for i := range want {
			if !same(got[i], want[i]) || !same(inPlace[i], want[i]) {
				t.Fatalf("element %d: %s(%v, %v, %v) = %v, and in place %v, want %v", i, opNames[op], x[i], y[i], z[i], got[i], inPlace[i], want[i])
			}
		}
	}
}

func TestFunctionsAreAccurate(t *testing.T) {
	for op := OpExp; op < OpPow; op++ {
		t.Run(opNames[op], func(t *testing.T) {
			x, got, worst, step := edges(), make([]float32, 1024), 0.0, int64(*step)
			if testing.Short() {
				step *= 17
			}
			for next := int64(0); len(x) > 0; {
				Map(op, got[:len(x)], x, nil, nil)
				for i, v := range x {
					want := functions[op](float64(v))
					off := lastPlaces(got[i], want)
					if worst = max(worst, off); !(off <= 0.51) {
						t.Fatalf("%s(%v) = %v, want %v: off by %.3f of the last place", opNames[op], v, got[i], want, off)
					}
				}
				for x = x[:0]; len(x) < len(got) && next < 1<<32; next += step {
					x = append(x, math.Float32frombits(uint32(next)))
				}
			}
			t.Logf("off by at most %.4f of the last place", worst)
		})
	}
}

// lastPlaces returns the error of got, or 0 if it is the nearest float32. The wrong zero has an infinite one.
func lastPlaces(got float32, want float64) float64 {
	switch {
	case same(got, float32(want)):
		return 0
	case got == float32(want):
		return math.Inf(1)
	}
	return math.Abs(float64(got)-want) / math.Ldexp(1, max(math.Ilogb(want), -126)-23)
}

func TestPowIsAccurate(t *testing.T) {
	var x, y []float32
	special := append(edges(), 2, -2, 3, -3, 1<<24-1)
	for _, base := range special {
		for _, exponent := range special {
			x, y = append(x, base), append(y, exponent)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 1 << 16 { // The results cover the range of float32, and go past it.
		for _, base := range []float32{math.Float32frombits(random.Uint32()), 2 * random.Float32()} {
			exponent := (300*random.Float64() - 160) / math.Log2(math.Abs(float64(base)))
			x, y = append(x, base, -base), append(y, float32(exponent), float32(math.Round(exponent)))
		}
	}
	got := make([]float32, len(x))
	Map(OpPow, got, x, y, nil)
	for i := range got {
		if want := math.Pow(float64(x[i]), float64(y[i])); !(lastPlaces(got[i], want) <= 0.51) {
			t.Fatalf("pow(%v, %v) = %v, want %v", x[i], y[i], got[i], want)
		}
	}
}

func BenchmarkMap(b *testing.B) {
	const n = 512
	dst, x := make([]float32, n), make([]float32, n)
	for i := range x {
		x[i] = 3 * rand.Float32()
	}
	run := func(name string, f func()) {
		b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
			for b.Loop() {
				f()
			}
		})
	}
	for op := range ops {
		run(opNames[op], func() { Map(op, dst, x, x, x) })
	}
	run("Exp", func() { copy(dst, x); Exp(dst) })
}
