package simd

import "github.com/edgewise-go/edgewise/internal/num"

// Pairs gives each entry e the vector z = A[RowIdx[e]] + B[ColIdx[e]], of
// Width > 0, for a LeakyReLU with the given Slope. RowIdx is not empty. ColIdx
// may be longer, and the rows of B that come next are then prefetched.
type Pairs[F num.Native] struct {
	A, B           Dense[F]
	RowIdx, ColIdx []int32
	Width          int
	Slope          F
}

// LeakyDots computes out[e] = dot(w, LeakyReLU(z)).
func LeakyDots[F num.Native](out []F, p Pairs[F], w []F) {
	if hasVectors {
		leakyDotsVectors(out, p, w)
	} else {
		leakyDotsGo(out, p, w)
	}
}

func leakyDotsGo[F num.Native](out []F, p Pairs[F], w []F) {
	for e := range p.RowIdx {
		a, b := p.rows(e)
		var sum F
		for j, u := range a {
			z := u + b[j]
			sum += w[j] * (z * Leak(z, p.Slope))
		}
		out[e] = sum
	}
}

// LeakySums adds to y[RowIdx[e]] the gradient of g[e]·dot(w, LeakyReLU(z)) with
// respect to z, or if w is nil with respect to w.
func LeakySums[F num.Native](y Dense[F], g []F, p Pairs[F], w []F) {
	if hasVectors {
		leakySumsVectors(y, g, p, w)
	} else {
		leakySumsGo(y, g, p, w)
	}
}

func leakySumsGo[F num.Native](y Dense[F], g []F, p Pairs[F], w []F) {
	for e, row := range p.RowIdx {
		a, b := p.rows(e)
		sums := y.From(int(row), 0).Data
		for j, u := range a {
			z := u + b[j]
			factor := z
			if w != nil {
				factor = w[j]
			}
			sums[j] += g[e] * (factor * Leak(z, p.Slope))
		}
	}
}

func (p *Pairs[F]) rows(e int) (a, b []F) {
	return p.A.From(int(p.RowIdx[e]), 0).Data[:p.Width], p.B.From(int(p.ColIdx[e]), 0).Data[:p.Width]
}

// Leak returns the derivative of LeakyReLU at z. It takes an index, because a
// branch on a sign would be mispredicted.
func Leak[F num.Native](z, slope F) F {
	positive := 0
	if z > 0 {
		positive = 1
	}
	return [2]F{slope, 1}[positive]
}
