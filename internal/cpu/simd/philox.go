package simd

// PhiloxGroup is the number of words that [Philox] makes at once.
const PhiloxGroup = 32

// Philox fills the whole groups of words with the blocks of Philox 4x32-10 whose counters are
// (first, draw), (first+1, draw) and so on, given the keys of the rounds. It returns the number
// of words that it has set, which is 0 without a vector loop: its twin is in package philox.
func Philox(words []uint32, first, draw uint64, keys *[10][2]uint32) int {
	groups := len(words) / PhiloxGroup
	if groups == 0 || !runPhilox(words, groups, first, draw, keys) {
		return 0
	}
	return groups * PhiloxGroup
}
