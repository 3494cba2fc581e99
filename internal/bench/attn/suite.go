// Package attn holds the suite of package attention.
package attn

import (
	"embed"
	"slices"

	"github.com/edgewise-go/edgewise/internal/bench/graphs"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/pytorch"
	"github.com/edgewise-go/edgewise/internal/bench/result"
)

//go:embed *.py
var scripts embed.FS

const (
	partGraph    = "graph"
	partSequence = "sequence"
	partScores   = "scores"
	partTiles    = "tiles"
	partGAT      = "gat"
	partDecode   = "decode"
	partMask     = "mask"
)

// Parts names the groups of cases that can be asked for.
var Parts = []string{partGraph, partSequence, partScores, partTiles, partGAT, partDecode, partMask}

// Options narrow the suite. The zero value runs all of it.
type Options struct {
	File        string // a graph to take instead of the suite's
	Only, Parts []string
	Widths      []int // of the heads of partSequence and partScores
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

func (o Options) comparisons(r *measure.Run) (all []pytorch.Comparison) {
	size := fullSize
	if !r.GPU() {
		size = smallSize
	}
	widths := o.Widths
	if len(widths) == 0 {
		widths = []int{64, 128}
	}
	if o.has(partSequence) {
		for _, width := range widths {
			for _, m := range size.sequenceMasks() {
				all = append(all, size.masked(result.SequenceAttention, m.name, width, m.problem))
			}
		}
	}
	if o.has(partScores) {
		all = append(all, size.scored(widths)...)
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
func Run(r *measure.Run, o Options) {
	if !r.GPU() {
		r.Notef("the peers of attention need a GPU: it is timed alone, at a smaller size, and not checked")
	}
	pytorch.Run(r, o.comparisons(r), pytorch.Options{Scripts: scripts, Alone: o.Alone})
	if o.has(partMask) {
		r.Do("building a mask", timeMask)
	}
}
