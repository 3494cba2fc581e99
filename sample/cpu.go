package sample

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

const theGraph, targetsAtOnce = "the graph", 128

// inPieces calls body on several threads, for runs of targetsAtOnce of so many rows, and returns an
// error of those calls. It may read a graph that is in a file.
func inPieces(rows int, body func(lo, hi int) error) error {
	var failure atomic.Pointer[error]
	parallel.For(num.CeilDiv(rows, targetsAtOnce), 1, func(first, end int) {
		for lo := first * targetsAtOnce; lo < end*targetsAtOnce; lo += targetsAtOnce {
			if err := fileio.ReadMapped(theGraph, func() error { return body(lo, min(lo+targetsAtOnce, rows)) }); err != nil {
				failure.Store(&err)
			}
		}
	})
	return *cmp.Or(failure.Load(), new(error))
}

func (g *Graph[T]) drawCPU(c *core.Call, r *request) (found reach, blocks []blockArrays) {
	found = reach{slices.Clone(r.seeds), slices.Clone(r.times)}
	var l labeller
	if r.times != nil {
		l = newTimedLabels(found)
	} else {
		pooled, ok := g.labels.Get().(*labels)
		if !ok {
			pooled = newLabels(g.nodes())
		}
		defer g.labels.Put(pooled)
		pooled.start(r.seeds)
		l = pooled
	}
	for i := 0; i < len(r.hops) && c.Err() == nil; i++ {
		b := hostBlock[T]{g: g, rule: chooser[T]{adjacency: &g.adjacency, request: r, hop: r.hops[i], number: i}}
		if c.Fail(g.whileOpen(func() error { return b.draw(&found, l) })); c.Err() == nil {
			blocks = append(blocks, b.upload(c, len(found.nodes)))
		}
	}
	return found, blocks
}

// hostBlock is a block that CPU threads draw.
type hostBlock[T dense.Float] struct {
	g      *Graph[T]
	rule   chooser[T]   // without choices
	pieces []chooser[T] // of targetsAtOnce each

	ptr    []int32
	picked []int64 // the entries of the graph
	entries[T]
}

func (b *hostBlock[T]) draw(r *reach, l labeller) error {
	if err := b.count(r); err != nil {
		return err
	}
	targets := len(r.nodes)
	if err := inPieces(targets, b.pick); err != nil {
		return err
	}
	l.relabel(r, b.ptr, b.source)
	return inPieces(targets, b.arrange)
}

// count finds the length of each row, and makes room for the entries.
func (b *hostBlock[T]) count(r *reach) error {
	const entryBytes = 32
	g, targets := b.g, len(r.nodes)
	b.ptr, b.pieces = make([]int32, targets+1), make([]chooser[T], num.CeilDiv(targets, targetsAtOnce))
	err := inPieces(targets, func(lo, hi int) error {
		c := b.rule
		c.choices = make([]choice, 0, hi-lo)
		for row := lo; row < hi; row++ {
			b.ptr[row+1] = c.choose(r, row)
		}
		b.pieces[lo/targetsAtOnce] = c
		return nil
	})
	var n int64
	for row, length := range b.ptr {
		n += int64(length)
		b.ptr[row] = int32(n)
	}
	if err := cmp.Or(checkBlock(targets, n), err, memlimit.Check(n*entryBytes, 0, "a block of %d edges", n)); err != nil {
		return err
	}
	b.picked, b.source = make([]int64, n), make([]int32, n)
	b.edge, b.values = listIf[int32](g.numbered(), n), listIf[T](g.weighted, n)
	b.relation, b.time = listIf[int32](g.relation != nil, n), listIf[float64](g.time != nil, n)
	return nil
}

func checkBlock(targets int, entries int64) error {
	if entries > math.MaxInt32-int64(targets) {
		return errs.Shape("a block would have %d targets and %d edges, and the limit is %d together", targets, entries, math.MaxInt32)
	}
	return nil
}

func listIf[E any](needed bool, n int64) []E {
	if !needed {
		return nil
	}
	return make([]E, n)
}

