package sample

import (
	"math/bits"
	"slices"
)

// hop is the rule by which the targets of a block draw. hop.cuh draws the same on
// a GPU.
type hop struct {
	key                uint64
	fanout             int32
	keepLoops, rescale bool
	_                  [2]byte
}

// scramble returns word n of the SplitMix64 sequence that starts at key.
func scramble(key, n uint64) uint64 {
	z := key + (n+1)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// choice is what a node draws from.
type choice struct {
	key           uint64
	first, loop   int32 // entries of the graph; loop is −1 unless one is kept
	others, drawn int32 // how many entries there are beside it, and how many are taken
}

func (h hop) choiceOf(node int32, rowPtr, colIdx []int32) choice {
	c := choice{key: scramble(h.key, uint64(node)), first: rowPtr[node], loop: -1, others: rowPtr[node+1] - rowPtr[node]}
	if h.keepLoops {
		if at, found := slices.BinarySearch(colIdx[c.first:rowPtr[node+1]], node); found {
			c.loop, c.others = c.first+int32(at), c.others-1
		}
	}
	c.drawn = min(c.others, h.fanout)
	return c
}

func (c choice) length() int32 {
	if c.loop < 0 {
		return c.drawn
	}
	return c.drawn + 1
}

// swap returns the place that step i of a Fisher–Yates shuffle exchanges with i.
func (c choice) swap(i int32) int32 {
	offset, _ := bits.Mul64(scramble(c.key, uint64(i)), uint64(c.others-i))
	return i + int32(offset)
}

// pick fills dst with the entries that the node takes: its loop, and the first of
// the others after a shuffle. work is scratch, which it returns.
func (c choice) pick(dst, work []int32) []int32 {
	if c.loop >= 0 {
		dst[c.drawn] = c.loop
	}
	dst, work = dst[:c.drawn], work[:0]
	switch drawn := int(c.drawn); {
	case c.drawn == c.others:
		for i := range c.drawn {
			dst[i] = i
		}
	case drawn*drawn/2 <= int(c.others)+64: // Following each back through the swaps is then less work.
		for i := range c.drawn {
			place := c.swap(i)
			work = append(work, place)
			for earlier := i - 1; earlier >= 0; earlier-- {
				if work[earlier] == place {
					place = earlier
				}
			}
			dst[i] = place
		}
	default:
		for i := range c.others {
			work = append(work, i)
		}
		for i := range c.drawn {
			place := c.swap(i)
			dst[i], work[place] = work[place], work[i]
		}
	}
	for i := range dst {
		if dst[i] += c.first; c.loop >= 0 && dst[i] >= c.loop {
			dst[i]++
		}
	}
	return work
}

// scale returns what the value of an entry is multiplied by.
func (h hop) scale(c choice, entry int32) float64 {
	if !h.rescale || entry == c.loop {
		return 1
	}
	return float64(c.others) / float64(c.drawn)
}
