package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/internal/num"
)

// These hold a loop, or where there is none its twin, against its formula. The values
// are small integers, so that no order or fusing changes a result.
func TestRowLoops(t *testing.T) {
	for width := 1; width <= 41; width++ {
		for _, atStart := range []bool{false, true} {
			checkRowLoops(trial[float32]{T: t, width: width, atStart: atStart})
			checkRowLoops(trial[float64]{T: t, width: width, atStart: atStart})
		}
	}
}

const testRows = 3

// expect runs a loop, and compares what it has made of out with what formula makes of a copy.
func (t trial[F]) expect(out []F, loop func(), formula func(want []F, at, i, j int)) {
	t.Helper()
	want := slices.Clone(out)
	for at := range testRows * t.width {
		formula(want, at, at/t.width, at%t.width)
	}
	loop()
	t.compare(out, want)
}

func checkRowLoops[F num.Native](t trial[F]) {
	size := testRows * t.width
	numbers := func(n int) []F { return t.input(1, n).Data }
	x, dy, out, weight, bias := numbers(size), numbers(size), numbers(size), numbers(t.width), numbers(t.width)

	t.expect(out, func() { AddToRows(out, x, bias) }, func(want []F, at, _, j int) { want[at] = x[at] + bias[j] })
	t.expect(bias, func() { SumRows(bias, x) }, func(want []F, at, _, j int) { want[j] += x[at] })
	t.expect(out, func() { Scale(out, x, 3) }, func(want []F, at, _, _ int) { want[at] = 3 * x[at] })
	t.expect(out, func() { Gate(out, x, 3, dy) }, func(want []F, at, _, _ int) { want[at] = num.Choose(dy[at] <= 0, 0, 3*x[at]) })
	divisors := fenced(t.T, []F{3, 1, 7}, t.atStart)
	t.expect(out, func() { DivideRows(out, divisors) }, func(want []F, at, i, _ int) { want[at] /= divisors[i] })

	const threshold = 1 << 31
	words := fenced(t.T, make([]uint32, size), t.atStart)
	for at := range words {
		words[at] = []uint32{0, threshold - 1, threshold, math.MaxUint32}[rand.IntN(4)]
	}
	t.expect(out, func() { Drop(out, x, 2, words, threshold) }, func(want []F, at, _, _ int) {
		want[at] = num.Choose(words[at] < threshold, 0, 2*x[at])
	})

	step := Adam[F]{Betas: [2]F{0.5, 0.25}, Rests: [2]F{2, 4}, Keep: 8, Stride: 3, Root: 5, Epsilon: 7}
	w, first, second := numbers(size), numbers(size), t.matrix(1, size, 0, func() F { return F(rand.IntN(9)) }).Data
	wantFirst, wantSecond := slices.Clone(first), slices.Clone(second)
	t.expect(w, func() { step.Step(w, dy, first, second) }, func(want []F, at, _, _ int) {
		m, v := first[at]/2+2*dy[at], second[at]/4+4*dy[at]*dy[at]
		want[at], wantFirst[at], wantSecond[at] = 8*w[at]-3*m/(F(math.Sqrt(float64(v)))/5+7), m, v
	})
	t.compare(first, wantFirst)
	t.compare(second, wantSecond)

	for _, byColumn := range []bool{false, true} {
		groups, group := testRows, func(i, _ int) int { return i }
		if byColumn {
			groups, group = t.width, func(_, j int) int { return j }
		}
		n := Norm[F]{X: x, Mean: numbers(groups), Scale: numbers(groups), Width: t.width, ByColumn: byColumn}
		centered := func(at, i, j int) F { return x[at] - n.Mean[group(i, j)] }
		unit := func(at, i, j int) F { return centered(at, i, j) * n.Scale[group(i, j)] }

		pair := numbers(2 * groups)
		t.expect(pair, func() { n.Moments(pair[:groups], pair[groups:]) }, func(want []F, at, i, j int) {
			want[group(i, j)] += centered(at, i, j)
			want[groups+group(i, j)] += centered(at, i, j) * centered(at, i, j)
		})
		t.expect(out, func() { n.Apply(out, weight, bias) }, func(want []F, at, i, j int) { want[at] = unit(at, i, j)*weight[j] + bias[j] })
		sums := numbers(2 * t.width)
		t.expect(sums, func() { n.ColumnSums(sums[:t.width], sums[t.width:], dy) }, func(want []F, at, i, j int) {
			want[j] += dy[at]
			want[t.width+j] += dy[at] * unit(at, i, j)
		})
		shift, slope := numbers(groups), numbers(groups)
		t.expect(out, func() { n.Gradient(out, dy, weight, shift, slope) }, func(want []F, at, i, j int) {
			g := group(i, j)
			want[at] = (dy[at]*weight[j] - shift[g] - unit(at, i, j)*slope[g]) * n.Scale[g]
		})
		if !byColumn {
			t.expect(pair, func() { n.RowSums(pair[:groups], pair[groups:], dy, weight) }, func(want []F, at, i, j int) {
				want[i] += dy[at] * weight[j]
				want[groups+i] += dy[at] * weight[j] * unit(at, i, j)
			})
		}
	}
}
