package order

import (
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// word is the bits of an element, or its key.
type word interface{ uint16 | uint32 | uint64 }

func words[W word](v core.View) []W {
	if !v.Present() {
		return nil
	}
	return unsafe.Slice((*W)(unsafe.Pointer(unsafe.SliceData(core.Bytes(v)))), v.Len())
}

// keyOf is Ordering::key of order.cuh.
func keyOf[W word](bits, infinity, flip W) W {
	sign := ^(^W(0) >> 1)
	magnitude, negative := bits&^sign, -(bits / sign) // all ones, or none: a branch would often be mispredicted
	switch {
	case infinity == 0:
		return bits ^ sign ^ flip
	case magnitude > infinity:
		return ^flip
	}
	return (sign + (magnitude ^ negative) - negative) ^ flip
}

type item[W word] struct {
	key   W
	place int32
}

func onCPU[W word](p problem) {
	rows, n, k := p.sizes()
	x, values, indices := words[W](p.x), words[W](p.values), core.Slice[int32](p.indices)
	parallel.For(rows, pointwise.Grain/n, func(lo, hi int) {
		room := k + min(k, n-k)
		items, spare := make([]item[W], room), make([]item[W], room)
		for row := lo; row < hi; row++ {
			line := x[row*n:][:n]
			for j, first := range firstOf(line, k, p.ordering, items[:0], spare) {
				bits := line[first.place]
				if indices[row*k+j] = first.place; p.masked != 0 && bits == W(p.masked) {
					indices[row*k+j] = -1
				}
				if values != nil {
					values[row*k+j] = bits
				}
			}
		}
	})
}

// firstOf returns the first k of a line. Whenever items is full it keeps the first k of those,
// and from then on passes over the elements that cannot beat the last of them.
func firstOf[W word](line []W, k int, o ordering, items, spare []item[W]) []item[W] {
	infinity, flip := W(o.infinity), W(o.flip)
	trimmed, last := false, W(0)
	for place, bits := range line {
		key := keyOf(bits, infinity, flip)
		if trimmed && key >= last {
			continue
		}
		if len(items) == cap(items) {
			sort(items, spare)
			items, trimmed, last = items[:k], true, items[k-1].key
		}
		items = append(items, item[W]{key, int32(place)})
	}
	sort(items, spare)
	return items[:k]
}

// sort is stable: an insertion sort of few items, and else a radix sort.
func sort[W word](items, spare []item[W]) {
	keyBits := 8 * int(unsafe.Sizeof(W(0)))
	if len(items) <= 2*keyBits {
		for i, next := range items {
			for ; i > 0 && next.key < items[i-1].key; i-- {
				items[i] = items[i-1]
			}
			items[i] = next
		}
		return
	}
	// The passes are even in number, so they end in items.
	for from, to, shift := items, spare[:len(items)], 0; shift < keyBits; from, to, shift = to, from, shift+8 {
		var next [256]int32
		for _, it := range from {
			next[uint8(it.key>>shift)]++
		}
		var start int32
		for digit, count := range next {
			next[digit], start = start, start+count
		}
		for _, it := range from {
			at := &next[uint8(it.key>>shift)]
			to[*at] = it
			*at++
		}
	}
}
