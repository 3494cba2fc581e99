package simd

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/internal/num"
)

// A trial compares a loop with its twin. The values are small integers, whose
// sums are exact in any order, and what must not be read is NaN.
type trial[F num.Native] struct {
	*testing.T
	width, gap int // gap is the number of elements between rows
	beta       F
	atStart    bool
}

// rowBytes covers every number of vectors and every tail, past the first cut
// of a wide row.
const rowBytes = 520

func eachTrial[F num.Native](t *testing.T, mostBytes int, run func(trial[F])) {
	if !hasVectors {
		t.Skip("only the Go twins run here")
	}
	for width := 1; width*SizeOf[F]() <= mostBytes; width++ {
		t.Run(fmt.Sprintf("%T/%d", F(0), width), func(t *testing.T) {
			for i := range 12 {
				if testing.Short() && (i+width)%7 != 0 {
					continue // Each kind of trial still meets each tail.
				}
				run(trial[F]{t, width, i & 1 * 3, []F{0, F(math.Copysign(0, -1)), 0.5}[i/4], i&2 != 0})
			}
		})
	}
}

func (t trial[F]) matrix(m, n int, filler F, value func() F) Dense[F] {
	stride := n + t.gap
	data := slices.Repeat([]F{filler}, (m-1)*stride+n)
	for i := range m {
		for j := range n {
			data[i*stride+j] = value()
		}
	}
	return Dense[F]{fenced(t.T, data, t.atStart), stride}
}

func (t trial[F]) input(m, n int) Dense[F] {
	return t.matrix(m, n, F(math.NaN()), func() F { return F(rand.IntN(9) - 4) })
}

// output returns two equal destinations.
func (t trial[F]) output(m, n int) (got, want Dense[F]) {
	got = t.matrix(m, n, 99, func() F {
		if t.beta == 0 {
			return F(math.NaN())
		}
		return F(rand.IntN(9) - 4)
	})
	return got, Dense[F]{slices.Clone(got.Data), got.Stride}
}

func (t trial[F]) indices(n, limit int) []int32 {
	idx := make([]int32, n)
	for i := range idx {
		idx[i] = rand.Int32N(int32(limit))
	}
	return fenced(t.T, idx, t.atStart)
}

func (t trial[F]) compare(got, want []F) {
	t.Helper()
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("gap %d, beta %v: element %d of %d is %v, want %v", t.gap, t.beta, i, len(want), got[i], want[i])
		}
	}
}

func TestSpMM(t *testing.T) {
	eachTrial(t, rowBytes, checkSpMM[float32])
	eachTrial(t, rowBytes, checkSpMM[float64])
}

func checkSpMM[F num.Native](t trial[F]) {
	rowPtr := fenced(t.T, []int32{2, 2, 3, 20, 20, 25, 25}, t.atStart)
	x := t.input(3, t.width)
	for _, entries := range []int{25, 27, 100} { // with none, a few and many to prefetch
		for _, values := range [][]F{nil, t.input(1, 25).Data} {
			a := Sparse[F]{rowPtr, t.indices(entries, 3), values}
			got, want := t.output(len(rowPtr)-1, t.width)
			SpMM(got, -2, a, x, t.beta, t.width, entries != 27)
			spmmGo(want, -2, a, x, t.beta, t.width)
			t.compare(got.Data, want.Data)
		}
	}
}

func TestDots(t *testing.T) {
	eachTrial(t, rowBytes, checkDots[float32])
	eachTrial(t, rowBytes, checkDots[float64])
}

func checkDots[F num.Native](t trial[F]) {
	a, b := t.input(2, t.width), t.input(3, t.width)
	for _, n := range []int{1, 4, 6, 11, 24} {
		rowIdx, colIdx := t.indices(n, 2), t.indices(n+t.gap, 3)
		got, want := t.output(1, n)
		Dots(got.Data, -2, a, rowIdx, b, colIdx, t.beta, t.width)
		dotsGo(want.Data, -2, a, rowIdx, b, colIdx, t.beta, t.width)
		t.compare(got.Data, want.Data)
	}
}

func TestPackAndGemm(t *testing.T) {
	eachTrial(t, rowBytes, checkGemm[float32])
	eachTrial(t, rowBytes, checkGemm[float64])
}

func checkGemm[F num.Native](t trial[F]) {
	strided := func(d Dense[F]) Strided[F] { return Strided[F]{d.Data, d.Stride, 1} }
	n, k, cols := t.width, 1+rand.IntN(9), PanelCols[F]()
	var packed, wantPacked Dense[F]
	for _, b := range []Strided[F]{strided(t.input(k, n)), strided(t.input(n, k)).T()} {
		packed, wantPacked = t.output(1, (n+cols-1)/cols*cols*k)
		Pack(packed.Data, b, k, n)
		packGo(wantPacked.Data, b, k, n)
		t.compare(packed.Data, wantPacked.Data)
	}

	for m := 1; m <= TileRows+2; m++ {
		for _, a := range []Strided[F]{strided(t.input(m, k)), strided(t.input(k, m)).T()} {
			got, want := t.output(m, n)
			Gemm(got, -2, a, packed.Data, t.beta, m, n, k)
			gemmGo(want, -2, a, packed.Data, t.beta, m, n, k)
			t.compare(got.Data, want.Data)
		}
	}
}

func TestLeaky(t *testing.T) {
	eachTrial(t, rowBytes, checkLeaky[float32])
	eachTrial(t, rowBytes, checkLeaky[float64])
}

func checkLeaky[F num.Native](t trial[F]) {
	const n = 7
	p := Pairs[F]{t.input(2, t.width), t.input(3, t.width), t.indices(n, 2), t.indices(n+t.gap, 3), t.width, -0.5}
	w, g := t.input(1, t.width).Data, t.input(1, n).Data
	got, want := t.output(1, n)
	LeakyDots(got.Data, p, w)
	leakyDotsGo(want.Data, p, w)
	t.compare(got.Data, want.Data)

	t.beta = 1 // The sums are always added to.
	for _, w := range [][]F{w, nil} {
		got, want = t.output(2, t.width)
		LeakySums(got, g, p, w)
		leakySumsGo(want, g, p, w)
		t.compare(got.Data, want.Data)
	}
}
