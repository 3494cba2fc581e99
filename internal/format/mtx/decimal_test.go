package mtx

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

// agrees reports whether text was taken, and fails if strconv reads it otherwise.
func agrees(t *testing.T, text string) (taken bool) {
	for _, bits := range []int{32, 64} {
		got, length := cutDecimal([]byte(text), bits == 32)
		if length == 0 || bits == 32 && math.Abs(got) > math.MaxFloat32 {
			continue
		}
		if want, err := strconv.ParseFloat(text[:length], bits); err != nil || math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%q in %d bits is %v, want %v, %v", text, bits, got, want, err)
		}
		taken = true
	}
	return taken
}

func TestDecimalsRoundAsStrconvDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		digits := strconv.FormatUint(random.Uint64()>>random.IntN(64)%1e19, 10)
		point := random.IntN(len(digits) + 1)
		// An odd number of 54 bits, or of 25, lies halfway between two floats.
		tie := random.Uint64()>>10 | 1<<53 | 1
		for _, text := range []string{
			fmt.Sprintf("-%s.%se%+03d\n1 2 3 4 5", digits[:point], digits[point:], len(digits)-point+random.IntN(55)-27),
			fmt.Sprint(tie), fmt.Sprint(tie*125, "e-3 "), fmt.Sprint(tie*125+1, "e-3 "), fmt.Sprint((tie>>29|1)*5*1e9+random.Uint64N(3)-1, "E-10\r"),
		} {
			if !agrees(t, text) {
				t.Fatalf("%q was left to strconv", text)
			}
		}
	}
}

func FuzzDecimal(f *testing.F) {
	for _, text := range []string{"-0", ".", "1e", "1e+\n", "1.5D3 ", "12345678.87654321e-5\n", "7.038531e-26", "1\xb1234567890", "1e0001 "} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { agrees(t, text) })
}