// pick draws the entries of a piece, and finds their sources and values.
func (b *hostBlock[T]) pick(lo, hi int) error {
	g, c, first := b.g, &b.pieces[lo/targetsAtOnce], int(b.ptr[lo])
	picked, special := b.picked[first:first], c.special
	var d drawer
	for _, d.choice = range c.choices {
		done := len(picked)
		d.skips, picked, special = special[:d.skipped], append(picked, special[d.skipped:][:d.loops]...), special[d.skipped+d.loops:]
		d.draw(g.options.Method, c.key, g.source)
		for _, place := range d.places {
			picked = append(picked, d.entry(place))
		}
		for i := done; i < len(picked) && g.weighted; i++ {
			value := g.value(picked[i])
			if c.rescale && i >= done+int(d.loops) {
				value *= float64(d.others) / float64(d.drawn)
			}
			b.values[first+i] = num.Round[T](value)
		}
	}
	all, sources := g.source, b.source[first:b.ptr[hi]]
	for i, entry := range picked { // Alone in their loop, the misses of the cache overlap.
		sources[i] = all[entry]
	}
	if len(sources) > 0 && (slices.Min(sources) < 0 || int(slices.Max(sources)) >= g.nodes()) {
		return errs.Argument("the graph has changed while it was in use")
	}
	return nil
}

// arrange sorts some rows by their labels, and finds what else the graph has for their entries.
func (b *hostBlock[T]) arrange(lo, hi int) error {
	g, first, end := b.g, b.ptr[lo], b.ptr[hi]
	pairs := make([]int64, end-first) // of a label and a place in the block
	for i := range pairs {
		pairs[i] = int64(b.source[int(first)+i])<<32 | int64(i)
	}
	for row := lo; row < hi; row++ {
		slices.Sort(pairs[b.ptr[row]-first : b.ptr[row+1]-first])
	}
	var values []T
	if g.weighted {
		values = slices.Clone(b.values[first:end])
	}
	for i, pair := range pairs {
		e, entry := int(first)+i, b.picked[first+int32(pair)]
		if b.source[e] = int32(pair >> 32); g.weighted {
			b.values[e] = values[int32(pair)]
		}
		if !g.listed && b.edge != nil {
			b.edge[e] = int32(entry)
			continue
		}
		fetch(b.edge, e, g.edge, entry)
		fetch(b.relation, e, g.relation, entry)
		fetch(b.time, e, g.time, entry)
	}
	return nil
}

func fetch[E any](dst []E, i int, list []E, entry int64) {
	if list != nil {
		dst[i] = list[entry]
	}
}

// upload gives the block its arrays on the device.
func (b *hostBlock[T]) upload(c *core.Call, cols int) (a blockArrays) {
	if b.g.hasLists() {
		target := make([]int32, len(b.source))
		for row := range int32(len(b.ptr) - 1) {
			for k := b.ptr[row]; k < b.ptr[row+1]; k++ {
				target[k] = row
			}
		}
		a.list = listArrays{uploadAny(c, b.source), uploadAny(c, target), uploadAny(c, b.relation), uploadAny(c, b.edge), uploadAny(c, b.values), uploadAny(c, b.time)}
	}
	ptr, e := b.ptr, b.entries
	if b.g.listed {
		ptr, e = b.merged()
	}
	a.rowPtr, a.colIdx, a.cols = core.UploadNew(c, ptr), core.UploadNew(c, e.source), cols
	a.edges, a.values = uploadAny(c, e.edge), uploadAny(c, e.values)
	return a
}

// uploadAny gives no array for a nil list.
func uploadAny[E num.Elem](c *core.Call, list []E) (a core.Array) {
	if list == nil {
		return a
	}
	return core.UploadNew(c, list)
}

// merged makes one entry of the edges that join the same nodes, with the highest of their numbers.
func (b *hostBlock[T]) merged() (ptr []int32, m entries[T]) {
	n := int64(len(b.source))
	ptr, m.source, m.edge, m.values = make([]int32, len(b.ptr)), make([]int32, 0, n), listIf[int32](b.edge != nil, n)[:0], listIf[T](b.values != nil, n)[:0]
	for row := range len(ptr) - 1 {
		for lo, hi := b.ptr[row], b.ptr[row]; lo < b.ptr[row+1]; lo = hi {
			sum := 0.0
			for ; hi < b.ptr[row+1] && b.source[hi] == b.source[lo]; hi++ {
				sum += b.value(int64(hi))
			}
			if m.source = append(m.source, b.source[lo]); b.edge != nil {
				m.edge = append(m.edge, slices.Max(b.edge[lo:hi]))
			}
			if b.values != nil {
				m.values = append(m.values, num.Round[T](sum))
			}
		}
		ptr[row+1] = int32(len(m.source))
	}
	return ptr, m
}
