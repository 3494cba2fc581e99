// Package tally sums values by key, for one sparse row after another.
package tally

import (
	"math/bits"
	"slices"
)

// Table is a hash table from int32 keys to sums. Unlike an array with a place
// for every key, it is only as large as the row, so it stays in cache and each
// thread can afford one. Call Reset before the first Add.
type Table struct {
	// Keys holds the keys in the order of their first Add, and Sums their sums.
	Keys []int32
	Sums []float64

	slots []uint32 // one more than an index into Keys, or 0 if free
	shift int
}

// Reset empties the table and makes room for n keys.
func (t *Table) Reset(n int) {
	width := bits.Len(uint(n)) + 1
	t.slots = slices.Grow(t.slots[:0], 1<<width)[:1<<width]
	clear(t.slots)
	t.Keys, t.Sums, t.shift = t.Keys[:0], t.Sums[:0], 64-width
}

// Add adds value to the sum of key.
func (t *Table) Add(key int32, value float64) {
	slot := t.slot(key)
	if *slot != 0 {
		t.Sums[*slot-1] += value
		return
	}
	t.Keys, t.Sums = append(t.Keys, key), append(t.Sums, value)
	*slot = uint32(len(t.Keys))
}

// Sum returns the sum of key, which is 0 if nothing was added.
func (t *Table) Sum(key int32) float64 {
	if slot := *t.slot(key); slot != 0 {
		return t.Sums[slot-1]
	}
	return 0
}

// slot returns the slot that holds key, or the free one where it belongs.
func (t *Table) slot(key int32) *uint32 {
	const golden = 0x9e3779b97f4a7c15
	s := int(uint64(key) * golden >> t.shift)
	for t.slots[s] != 0 && t.Keys[t.slots[s]-1] != key {
		s = (s + 1) & (len(t.slots) - 1)
	}
	return &t.slots[s]
}
