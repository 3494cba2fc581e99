package simd

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/num"
)

// Exp replaces each element of x, which is at most 88 or NaN, by its exponential,
// to within two roundings. A result near or below the least normal number may be 0.
// That suits the weights of a softmax, and takes half the time of [OpExp].
func Exp[F num.Native](x []F) {
	if hasVectors && SizeOf[F]() == 4 {
		expVectors(x)
		return
	}
	for i, v := range x {
		x[i] = F(math.Exp(float64(v)))
	}
}
