package core

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

func TestDistinctAllAgreesWithPairs(t *testing.T) {
	t.Run("cpu", func(t *testing.T) { agreeWithPairs(t, &block{}, &block{}) })
	t.Run("borrowed", func(t *testing.T) { agreeWithPairs(t, &block{ptr: 256}, &block{ptr: 272}) })
}

// shareAByte is Overlaps for matrices, by listing their bytes.
func shareAByte(a, b View) bool {
	var owners [2048]int
	for bit, v := range []View{a, b} {
		for i := range v.Len() * v.Type.Size() {
			element := v.With(v.Item(0, i/v.Type.Size()))
			owners[int(element.Ptr())+i%v.Type.Size()] |= 1 << bit
		}
	}
	return a.block.space() == b.block.space() && slices.Contains(owners[:], 3)
}

func agreeWithPairs(t *testing.T, blocks ...*block) {
	random, types := rand.New(rand.NewPCG(1, 2)), []num.Type{num.Float16, num.Float32, num.Float32, num.Float64}
	draw := func(n int) (views []View) {
		for range n {
			l := layout.RowMajor(random.IntN(4), 1+random.IntN(3))
			l.Offset, l.Stride[0], l.Stride[1] = random.IntN(60), 8*(1+random.IntN(2))+random.IntN(8)/7, 1+random.IntN(2)
			views = append(views, View{Layout: l, Type: types[random.IntN(4)], block: blocks[random.IntN(2)]})
		}
		return views
	}
	refused := map[bool]int{}
	for range 5000 {
		dsts, operands := draw(1+random.IntN(4)), draw(random.IntN(4))
		if a, b := dsts[0], dsts[len(dsts)-1]; a.Overlaps(b) != shareAByte(a, b) {
			t.Fatalf("Overlaps is %t for %#v and %#v", a.Overlaps(b), a, b)
		}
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
	matrix := &block{}
	for i := range n * n {
		row, col := i/n*3, i%n*2
		claims = append(claims, claim{View: &View{Layout: layout.RowMajor(3*n, 2*n).Narrow(0, row, row+3).Narrow(1, col, col+2), block: matrix}, written: i%2 == 0})
	}
	doubtfulPairs(claims, func(dst, other *View) bool {
		t.Errorf("the blocks at %d and %d are compared", dst.Offset, other.Offset)
		return false
	})
}
