package metrics

import (
	"math"
	"math/bits"
	"slices"
)

// key is a score as an integer of the same order.
type key uint64

// keyOf negates the magnitude of a negative score, and does not invert it. So both zeros
// have one key, and the low bits of a float32 stay 0.
func keyOf[T float32 | float64](score T) key {
	const sign = 1 << 63
	k := key(math.Float64bits(float64(score)))
	if k >= sign {
		return -k
	}
	return k + sign
}

// sortKeys is a radix sort that skips the low bits that are 0 in all keys, so scores of
// float32 take three passes.
func sortKeys(keys []key) []key {
	const width, digits = 12, 1 << 12
	if len(keys) < digits/4 {
		slices.Sort(keys)
		return keys
	}
	var used key
	for _, k := range keys {
		used |= k
	}
	spare := make([]key, len(keys))
	for shift := bits.TrailingZeros64(uint64(used)); shift < 64; shift += width {
		var next [digits]int
		for _, k := range keys {
			next[k>>shift%digits]++
		}
		start := 0
		for digit, n := range next {
			next[digit], start = start, start+n
		}
		for _, k := range keys {
			digit := k >> shift % digits
			spare[next[digit]] = k
			next[digit]++
		}
		keys, spare = spare, keys
	}
	return keys
}
