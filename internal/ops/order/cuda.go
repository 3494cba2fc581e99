package order

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var orderKernels cuda.Module

//cuda:shared
const (
	mostThreads = 1024
	sortItems   = 8   // of a thread, in a bitonic sort
	selectItems = 16  // and in a selection
	bins        = 256 // of a byte
)

const (
	warpLanes    = 32
	longestShort = 4096 // Beyond this a radix sort is faster than a bitonic one.
	leastShrink  = 4    // A full chunk is at least so many times as long as what is kept of it.
)

//cuda:shared
type orderArgs struct {
	values, indices, x, origins cuda.Ptr
	ordering                    ordering
	rows                        int64
	n, k                        uint32
}

// candidates is a problem whose x may be a selection from the first, still in the same order.
type candidates struct {
	problem
	origins core.View // where each element was in its row; absent for x itself
}

func (p candidates) args() orderArgs {
	rows, n, k := p.sizes()
	return orderArgs{p.values.Ptr(), p.indices.Ptr(), p.x.Ptr(), p.origins.Ptr(), p.ordering, int64(rows), uint32(n), uint32(k)}
}

func (p candidates) kernel(name string) string {
	return "order_" + name + "_" + strconv.Itoa(p.x.Type.Size())
}

func powerOfTwo(atLeast int) int { return 1 << bits.Len(uint(atLeast-1)) }

// onCUDA narrows long rows down for as long as that shortens the sort, and then sorts.
func (p problem) onCUDA(c *core.Call) {
	left := candidates{problem: p}
	for c.Err() == nil {
		switch _, n, k := left.sizes(); {
		case n > warpLanes*sortItems && n > powerOfTwo(k) && leastShrink*k <= mostThreads*selectItems:
			left = left.selected(c)
		case n <= longestShort:
			left.sortShort(c)
			return
		case n >= 2*k:
			left = left.sifted(c)
		default:
			left.sortLong(c)
			return
		}
	}
}

//cuda:shared
type selectArgs struct {
	order               orderArgs
	chunk, chunks, kept uint32 // the last two of a row
}

// narrowed makes room for so many of each row, and returns the arguments that fill it.
func (p candidates) narrowed(c *core.Call, chunk, kept int) (candidates, selectArgs) {
	rows, n, _ := p.sizes()
	next, args := p, selectArgs{p.args(), uint32(chunk), uint32(num.CeilDiv(n, chunk)), uint32(kept)}
	next.x, next.origins = c.Scratch(p.x.Type, rows, kept), c.Scratch(num.Int32, rows, kept)
	args.order.values, args.order.indices, args.order.ordering.masked = next.x.Ptr(), next.origins.Ptr(), 0
	return next, args
}

// selected keeps the first k of each chunk of each row.
func (p candidates) selected(c *core.Call) candidates {
	const usualChunk = 4096 // Small blocks load while their neighbours count.
	rows, n, k := p.sizes()
	chunk := num.CeilDiv(n, num.CeilDiv(n, min(max(2*leastShrink*k, usualChunk), mostThreads*selectItems)))
	chunks := num.CeilDiv(n, chunk)
	kept := (chunks-1)*k + min(k, n-(chunks-1)*chunk)
	next, args := p.narrowed(c, chunk, kept)
	grid := cuda.Grid{Blocks: rows * chunks, Threads: num.CeilDiv(chunk, selectItems*warpLanes) * warpLanes}
	core.Launch(c, &orderKernels, p.kernel("select"), grid, args)
	return next
}

//cuda:shared
type siftArgs struct {
	selection           selectArgs
	histograms, tallies cuda.Ptr
	step                int32
}

// The steps of order_sift count down through the bytes, and then to these.
//
//cuda:shared
const tallyStep, keepStep = -1, -2

// sifted keeps the first k of each row, for a k that no chunk could hold.
func (p candidates) sifted(c *core.Call) candidates {
	rows, _, k := p.sizes()
	next, selection := p.narrowed(c, bins*selectItems, k)
	bytes, blocks := p.x.Type.Size(), rows*int(selection.chunks)
	histograms, tallies := c.Scratch(num.Int32, rows, bytes, bins), c.Scratch(num.Int32, 2*blocks)
	c.Clear(histograms)
	for step := bytes - 1; step >= keepStep; step-- {
		if step == keepStep {
			sparse.Scan(c, tallies)
		}
		core.Launch(c, &orderKernels, p.kernel("sift"), cuda.Grid{Blocks: blocks, Threads: bins}, siftArgs{selection, histograms.Ptr(), tallies.Ptr(), int32(step)})
	}
	return next
}

//cuda:shared
type shortArgs struct {
	order   orderArgs
	threads uint32 // of a row
	pops    bool
}

func (p candidates) sortShort(c *core.Call) {
	const leastThreads, mostPops = 128, 32
	rows, n, k := p.sizes()
	threads := powerOfTwo(num.CeilDiv(n, sortItems))
	block := max(threads, leastThreads)
	grid := cuda.Grid{Blocks: num.CeilDiv(rows, block/threads), Threads: block, Shared: block * sortItems * num.Int32.Size()}
	pops := threads <= warpLanes && k <= min(2*threads, mostPops)
	core.Launch(c, &orderKernels, p.kernel("short"), grid, shortArgs{p.args(), uint32(threads), pops})
}

//cuda:shared
type longArgs struct {
	order        orderArgs
	keys, places cuda.Ptr
	shift        uint32
}

// sortLong takes as many rows at once as the radix sort can number.
func (p candidates) sortLong(c *core.Call) {
	rows, n, _ := p.sizes()
	for lo, most := 0, math.MaxInt32/n; lo < rows; lo += most {
		some := p
		for _, v := range []*core.View{&some.values, &some.indices, &some.x, &some.origins} {
			if v.Present() {
				v.Layout = v.Narrow(0, lo, min(lo+most, rows))
			}
		}
		some.radixSort(c)
	}
}

// radixSort sorts by 32 bits of the keys at a time, the lowest first.
func (p candidates) radixSort(c *core.Call) {
	const wordBits = 32
	rows, n, k := p.sizes()
	keyBits, onlyPlaces := 8*p.x.Type.Size(), k == n && !p.values.Present() && !p.origins.Present() && p.masked == 0
	keys, sortedKeys := c.Scratch(num.Int32, rows, n), c.Scratch(num.Int32, rows, n)
	var places core.View
	for shift := 0; shift < keyBits; shift += wordBits {
		core.Launch(c, &orderKernels, p.kernel("keys"), sparse.EachOf(rows*n), longArgs{p.args(), keys.Ptr(), places.Ptr(), uint32(shift)})
		sorted := p.indices
		if !onlyPlaces || shift+wordBits < keyBits {
			sorted = c.Scratch(num.Int32, rows, n)
		}
		sparse.SortRows(c, sortedKeys, sorted, keys, places, n, min(keyBits, wordBits))
		places = sorted
	}
	if !onlyPlaces {
		core.Launch(c, &orderKernels, p.kernel("take"), sparse.EachOf(rows*k), longArgs{order: p.args(), places: places.Ptr()})
	}
}
