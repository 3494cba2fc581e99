package problem

import (
	"math/rand/v2"
	"testing"
)

func TestDropoutWordsAreThoseOfEachEntry(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	ints := func(n int) (values []int32) {
		for range n {
			values = append(values, int32(random.Uint32()))
		}
		return values
	}
	for n := range 40 {
		state, rows, cols, words := ints(4), ints(n), ints(n), make([]uint32, n+1)
		DropoutWords(words[:n], state, n, rows, cols)
		for e := range n {
			if want := DropoutWord(state, n, rows[e], cols[e]); words[e] != want || words[n] != 0 {
				t.Fatalf("word %d of %d is %#x, want %#x; past the end is %#x", e, n, words[e], want, words[n])
			}
		}
	}
}
