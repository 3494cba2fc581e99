package sample

import (
	"math"
	"slices"
	"unsafe"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/indexing"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var sampleKernels cuda.Module

// limits choose among ways that give the same blocks.
type limits struct {
	// shortRow is the longest row that is sorted by comparing all pairs.
	shortRow int
	// unseen is the most entries for which a hop makes room without waiting for their number.
	unseen int
	// firstWords is how many words a first round may have however few the targets are. They take about as long as a launch.
	firstWords int
}

var usualLimits = limits{shortRow: 512, unseen: 1 << 21, firstWords: 1 << 17}

//cuda:shared
const (
	roundBits = 5
	wordBytes = 16
	// laborWarps are few, since a block stays until its longest row is done.
	laborWarps = 2
)

// The kernels' twins of these types tell what the fields are.
type (
	entriesArgs struct {
		list         cuda.Ptr
		first, count int64
	}
	adjacencyArgs struct {
		offsets, source, relation, edge, time, values cuda.Ptr
		loops                                         entriesArgs
	}
	chooserArgs struct {
		graph                 adjacencyArgs
		hop                   hop
		fanouts               cuda.Ptr
		hidden                entriesArgs
		listed, recent, labor bool
		_                     [5]byte
	}
	sumsArgs   struct{ bases, total, arrivals cuda.Ptr }
	startsArgs struct {
		sums  sumsArgs
		parts cuda.Ptr
	}
	roundArgs struct {
		words       cuda.Ptr
		sums        sumsArgs
		size, shift int64
	}
	reachArgs struct{ nodes, moments cuda.Ptr }
	blockArgs struct{ ptr, col, edges, values cuda.Ptr }
)

//cuda:shared
type hopSizes struct{ entries, sources, merged int64 }

const sizesWords = 6

//cuda:shared
type hopArgs struct {
	chooser                 chooserArgs
	times                   cuda.Ptr
	moments, seeds, longest int64
	earlier, sizes          cuda.Ptr
	from, to                reachArgs
	rows, pairs             startsArgs
	prior, round, next      roundArgs

	row, source, slot, picked, scale, labelOf, order cuda.Ptr

	drawn, merged  blockArgs
	relation, time cuda.Ptr
}

// walk is a batch that a GPU is drawing. It makes room for the most that each hop can draw, and
// so learns the sizes only at the end.
type walk[T dense.Float] struct {
	*onGPU
	c     *core.Call
	g     *Graph[T]
	r     *request
	args  hopArgs
	sizes core.View // a hopSizes for each hop

	keys           int // a node's, or with times a node's at a moment, is below this
	rows           int // the most targets of the next hop
	nodes          core.Array
	found, moments core.View
}

// drawCUDA also brings the nodes to the host if they have types or times.
func (g *Graph[T]) drawCUDA(c *core.Call, r *request) (nodes core.Array, found reach, blocks []blockArrays) {
	w := walk[T]{onGPU: &g.onGPU, c: c, g: g, r: r, sizes: c.Scratch(num.Int32, sizesWords*len(r.hops)), rows: len(r.seeds)}
	moments := w.start()
	for i := range r.hops {
		blocks = append(blocks, w.hop(i))
	}
	sizes := make([]hopSizes, len(r.hops))
	if core.Download(c, inWords(sizes), w.sizes); c.Err() != nil {
		return nodes, found, nil
	}
	count := int(sizes[len(sizes)-1].sources)
	if g.firsts != nil || r.times != nil {
		found.nodes = download[int32](c, w.found, count)
	}
	if reached := download[int32](c, w.moments, count); reached != nil && c.Err() == nil {
		found.times = append(slices.Clone(r.times), ids.Pick(moments, reached[len(r.seeds):])...)
	}
	for i, targets := 0, len(r.seeds); i < len(blocks); i, targets = i+1, int(sizes[i].sources) {
		blocks[i].trim(targets, sizes[i])
	}
	trim(count, &w.nodes)
	return w.nodes, found, blocks
}

// start uploads the request, and returns its moments.
func (w *walk[T]) start() (moments moments) {
	c, g, r, args := w.c, w.g, w.r, &w.args
	in := func(a core.Array) cuda.Ptr { return c.In(theGraph, a).Ptr() }
	d := w.onGPU
	args.chooser = chooserArgs{
		graph:  adjacencyArgs{in(d.rowPtr), in(d.source), in(d.relation), in(d.edge), in(d.time), in(d.values), entriesArgs{list: in(d.loops)}},
		hidden: entriesArgs{w.upload(inWords(r.hidden)), 0, int64(len(r.hidden))},
		listed: g.listed, recent: g.options.Method == Recent, labor: g.options.Method == LABOR,
	}
	if d.loops.Present() {
		args.chooser.graph.loops.count = int64(d.loops.Len() / 2)
	}
	args.seeds, args.to.nodes = int64(len(r.seeds)), w.upload(r.seeds)
	if r.times != nil {
		moments = momentsOf(r.times)
		ofSeeds := make([]int32, len(r.times))
		for i, time := range r.times {
			ofSeeds[i] = int32(moments.of(time))
		}
		args.times, args.moments, args.to.moments = w.upload(inWords(moments)), int64(len(moments)), w.upload(ofSeeds)
	}
	w.keys = g.nodes() * max(len(moments), 1)
	return moments
}

// hop queues one, whose targets are the sources of the one before.
func (w *walk[T]) hop(number int) blockArrays {
	args := &w.args
	args.from, args.earlier, args.sizes = args.to, args.sizes, w.sizes.Ptr()+cuda.Ptr(4*sizesWords*number)
	entries, short := w.count(number)
	items := w.rows + entries
	target, row := w.vector(w.g.hasLists(), num.Int32, items)
	source := w.c.Scratch(num.Int32, items)
	args.row, args.source, args.picked, args.scale, args.order = row.Ptr(), source.Ptr(), w.scratch(2*entries), 0, 0
	if w.g.options.Rescale {
		args.scale = w.scratch(2 * entries)
	}
	if args.chooser.labor {
		core.Launch(w.c, &sampleKernels, "sample_labor"+w.variant(), cuda.Grid{Blocks: num.CeilDiv(w.rows, laborWarps), Threads: 32 * laborWarps}, *args)
	}
	cols := min(items, len(w.r.seeds)+w.keys)
	w.rank(max(items, 1)) // Even without seeds a thread must clear and count.
	w.label(max(items, 1), cols, number == len(w.r.hops)-1)
	if !short {
		w.sort(first(row, entries), first(source, entries), cols)
	}
	b := w.finish(entries)
	b.list.target, w.rows = target, cols // Sorting moves no entry to another row.
	return b
}

// count finds where the rows start, and returns the room that their entries need. Unless the rows
// are short, that is their very number.
func (w *walk[T]) count(number int) (entries int, short bool) {
	c, args, h := w.c, &w.args, w.r.hops[number]
	args.chooser.hop, args.chooser.fanouts = h, 0
	longest := int64(h.fanout) * int64(max(w.g.relations, 1))
	if len(w.r.fanoutOf) > 0 {
		fanouts := slices.Repeat([]int32{h.fanout}, w.g.relations)
		for relation, own := range w.r.fanoutOf {
			fanouts[relation] = mostDrawn(own[number])
			longest += int64(fanouts[relation]) - int64(h.fanout)
		}
		args.chooser.fanouts = w.upload(fanouts)
	}
	longest = min(longest+w.mostLoops, w.mostEntries)

	shift := 0
	for w.wordsAt(shift) > max(w.firstWords, w.rows) {
		shift += roundBits
	}
	args.prior, args.round = roundArgs{}, w.newRound(shift, math.MaxInt)
	args.rows, args.labelOf = w.newStarts(w.rows+1, args.sizes), w.scratch(w.rows)
	w.launch("sample_count", max(w.rows+1, int(args.round.size)))

	const limitPerEntry = 2048 // What is taken in vain is then a few per cent of the handle's limit.
	entries, short = w.rows*int(longest), longest <= int64(w.shortRow)
	if args.longest = longest; w.r.examples == nil && int64(entries) > w.g.edges() {
		entries, args.longest = int(w.g.edges()), 0
	}
	if short && entries <= min(w.unseen, int(c.Config().MemoryLimit/limitPerEntry), math.MaxInt32-w.rows) {
		return entries, short
	}
	args.longest = 0
	sizes := make([]hopSizes, number+1)
	known := sizesWords*number + 2
	if core.Download(c, inWords(sizes)[:known], first(w.sizes, known)); number > 0 {
		w.rows = int(sizes[number-1].sources)
	}
	if c.Fail(checkBlock(w.rows, sizes[number].entries)); c.Err() != nil {
		return 0, true
	}
	return int(sizes[number].entries), short
}

// variant names the kernels that leave out what only relations, times and links need, and so take fewer registers.
func (w *walk[T]) variant() string {
	if w.g.relation == nil && w.g.time == nil && len(w.r.hidden) == 0 {
		return "_plain"
	}
	return ""
}

// wordsAt returns how many words a round needs if every key may occur.
func (w *walk[T]) wordsAt(shift int) int { return w.keys>>shift>>roundBits + 1 }

func (w *walk[T]) newRound(shift, mostKeys int) roundArgs {
	size := min(w.wordsAt(shift), mostKeys)
	return roundArgs{w.scratch(size * wordBytes / 4), w.newSums(size, 0), int64(size), int64(shift)}
}

// rank picks the entries, and ranks the keys of all items. Each launch that marks a round clears the next.
func (w *walk[T]) rank(items int) {
	args := &w.args
	if args.slot = 0; args.round.shift > 0 {
		args.slot = w.scratch(items)
	}
	for mark := "sample_pick" + w.variant(); ; mark = "sample_descend" {
		if args.next = (roundArgs{}); args.round.shift > 0 {
			args.next = w.newRound(int(args.round.shift)-roundBits, items)
		}
		w.launch(mark, items)
		if w.launch("sample_census", int(args.round.size)); args.round.shift == 0 {
			return
		}
		args.prior, args.round = args.round, args.next
	}
}

func (w *walk[T]) label(items, cols int, last bool) {
	if w.nodes, w.found = w.vector(last, num.Int32, cols); w.r.times != nil {
		w.moments = w.c.Scratch(num.Int32, cols)
	}
	w.args.to = reachArgs{w.found.Ptr(), w.moments.Ptr()}
	w.launch("sample_label", items)
}

// sort orders the entries by row and label.
func (w *walk[T]) sort(row, source core.View, cols int) {
	c, n := w.c, row.Len()
	if n == 0 {
		return
	}
	w.launch("sample_resolve", n)
	keys, bySource, rows, order := c.Scratch(num.Int32, n), c.Scratch(num.Int32, n), c.Scratch(num.Int32, n), c.Scratch(num.Int32, n)
	sparse.Sort(c, keys, bySource, source, core.View{}, cols)
	indexing.Gather(c, rows, row, bySource, 0)
	sparse.Sort(c, keys, order, rows, bySource, w.rows)
	w.args.order = order.Ptr()
}

func (w *walk[T]) finish(entries int) (b blockArrays) {
	g, args, threads, elem := w.g, &w.args, max(w.rows+1, entries), num.TypeOf[T]().String()
	b, args.drawn = w.newBlock(entries, !g.listed, !g.listed || g.hasLists())
	list := listArrays{source: b.colIdx, edges: b.edges, values: b.values}
	list.relation, args.relation = w.optional(g.relation != nil, true, num.Int32, entries)
	list.time, args.time = w.optional(g.time != nil, true, num.Float64, entries)
	if w.launch("sample_finish_"+elem, threads); g.listed {
		args.pairs = w.newStarts(entries+1, args.sizes+cuda.Ptr(unsafe.Offsetof(hopSizes{}.merged)))
		b, args.merged = w.newBlock(entries, true, true)
		b.list = list
		w.launch("sample_tally", entries+1)
		w.launch("sample_merge_"+elem, threads)
	}
	return b
}

func (w *walk[T]) newBlock(entries int, keepRows, keepEntries bool) (b blockArrays, args blockArgs) {
	b.rowPtr, args.ptr = w.optional(true, keepRows, num.Int32, w.rows+1)
	b.colIdx, args.col = w.optional(true, keepEntries, num.Int32, entries)
	b.edges, args.edges = w.optional(w.g.numbered(), keepEntries, num.Int32, entries)
	b.values, args.values = w.optional(w.g.weighted, keepEntries, num.TypeOf[T](), entries)
	return b, args
}

// trim cuts the arrays of b from their capacities to their sizes.
func (b *blockArrays) trim(targets int, n hopSizes) {
	b.cols = int(n.sources)
	trim(targets+1, &b.rowPtr)
	trim(int(n.merged), &b.colIdx, &b.edges, &b.values)
	trim(int(n.entries), &b.list.source, &b.list.target, &b.list.relation, &b.list.edges, &b.list.values, &b.list.time)
}

// vector returns an array that the batch keeps, or else only scratch.
func (w *walk[T]) vector(keep bool, t num.Type, n int) (core.Array, core.View) {
	if keep {
		return w.c.Alloc(t, n)
	}
	return core.Array{}, w.c.Scratch(t, n)
}

func (w *walk[T]) optional(needed, keep bool, t num.Type, n int) (core.Array, cuda.Ptr) {
	if !needed {
		return core.Array{}, 0
	}
	array, view := w.vector(keep, t, n)
	return array, view.Ptr()
}

// newSums makes room for the total unless it is given.
func (w *walk[T]) newSums(n int, total cuda.Ptr) sumsArgs {
	tiles := sparse.EachOf(n).Blocks
	bases := w.scratch(2 * (tiles + 1))
	if total == 0 {
		total = bases + cuda.Ptr(8*tiles)
	}
	return sumsArgs{bases, total, w.c.Counters(1)}
}

func (w *walk[T]) newStarts(n int, total cuda.Ptr) startsArgs {
	return startsArgs{w.newSums(n, total), w.scratch(n)}
}

func (w *walk[T]) scratch(words int) cuda.Ptr { return w.c.Scratch(num.Int32, words).Ptr() }

// upload gives null for an empty list.
func (w *walk[T]) upload(list []int32) cuda.Ptr {
	if len(list) == 0 {
		return 0
	}
	v := w.c.Scratch(num.Int32, len(list))
	core.Upload(w.c, v, list)
	return v.Ptr()
}

func (w *walk[T]) launch(kernel string, threads int) {
	core.Launch(w.c, &sampleKernels, kernel, sparse.EachOf(threads), w.args)
}

func first(v core.View, n int) core.View { return v.With(v.Narrow(0, 0, n)) }

// trim keeps the first n elements of each vector that is present.
func trim(n int, vectors ...*core.Array) {
	for _, a := range vectors {
		if a.Present() {
			a.Layout = a.Narrow(0, 0, n)
		}
	}
}

// download returns the start of a vector, or nil if that is absent.
func download[E num.Elem](c *core.Call, v core.View, n int) []E {
	list := listIf[E](v.Present(), int64(n))
	core.Download(c, list, v)
	return list
}
