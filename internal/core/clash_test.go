package core

import (
	"math/rand/v2"
	"testing"
)

func TestDistinctAllAgreesWithPairs(t *testing.T) {
	random, blocks := rand.New(rand.NewPCG(1, 2)), []*block{{}, {}}
	draw := func(n int) (views []View) {
		for range n {
			l := RowMajor(random.IntN(4), 1+random.IntN(3))
			l.Offset, l.Stride[0], l.Stride[1] = random.IntN(60), 8*(1+random.IntN(2))+random.IntN(8)/7, 1+random.IntN(2)
			views = append(views, View{Layout: l, block: blocks[random.IntN(2)]})
		}
		return views
	}
	refused := map[bool]int{}
	for range 5000 {
		dsts, operands := draw(1+random.IntN(4)), draw(random.IntN(4))
		var all, pairs Call
		all.DistinctAll(dsts, operands)
		for i, dst := range dsts {
			pairs.Distinct(dst, dsts[:i]...)
			pairs.Distinct(dst, operands...)
		}
		if refused[pairs.err != nil]++; (all.err == nil) != (pairs.err == nil) {
			t.Fatalf("got %v, want %v, for %#v and %#v", all.err, pairs.err, dsts, operands)
		}
	}
	if refused[true] < 500 || refused[false] < 500 {
		t.Errorf("the cases are one-sided: %v", refused)
	}
}

func TestBlocksOfAMatrixAreNotComparedInPairs(t *testing.T) {
	const n = 100
	var claims []claim
	for i := range n * n {
		row, col := i/n*3, i%n*2
		claims = append(claims, claim{View: &View{Layout: RowMajor(3*n, 2*n).Narrow(0, row, row+3).Narrow(1, col, col+2)}, written: i%2 == 0})
	}
	suspects(claims, func(dst, other *View) bool {
		t.Errorf("the blocks at %d and %d are compared", dst.Offset, other.Offset)
		return false
	})
}
