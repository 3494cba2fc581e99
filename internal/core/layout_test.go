package core

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/internal/property"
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
	shared := new(block)
	checkMany(t, func(t *rapid.T, l Layout) {
		a, b := View{Layout: l, block: shared}, View{Layout: drawLayout(t), block: shared}
		mine, others := places(l), places(b.Layout)
		if want := slices.ContainsFunc(mine, func(at int) bool { return slices.Contains(others, at) }); a.Overlaps(b) != want {
			t.Fatalf("Overlaps of %v and %v is not %v", mine, others, want)
		}
		if b.block = new(block); a.Overlaps(b) {
			t.Fatal("views of two blocks overlap")
		}
		if want := len(slices.Compact(slices.Sorted(slices.Values(mine)))) < len(mine); l.overlapsItself() != want {
			t.Fatalf("overlapsItself of %v is not %v", mine, want)
		}
	})
}

func TestOverlapsOfHugeViewsIsExact(t *testing.T) {
	whole := View{Layout: RowMajor(1<<31, 8, 64), block: new(block)}
	left, right := whole.With(whole.Narrow(2, 0, 32)), whole.With(whole.Narrow(2, 32, 64).Swap(0, 1))
	if left.Overlaps(right) || left.overlapsItself() || right.overlapsItself() {
		t.Error("two ranges of columns overlap")
	}
	if !left.Overlaps(whole.With(whole.Narrow(0, 1<<31-1, 1<<31))) {
		t.Error("the last row does not overlap the first columns")
	}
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

func TestBlockSizesWasteAtMostAnEighth(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		bytes := rapid.IntRange(0, 1<<40).Draw(t, "bytes")
		if size := blockSize(bytes); size < bytes || size%512 != 0 || size-bytes > max(512, bytes/8) {
			t.Fatalf("%d bytes take %d", bytes, size)
		}
	})
}
