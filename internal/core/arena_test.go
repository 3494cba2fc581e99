package core

import (
	"math"
	"testing"
)

func TestLargeBlocksOfOneClassDiffer(t *testing.T) {
	small, large := blockSize(2830<<20), blockSize(2900<<20)
	if small != 2880<<20 || large != 2944<<20 || sizeClass(small) != sizeClass(large) {
		t.Fatalf("the sizes are %d and %d MiB", small>>20, large>>20)
	}
	var a arena
	a.add(&span{slab: &slab{size: small}, size: small})
	if a.take(large, math.MaxInt) != nil || a.take(small, math.MaxInt) == nil {
		t.Error("a free block serves a larger request, or not one of its own size")
	}
}
