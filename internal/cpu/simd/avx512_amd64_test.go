//go:build !purego

package simd

import (
	"math/rand/v2"
	"testing"

	"github.com/edgewise-go/edgewise/internal/num"
)

func TestAVX512GivesTheBitsOfAVX2(t *testing.T) {
	if !hasAVX512 {
		t.Skip("this processor has no AVX-512")
	}
	defer func() { hasAVX512 = true }()
	eachTrial(t, spmmBytes512+2*lineBytes, checkSameBits[float32])
	eachTrial(t, spmmBytes512+2*lineBytes, checkSameBits[float64])
}

func checkSameBits[F num.Native](t trial[F]) {
	inexact := func() F { return F(rand.NormFloat64()) }
	x, values := t.matrix(3, t.width, 0, inexact), t.matrix(1, 25, 0, inexact).Data
	a := Sparse[F]{[]int32{2, 2, 3, 20, 20, 25, 25}, t.indices(100, 3), values}
	got, want := t.output(len(a.RowPtr)-1, t.width)
	hasAVX512 = false
	SpMM(want, 0.3, a, x, t.beta, t.width, false)
	hasAVX512 = true
	SpMM(got, 0.3, a, x, t.beta, t.width, true)
	t.compare(got.Data, want.Data)
}
