package blas

import (
	"slices"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

var groupedKernels cuda.Module

//cuda:shared
type groupedArgs struct {
	entries, owners, parts, counters cuda.Ptr
}

//cuda:shared
type groupedEntry struct {
	product               cutProduct
	firstBlock, firstPart uint32
}

func groupedCUDA(call *core.Call, group []product) {
	for i := range group {
		group[i] = group[i].upright()
	}
	if !tablePipeline(group).tryLaunch(call) {
		launchGrouped(call, group, planGroup(call.GPU().SMs, group))
	}
}

func launchGrouped(call *core.Call, group []product, plans []plan) {
	entries := make([]groupedEntry, len(group))
	var blocks, splitBlocks int
	for i, plan := range plans {
		entries[i] = groupedEntry{newCutProduct(group[i], plan), uint32(blocks), uint32(splitBlocks)}
		if blocks += plan.blocks; plan.splits > 1 {
			splitBlocks += plan.blocks
		}
	}
	// The table is the entries and then the owners, so that one copy sends both.
	entryBytes := len(entries) * int(unsafe.Sizeof(entries[0]))
	words := slices.Grow(wordsOf(entries), blocks)
	for i, plan := range plans {
		for range plan.blocks {
			words = append(words, int32(i))
		}
	}
	table := core.Constant(call, words).Ptr()

	args, tile, of := groupedArgs{entries: table, owners: table + cuda.Ptr(entryBytes)}, plans[0].tile, group[0].c.Type
	if splitBlocks > 0 {
		args.parts, args.counters = call.Scratch(of.Compute(), splitBlocks, tile.rows, tile.cols).Ptr(), call.Counters(splitBlocks)
	}
	core.Launch(call, &groupedKernels, tile.kernel("grouped", of), cuda.Grid{Blocks: blocks, Threads: tile.threads}, args)
}

// wordsOf returns the memory of a table, in the form that can be sent to the device.
func wordsOf[E any](table []E) []int32 {
	return unsafe.Slice((*int32)(unsafe.Pointer(unsafe.SliceData(table))), len(table)*int(unsafe.Sizeof(*new(E)))/num.Int32.Size())
}
