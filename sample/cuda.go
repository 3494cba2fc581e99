package sample

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/indexing"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var sampleKernels cuda.Module

// shortRow is the largest fan-out whose rows are sorted by comparing all pairs.
const shortRow = 128

//cuda:shared
type hopArgs struct {
	hop                             hop
	graphPtr, graphCol, graphValues cuda.Ptr
	reached, labelled               cuda.Ptr
	earlier, label, nodes           cuda.Ptr
	row, picked, source, order      cuda.Ptr
	ptr, col, edges, values         cuda.Ptr
	words, targets, entries         int64
}

// walk is a batch that a GPU is drawing.
type walk struct {
	c        *core.Call
	args     hopArgs
	elem     num.Type
	weighted bool
	earlier  core.View
	nodes    core.View
}

func (g *Graph[T]) drawCUDA(c *core.Call, seeds []int32, hops []hop) (core.Array, []blockArrays) {
	words := num.CeilDiv(g.nodes(), 32)
	w := walk{c: c, elem: num.TypeOf[T](), weighted: g.weighted, args: hopArgs{
		graphPtr: c.In("the graph", g.onGPU.rowPtr).Ptr(), graphCol: c.In("the graph", g.onGPU.colIdx).Ptr(),
		graphValues: c.In("the graph", g.onGPU.values).Ptr(), words: int64(words), targets: int64(len(seeds)),
	}}
	sets := c.Scratch(num.Int32, 2*words)
	w.earlier, w.nodes = c.Scratch(num.Int32, words+1), c.Scratch(num.Int32, len(seeds))
	w.args.reached, w.args.labelled = sets.Ptr(), sets.Ptr()+cuda.Ptr(4*words)
	w.args.earlier, w.args.label, w.args.nodes = w.earlier.Ptr(), c.Scratch(num.Int32, g.nodes()).Ptr(), w.nodes.Ptr()
	c.Clear(sets)
	core.Upload(c, w.nodes, seeds)
	w.launch("sample_start", len(seeds))

	blocks := make([]blockArrays, len(hops))
	for i, h := range hops {
		blocks[i] = w.hop(h)
	}
	nodes, view := c.Alloc(num.Int32, w.nodes.Len())
	pointwise.Copy(c, view, w.nodes)
	return nodes, blocks
}

func (w *walk) hop(h hop) (b blockArrays) {
	c, args, targets := w.c, &w.args, w.nodes.Len()
	alloc := func(p *cuda.Ptr, t num.Type, n int) core.Array {
		array, view := c.Alloc(t, n)
		*p = view.Ptr()
		return array
	}
	var ptr core.View
	b.rowPtr, ptr = c.Alloc(num.Int32, targets+1)
	args.hop, args.targets, args.ptr = h, int64(targets), ptr.Ptr()
	entries := w.count("sample_count", ptr)

	row, source, order := c.Scratch(num.Int32, entries), c.Scratch(num.Int32, entries), c.Scratch(num.Int32, entries)
	args.entries, args.picked = int64(entries), c.Scratch(num.Int32, entries).Ptr()
	args.row, args.source, args.order = row.Ptr(), source.Ptr(), order.Ptr()
	w.launch("sample_pick", entries)

	b.cols = targets + w.count("sample_census", w.earlier)
	known := w.nodes
	w.nodes = c.Scratch(num.Int32, b.cols)
	pointwise.Copy(c, w.nodes.With(known.Layout), known)
	args.nodes = w.nodes.Ptr()
	w.launch("sample_label", int(args.words))
	w.launch("sample_relabel", entries)

	if h.fanout <= shortRow {
		w.launch("sample_rank", entries)
	} else if entries > 0 {
		keys, bySource, rows := c.Scratch(num.Int32, entries), c.Scratch(num.Int32, entries), c.Scratch(num.Int32, entries)
		sparse.Sort(c, keys, bySource, source, core.View{}, b.cols)
		indexing.Gather(c, rows, row, bySource, 0)
		sparse.Sort(c, keys, order, rows, bySource, targets)
	}
	b.colIdx, b.edges = alloc(&args.col, num.Int32, entries), alloc(&args.edges, num.Int32, entries)
	if w.weighted {
		b.values = alloc(&args.values, w.elem, entries)
	}
	w.launch("sample_finish_"+w.elem.String(), entries)
	return b
}

// count has a kernel fill counts, scans them, and waits for their sum, which the
// last of them receives.
func (w *walk) count(kernel string, counts core.View) int {
	n := counts.Len()
	w.launch(kernel, n)
	sparse.Scan(w.c, counts)
	var sum [1]int32
	core.Download(w.c, sum[:], counts.With(counts.Narrow(0, n-1, n)))
	return int(sum[0])
}

func (w *walk) launch(kernel string, threads int) {
	core.Launch(w.c, &sampleKernels, kernel, sparse.EachOf(threads), w.args)
}
