package problem

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
)

// DropoutArgs is dropout as the engines apply it.
//
//cuda:shared
type DropoutArgs struct {
	Draw      cuda.Ptr // 0 without dropout
	Threshold uint64   // an entry whose random word is below this is dropped
	Gain      float64  // of the entries that stay
}

// DropoutArgs returns the dropout of p.
func (p *Problem) DropoutArgs() DropoutArgs {
	switch p.Dropout {
	case 0:
		return DropoutArgs{Gain: 1}
	case 1:
		return DropoutArgs{Draw: p.Draw.Ptr(), Threshold: 1 << 32}
	}
	return DropoutArgs{p.Draw.Ptr(), uint64(math.Round(p.Dropout * 0x1p32)), 1 / (1 - p.Dropout)}
}

// DropoutWord returns the random word of an entry. Four entries, 8 rows and 8
// columns apart, share a block of Philox, because one lane holds just those in
// a tensor-core accumulator, transposed or not. The key is the complement of the
// seed, so that no other draw has the same blocks.
func DropoutWord(state []int32, item int, row, col int32) uint32 {
	counter := [4]uint32{uint32(row &^ 8), uint32(col &^ 8), uint32(item), uint32(state[2])}
	return philox.Block(counter, dropoutKey(state))[row>>2&2|col>>3&1]
}

func dropoutKey(state []int32) [2]uint32 {
	return [2]uint32{uint32(^state[0]), uint32(^state[1] + state[3])}
}

// DropoutWords is [DropoutWord] for many entries.
func DropoutWords(words []uint32, state []int32, item int, rows, cols []int32) {
	draw := simd.EntryDraw{Keys: philox.RoundKeys(dropoutKey(state)), Rest: [2]uint32{uint32(item), uint32(state[2])}}
	if !simd.EntryWords(words, rows, cols, &draw) {
		for e := range words {
			words[e] = DropoutWord(state, item, rows[e], cols[e])
		}
	}
}
