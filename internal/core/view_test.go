package core

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/testing/property"
)

func TestOverlapsOfHugeViewsIsExact(t *testing.T) {
	whole := View{Layout: layout.RowMajor(1<<31, 8, 64), block: new(block)}
	left, right := whole.With(whole.Narrow(2, 0, 32)), whole.With(whole.Narrow(2, 32, 64).Swap(0, 1))
	if left.Overlaps(right) || left.OverlapsItself() || right.OverlapsItself() {
		t.Error("two ranges of columns overlap")
	}
	if left.Overlaps(View{Layout: left.Layout, block: new(block)}) {
		t.Error("views of two blocks overlap")
	}
	if !left.Overlaps(whole.With(whole.Narrow(0, 1<<31-1, 1<<31))) {
		t.Error("the last row does not overlap the first columns")
	}
}

func TestBlockSizesWasteAtMostAnEighth(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		bytes := rapid.IntRange(0, 1<<40).Draw(t, "bytes")
		if size := blockSize(bytes); size < bytes || size%512 != 0 || size-bytes > max(512, bytes/8) {
			t.Fatalf("%d bytes take %d", bytes, size)
		}
	})
}
