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
	// Unless they are named, these run only on a GPU.
	partHalfGraph = "graph-bf16"
	partModels    = "models"
	partWindows   = "windows"
	partFloat32   = "float32"
	partChosen    = "chosen"
	partPaged     = "paged"
	partChanging  = "changing"
)

// Parts names the groups of cases that can be asked for.
var Parts = []string{partGraph, partSequence, partScores, partTiles, partGAT, partDecode, partMask, partHalfGraph, partModels, partWindows, partFloat32, partChosen, partPaged, partChanging}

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

func (o Options) hasLarge(r *measure.Run, part string) bool {
	return o.has(part) && (r.GPU() || len(o.Parts) > 0)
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
	size := sizeFor(r)
	widths := o.Widths
	if len(widths) == 0 {
		widths = []int{64, 128}
	}
	if o.has(partSequence) {
		masks := size.sequenceMasks()
		if size.onCPU {
			masks = slices.Insert(masks, 0, namedMask{"causal", problem{Causal: true}})
		}
		for _, width := range widths {
			for _, m := range masks {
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
		for _, dtype := range slices.Compact([]string{size.dtype, "bf16"}) {
			all = append(all, size.decode(dtype))
		}
	}
	if len(all) > 0 {
		r.Notef("a sequence has %d tokens and %d heads, and a cache %d keys", size.tokens, size.heads, size.cache)
	}
	for _, large := range []struct {
		part  string
		cases func() []pytorch.Comparison
	}{{partModels, models}, {partWindows, windows}, {partFloat32, inFloat32}, {partChosen, chosenBlocks}, {partPaged, paged}} {
		if o.hasLarge(r, large.part) {
			all = append(all, large.cases()...)
		}
	}
	if o.has(partGAT) {
		for _, s := range o.sources(r, "arxiv") {
			all = append(all, onGraph(s, "f32", true))
		}
	}
	if o.has(partGraph) {
		for _, s := range o.sources(r) {
			all = append(all, onGraph(s, "f32", false))
		}
	}
	if o.hasLarge(r, partHalfGraph) {
		for _, s := range o.sources(r) {
			all = append(all, onGraph(s, "bf16", false))
		}
	}
	return all
}

// Run runs the cases that o selects.
func Run(r *measure.Run, o Options) {
	pytorch.Run(r, o.comparisons(r), pytorch.Options{Scripts: scripts, Alone: o.Alone})
	if o.hasLarge(r, partChanging) {
		timeChanging(r)
	}
	if o.has(partMask) {
		r.Do("building a mask", timeMask)
	}
}
