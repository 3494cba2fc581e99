package simd

import "github.com/edgewise-go/edgewise/internal/num"

// Leaks sets dst to [Leak] of each element of z.
func Leaks[F num.Native](dst, z []F, slope F) {
	if hasVectors {
		leaksVectors(dst[:len(z)], z, slope)
		return
	}
	for i, v := range z {
		dst[i] = Leak(v, slope)
	}
}

// EntryDraw is what the blocks of Philox 4x32-10 have in common in one head of attention.
type EntryDraw struct {
	Keys [10][2]uint32 // of the rounds
	Rest [2]uint32     // of the counter
}

// EntryWords sets a word for each row and column: from the block whose counter starts with those two, less their
// bits of 8, which choose the word. It tells whether there is a vector loop: its twin is attention's DropoutWord.
func EntryWords(words []uint32, rows, cols []int32, draw *EntryDraw) bool {
	if hasVectors {
		entryWordsVectors(words, rows, cols, draw)
	}
	return hasVectors
}
