package simd

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/num"
)

// Adam is the numbers of a step of that optimiser.
type Adam[F num.Native] struct {
	Betas, Rests [2]F // A rest is 1 − β.
	Keep         F    // what stays of a weight
	Stride, Root F    // the rate and the second moment's scale, corrected for bias
	Epsilon      F
}

// Step updates at least one weight, and the moments of their gradients.
func (a *Adam[F]) Step(w, grad, first, second []F) {
	numbers := []F{a.Betas[0], a.Betas[1], a.Rests[0], a.Rests[1], a.Keep, a.Stride, a.Root, a.Epsilon}
	if runRows(loopAdam, len(w), len(w), w, grad, first, second, numbers) {
		return
	}
	for i, g := range grad {
		m := a.Betas[0]*first[i] + a.Rests[0]*g
		v := a.Betas[1]*second[i] + a.Rests[1]*g*g
		first[i], second[i] = m, v
		w[i] = a.Keep*w[i] - a.Stride*m/(F(math.Sqrt(float64(v)))/a.Root+a.Epsilon)
	}
}
