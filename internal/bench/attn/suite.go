// Package attn holds the suite of package attention.
package attn

import (
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/edgewise-go/edgewise/internal/bench/graphs"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
)

const (
	partGraph    = "graph"
	partSequence = "sequence"
	partTiles    = "tiles"
	partGAT      = "gat"
	partDecode   = "decode"
	partMask     = "mask"
)

// Parts names the groups of cases that can be asked for.
var Parts = []string{partGraph, partSequence, partTiles, partGAT, partDecode, partMask}

// Options narrow the suite. The zero value runs all of it.
type Options struct {
	File        string // a graph to take instead of the suite's
	Only, Parts []string
	Widths      []int // of the heads of partSequence
	Alone       bool  // without the peers
}

func (o Options) namesGraphs() bool { return o.File != "" || len(o.Only) > 0 }

func (o Options) has(part string) bool {
	if len(o.Parts) == 0 {
		return part == partGraph || !o.namesGraphs()
	}
	return slices.Contains(o.Parts, part)
}

// sources returns the graphs that o names, or else the usual ones, which are all if none.
func (o Options) sources(r *measure.Run, usual ...string) []graphs.Source {
	switch {
	case o.File != "":
		return []graphs.Source{graphs.File(o.File)}
	case len(o.Only) > 0:
		usual = o.Only
	}
	return graphs.Select(r, graphs.Suite(), usual)
}

func (o Options) comparisons(r *measure.Run) (all []*comparison) {
	size := fullSize
	if !r.GPU() {
		size = smallSize
	}
	if o.has(partSequence) {
		widths := o.Widths
		if len(widths) == 0 {
			widths = []int{64, 128}
		}
		for _, width := range widths {
			all = append(all, size.window(128, width), size.window(1024, width), size.documents(width))
		}
	}
	if o.has(partTiles) {
		all = append(all, size.tiles())
	}
	if o.has(partDecode) {
		all = append(all, size.decode())
	}
	if len(all) > 0 {
		r.Notef("a sequence has %d tokens and %d heads, and a cache %d keys", size.tokens, size.heads, size.cache)
	}
	if o.has(partGAT) {
		for _, s := range o.sources(r, "arxiv") {
			all = append(all, onGraph(s, true))
		}
	}
	if o.has(partGraph) {
		for _, s := range o.sources(r) {
			all = append(all, onGraph(s, false))
		}
	}
	return all
}

// Run runs the cases that o selects.
//
// Compiling a peer takes far longer than timing it, and so does making a graph.
// So a batch of cases is prepared at once, each peer in a process of its own.
// Then they are timed one by one, while the others idle.
func Run(r *measure.Run, o Options) {
	if !r.GPU() {
		r.Notef("the peers of attention need a GPU: it is timed alone, at a smaller size, and not checked")
		o.Alone = true
	}
	// An idle peer holds about half a GiB of the GPU, so a batch holds at most a sixth.
	const memoryPerPeer = 3 << 30
	batchSize := max(1, min(2*runtime.GOMAXPROCS(0), int(r.H.Info().MemoryLimit/memoryPerPeer)))
	for batch := range slices.Chunk(o.comparisons(r), batchSize) {
		r.Do("a batch of cases", func(c *measure.Case) {
			if !o.Alone {
				r.Notef("compiling the peers, which can take minutes")
			}
			var preparing sync.WaitGroup
			for _, k := range batch {
				preparing.Go(func() { k.prepare(o.Alone) })
			}
			preparing.Wait()
			for _, k := range batch {
				r.Do(k.line.Op+" "+k.line.Case, k.run)
			}
			var closing errgroup.Group
			for _, k := range batch {
				closing.Go(k.close)
			}
			c.Check(closing.Wait())
		})
	}
	if o.has(partMask) {
		r.Do("building a mask", timeMask)
	}
}
