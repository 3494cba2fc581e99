package property

import (
	"math"
	"os"
	"slices"

	"pgregory.net/rapid"
)

// Small is the budget of a quick case.
const Small = 1 << 13

// Budget draws about how many elements the operands of a case may have. It is
// [Small] but in a soak, where the largest outgrow a GPU's L2 cache.
func Budget(r *rapid.T) int {
	if os.Getenv(soakVariable) == "" {
		return Small
	}
	// The dearer a case is, the rarer.
	return OneOf(r, slices.Concat(slices.Repeat([]int{Small}, 16), slices.Repeat([]int{1 << 18}, 12), []int{1 << 21, 1 << 21, 1 << 21, 1 << 24})...)
}

// Fraction draws evenly from (0, 1). The numbers of rapid itself favour the ends.
func Fraction(r *rapid.T) float64 {
	const bits = 16
	v := 0.5
	for _, bit := range rapid.SliceOfN(rapid.Bool(), bits, bits).Draw(r, "bits") {
		if v /= 2; bit {
			v += 0.5
		}
	}
	return v
}

// Below draws evenly from 0 to n−1.
func Below(r *rapid.T, n int) int { return int(Fraction(r) * float64(n)) }

// OneOf draws evenly from the choices.
func OneOf[E any](r *rapid.T, choices ...E) E { return choices[Below(r, len(choices))] }

// Sizes draws n sizes whose product is at most budget. One often takes most of it,
// many are multiples of eight, and a few are 0.
func Sizes(r *rapid.T, n, budget int) []int {
	shares, total := make([]float64, n), 0.0
	for i := range shares {
		shares[i] = Fraction(r)
		total += shares[i]
	}
	used := math.Pow(float64(budget), 1-math.Pow(Fraction(r), 4))
	sizes := make([]int, n)
	for i, share := range shares {
		sizes[i] = int(math.Pow(used, share/total))
		switch kind := Below(r, 16*n); {
		case kind == 0:
			sizes[i] = 0
		case kind%2 == 1 && sizes[i] >= 8:
			sizes[i] &^= 7
		}
	}
	return sizes
}
