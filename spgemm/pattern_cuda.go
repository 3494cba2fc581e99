package spgemm

import (
	"math"
	"slices"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var patternKernels cuda.Module

//cuda:shared
const (
	shortTerms   = 32 // of a row that one thread takes
	shortThreads = 128
	mostThreads  = 1024
	bins         = 6
)

// A bin has the rows with up to so many terms, and a block of so many threads takes each.
var binShapes = [bins]struct{ terms, threads int }{{256, 32}, {1024, 64}, {2048, 128}, {mostListed, 128}, {1 << 15, 128}, {math.MaxInt32, 512}}

// mostListed terms take 48 KiB of shared memory, which every card has.
const mostListed = 4096

// lists is a structure, as a kernel takes it.
type lists struct{ ptr, col, number cuda.Ptr }

func listsOf(s sparse.Structure) lists { return lists{s.RowPtr.Ptr(), s.ColIdx.Ptr(), s.Number.Ptr()} }

//cuda:shared
type tally struct {
	found, longRows uint64
	listed          [bins]uint64
	drawn           [2 * bins]uint64
}

//cuda:shared
type patternArgs struct {
	a, b, c                lists
	lengths, binned, tally cuda.Ptr
	rows, cols, binSize    uint32
	bin, words, longRow    uint32
	mostTerms              [bins]uint32
}

type cudaBuilder struct {
	product *product
	a, b    sparse.Structure
	args    patternArgs
	tally   core.View
	// most is how many rows each bin can have, as far as the host knows.
	most [bins]int
}

func (m *cudaBuilder) count(c *core.Call, lengths core.View) {
	binSize := min(m.a.Rows, m.a.Entries)
	m.tally = c.Scratch(num.Int32, int(unsafe.Sizeof(tally{})/4))
	m.args = patternArgs{
		a: listsOf(m.a), b: listsOf(m.b), lengths: lengths.Ptr(), binned: c.Scratch(num.Int32, bins, binSize).Ptr(), tally: m.tally.Ptr(),
		rows: uint32(m.a.Rows), cols: uint32(m.b.Cols), binSize: uint32(binSize), longRow: longRow,
	}
	least := shortTerms
	for bin, shape := range binShapes {
		if max(m.b.Entries, min(m.a.Cols, m.a.Entries)) > least {
			m.most[bin] = binSize
		}
		m.args.mostTerms[bin], least = uint32(shape.terms), shape.terms
	}
	c.Clear(m.tally)
	m.launch(c)
}

func (m *cudaBuilder) total(c *core.Call, lengths core.View) int {
	var t tally
	sparse.Scan(c, lengths)
	core.Download(c, unsafe.Slice((*int32)(unsafe.Pointer(&t)), m.tally.Len()), m.tally)
	for bin, rows := range t.listed {
		m.most[bin] = int(rows)
	}
	m.product.noLongRows = t.longRows == 0
	return int(t.found)
}

func (m *cudaBuilder) fill(c *core.Call, rowPtr, colIdx core.View) {
	m.args.c = lists{ptr: rowPtr.Ptr(), col: colIdx.Ptr()}
	m.launch(c)
}

func (m *cudaBuilder) launch(c *core.Call) {
	const staticShared = 1 << 10
	core.Launch(c, &patternKernels, "spgemm_short", cuda.Grid{Blocks: num.CeilDiv(m.a.Rows, shortThreads), Threads: shortThreads}, m.args)
	overlaps := false
	for bin, shape := range slices.Backward(binShapes[:]) { // The longest rows start first.
		// A list has 12 bytes for each term. It is of no use where a bit for each column takes less.
		name, threads, words, wordBytes := "spgemm_listed", shape.threads, shape.terms, 12
		if wide := num.CeilDiv(m.b.Cols, 32); shape.terms > mostListed || wide <= shape.terms {
			name, wordBytes = "spgemm_marked", 4
			words = max(1, min(wide, (c.GPU().Shared-staticShared-8*mostThreads)/wordBytes))
			for threads < mostThreads && words > 48*threads { // Few such blocks fit on a multiprocessor.
				threads *= 2
			}
		}
		args := m.args
		args.bin, args.words = uint32(bin), uint32(words)
		grid := cuda.Grid{Threads: threads, Shared: 8*threads + wordBytes*words, Dependent: overlaps}
		grid.Blocks = min(m.most[bin], resident(c, threads))
		core.Launch(c, &patternKernels, name, grid, args)
		overlaps = overlaps || grid.Blocks > 0
	}
	c.Fence() // The last launch lets the next start early too.
}

// resident bounds the blocks of so many threads that the card runs at once.
func resident(c *core.Call, threads int) int { return c.GPU().SMs * min(32, 2048/threads) }
