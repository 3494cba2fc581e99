package layout

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/internal/testing/property"
)

// places lists where the elements of l are, in row-major order.
func places(l Layout) (list []int) {
	if l.Rank == 0 {
		return []int{l.Offset}
	}
	for i := range l.Shape[0] {
		inner := l.Drop(0)
		inner.Offset += i * l.Stride[0]
		list = append(list, places(inner)...)
	}
	return list
}

// drawLayout often continues an axis's inner neighbour, as real views do.
func drawLayout(t *rapid.T) Layout {
	l := RowMajor(rapid.SliceOfN(rapid.SampledFrom([]int{2, 3, 1, 4, 6, 2, 3, 0}), 0, 4).Draw(t, "shape")...)
	l.Offset = rapid.IntRange(0, 20).Draw(t, "offset")
	for axis := l.Rank - 1; axis >= 0; axis-- {
		if l.Stride[axis] = rapid.IntRange(0, 25).Draw(t, "stride"); axis < l.Rank-1 && rapid.Bool().Draw(t, "even") {
			l.Stride[axis] = l.Stride[axis+1] * l.Shape[axis+1]
		}
	}
	return l
}

// checkMany draws many layouts in each of rapid's cases, as they are cheap.
func checkMany(t *testing.T, check func(t *rapid.T, l Layout)) {
	property.Check(t, func(t *rapid.T) {
		for range 30 {
			check(t, drawLayout(t))
		}
	})
}

func TestOverlapsMatchesBruteForce(t *testing.T) {
	checkMany(t, func(t *rapid.T, l Layout) {
		other := drawLayout(t)
		mine, others := places(l), places(other)
		want := slices.ContainsFunc(mine, func(at int) bool { return slices.Contains(others, at) })
		if len(mine) > 0 && len(others) > 0 && Overlap(l, other, 4, 4, 4*(other.Offset+other.Span()-l.Offset)) != want {
			t.Fatalf("Overlap of %v and %v is not %v", mine, others, want)
		}
		if want := len(slices.Compact(slices.Sorted(slices.Values(mine)))) < len(mine); l.OverlapsItself() != want {
			t.Fatalf("OverlapsItself of %v is not %v", mine, want)
		}
	})
}

func TestSummariesMatchBruteForce(t *testing.T) {
	checkMany(t, func(t *rapid.T, l Layout) {
		all, span := places(l), 0
		if len(all) > 0 {
			span = slices.Max(all) - l.Offset + 1
		}
		packed := RowMajor(l.Dims()...)
		packed.Offset = l.Offset
		if l.Len() != len(all) || l.Span() != span || l.Contiguous() != slices.Equal(all, places(packed)) {
			t.Fatalf("%v has Len %d, Span %d, Contiguous %v", all, l.Len(), l.Span(), l.Contiguous())
		}
		if got := places(Coalesce(l)); !slices.Equal(got, all) {
			t.Fatalf("Coalesce made %v of %v", got, all)
		}
	})
}

func TestDistinctKeepsEveryPlace(t *testing.T) {
	checkMany(t, func(t *rapid.T, l Layout) {
		inner := rapid.IntRange(0, l.Rank).Draw(t, "inner")
		distinct := l.Distinct(inner)
		set := func(l Layout) []int { return slices.Compact(slices.Sorted(slices.Values(places(l)))) }
		for axis, n := range distinct.Dims() {
			if axis < l.Rank-inner && l.Stride[axis] == 0 && n > 1 || axis >= l.Rank-inner && n != l.Shape[axis] {
				t.Fatalf("Distinct(%d) made %v of %v, whose strides are %v", inner, distinct, l, l.Stride)
			}
		}
		if !slices.Equal(set(distinct), set(l)) {
			t.Fatalf("Distinct(%d) made %v of %v", inner, places(distinct), places(l))
		}
	})
}

func TestItemStepsMatchBruteForce(t *testing.T) {
	checkMany(t, func(t *rapid.T, l Layout) {
		if l.Len() == 0 {
			return
		}
		inner := rapid.IntRange(0, l.Rank).Draw(t, "inner")
		items := places(l.Leading(inner))
		farthest := slices.Max(items) - l.Offset
		want := max(farthest, 1)
		for slices.ContainsFunc(items, func(place int) bool { return (place-l.Offset)%want != 0 }) {
			want--
		}
		if step, count := l.ItemSteps(inner); step != want || count != farthest/want+1 {
			t.Fatalf("%v takes %d steps of %d", items, count, step)
		}
	})
}

func TestReshapeSucceedsWhereverStridesCan(t *testing.T) {
	checkMany(t, func(t *rapid.T, l Layout) {
		all := places(l)
		if len(all) == 0 {
			return
		}
		var shape []int
		for rest := len(all); rest > 1; rest /= shape[len(shape)-1] {
			n := rapid.IntRange(1, 6).Draw(t, "length")
			if rest%n != 0 || len(shape) == MaxRank-1 {
				n = rest
			}
			shape = append(shape, n)
		}
		// The only strides that can work are those of the first step along each axis.
		only := RowMajor(shape...)
		only.Offset = l.Offset
		for axis, n := range shape {
			if n > 1 {
				only.Stride[axis] = all[only.Stride[axis]] - all[0]
			}
		}
		got, ok := l.Reshape(shape...)
		if ok != slices.Equal(places(only), all) || ok && (!slices.Equal(places(got), all) || !slices.Equal(got.Dims(), shape)) {
			t.Fatalf("%v as %v gives %v, %v", all, shape, places(got), ok)
		}
	})
}
