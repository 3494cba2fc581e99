package philox_test

import (
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/internal/ops/philox"
)

// The vectors are those of Random123, the authors' library.
func TestKnownAnswers(t *testing.T) {
	const ones = 0xffffffff
	for _, v := range []struct {
		counter [4]uint32
		key     [2]uint32
		want    [4]uint32
	}{
		{want: [4]uint32{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
		{[4]uint32{ones, ones, ones, ones}, [2]uint32{ones, ones}, [4]uint32{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
		{
			[4]uint32{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, [2]uint32{0xa4093822, 0x299f31d0},
			[4]uint32{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1},
		},
	} {
		if got := philox.Block(v.counter, v.key); got != v.want {
			t.Errorf("Block(%x, %x) = %x, want %x", v.counter, v.key, got, v.want)
		}
	}
}

// The vector loop and the unrolled one both give the words of Block, also where the counter carries.
func TestDropTakesTheWordsOfBlock(t *testing.T) {
	state := []int32{-7, 11, -3, -5}
	for _, first := range []uint64{0, 3, 1<<34 - 41} {
		for _, n := range []int{1, 31, 32, 77, 600} {
			x := slices.Repeat([]float32{1}, n)
			philox.Drop(x, x, 2, philox.Threshold(0.5), first, philox.WordsOf(state))
			for i, got := range x {
				at := first + uint64(i)
				counter := [4]uint32{uint32(at / 4), uint32(at / 4 >> 32), uint32(state[2]), uint32(state[3])}
				word := philox.Block(counter, [2]uint32{uint32(state[0]), uint32(state[1])})[at%4]
				if want := float32(word >> 31 * 2); got != want {
					t.Fatalf("element %d of %d from %d on is %v, want %v", i, n, first, got, want)
				}
			}
		}
	}
}
