package simd

import "github.com/edgewise-go/edgewise/internal/num"

// SpMM computes y = alpha·a·x + beta·y, where a has at least one entry and
// width > 0. stream hints that y is too large to be worth caching.
func SpMM[F num.Native](y Dense[F], alpha F, a Sparse[F], x Dense[F], beta F, width int, stream bool) {
	switch {
	case width == 1:
		spmv(y, alpha, a, x, beta)
	case hasVectors:
		spmmVectors(y, alpha, a, x, beta, width, stream)
	default:
		spmmGo(y, alpha, a, x, beta, width)
	}
}

func spmmGo[F num.Native](y Dense[F], alpha F, a Sparse[F], x Dense[F], beta F, width int) {
	var tile [128]F
	for i := range len(a.RowPtr) - 1 {
		for first := 0; first < width; first += len(tile) {
			sums := tile[:min(len(tile), width-first)]
			clear(sums)
			for e := a.RowPtr[i]; e < a.RowPtr[i+1]; e++ {
				v := F(1)
				if a.Values != nil {
					v = a.Values[e]
				}
				for j, u := range x.From(int(a.ColIdx[e]), first).Data[:len(sums)] {
					sums[j] += v * u
				}
			}
			out := y.From(i, first).Data
			for j, sum := range sums {
				Blend(&out[j], alpha*sum, beta)
			}
		}
	}
}

// spmv is SpMM for one column. Vector gathers are no faster than plain loads,
// so it is Go everywhere, with two sums to halve the chain of additions.
func spmv[F num.Native](y Dense[F], alpha F, a Sparse[F], x Dense[F], beta F) {
	for i := range len(a.RowPtr) - 1 {
		lo, hi := a.RowPtr[i], a.RowPtr[i+1]
		var sum, other F
		if a.Values == nil {
			for _, col := range a.ColIdx[lo:hi] {
				sum, other = other+x.Data[int(col)*x.Stride], sum
			}
		} else {
			values := a.Values[lo:hi]
			for e, col := range a.ColIdx[lo:hi] {
				sum, other = other+values[e]*x.Data[int(col)*x.Stride], sum
			}
		}
		Blend(&y.Data[i*y.Stride], alpha*(sum+other), beta)
	}
}

// Dots computes out[e] = alpha·dot(a[rowIdx[e]], b[colIdx[e]]) + beta·out[e]
// over rows of width > 0. colIdx may be longer than out, and the rows of b that
// come next are then prefetched.
func Dots[F num.Native](out []F, alpha F, a Dense[F], rowIdx []int32, b Dense[F], colIdx []int32, beta F, width int) {
	if hasVectors {
		dotsVectors(out, alpha, a, rowIdx, b, colIdx, beta, width)
	} else {
		dotsGo(out, alpha, a, rowIdx, b, colIdx, beta, width)
	}
}

func dotsGo[F num.Native](out []F, alpha F, a Dense[F], rowIdx []int32, b Dense[F], colIdx []int32, beta F, width int) {
	for e := range out {
		u, v := a.From(int(rowIdx[e]), 0).Data[:width], b.From(int(colIdx[e]), 0).Data[:width]
		var sum, other F
		for j := range u {
			sum, other = other+u[j]*v[j], sum
		}
		Blend(&out[e], alpha*(sum+other), beta)
	}
}
