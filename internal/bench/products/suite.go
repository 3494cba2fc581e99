// Package products holds the suites of the sparse products: SpMM, SDDMM and SpGEMM.
package products

import (
	"slices"
	"sync"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/bench/graphs"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
)

// The parts of the suites.
const (
	partF32       = "f32"
	partBF16      = "bf16"
	partVector    = "vector"
	partPlan      = "plan"
	partTranspose = "transpose"
	partWidth     = "width"
	partShape     = "shape"
	partOrder     = "order"
	partHost      = "host"
	partFuller    = "fuller"
)

// Suite is the cases of one product.
type Suite struct {
	// Parts names the groups of cases that can be asked for.
	Parts   []string
	product product // in float32
	fuller  []fullerCase
}

// The suites.
var (
	SpMM = Suite{
		Parts:   []string{partF32, partBF16, partVector, partPlan, partTranspose, partWidth, partShape, partOrder, partHost, partFuller},
		product: spmmComparison[float32],
		fuller:  fullerSpMM,
	}
	SDDMM = Suite{Parts: []string{partF32, partWidth, partShape, partFuller}, product: sddmmComparison, fuller: fullerSDDMM}
)

// Options narrow a suite. The zero value runs all that has a meaning on the device.
type Options struct {
	File        string // a graph to take instead of the suite's
	Only, Parts []string
	Widths      []int
}

func (s Suite) withDefaults(o Options, gpu bool) Options {
	if len(o.Widths) == 0 {
		o.Widths = []int{16, 32, 64, 128, 256}
	}
	if len(o.Parts) == 0 {
		o.Parts = slices.DeleteFunc(slices.Clone(s.Parts), func(part string) bool {
			return part == partShape && (o.File != "" || len(o.Only) > 0) || part == partFuller && o.File != "" ||
				!gpu && (part == partBF16 || part == partVector || part == partPlan || part == partFuller) || gpu && part == partHost
		})
	}
	return o
}

func (o Options) has(part string) bool { return slices.Contains(o.Parts, part) }

// needs tells whether any part runs on a graph.
func (o Options) needs(s graphs.Source) bool {
	return slices.ContainsFunc(o.Parts, func(part string) bool {
		if part == partOrder {
			return !s.Large
		}
		return part != partShape && part != partFuller && s.Name != shuffled
	})
}

// Run runs the cases that o selects.
//
// Making a graph takes every processor, which would disturb the timing of short
// calls. So for a GPU the small graphs are made together at the start, and each
// large one while the long calls of the one before it run.
func (s Suite) Run(r *measure.Run, o Options) {
	givenWidths := o.Widths
	o = s.withDefaults(o, r.GPU())
	sources := o.sources(r)
	loaders := make([]func() (*hostGraph, error), len(sources))
	for i, source := range sources {
		loaders[i] = loader(source, o.has(partOrder) && !source.Large)
	}
	var background sync.WaitGroup
	prefetch := func(i int) {
		if r.GPU() && i < len(loaders) {
			load := loaders[i]
			background.Go(func() { _, _ = load() }) // The loader keeps its error.
		}
	}
	for i, source := range sources {
		prefetch(i)
		if source.Large {
			break
		}
	}
	for i, source := range sources {
		background.Wait()
		r.Do(source.Name, func(c *measure.Case) {
			c.Defer(r.H.Trim)
			host, err := loaders[i]()
			if loaders[i] = nil; !c.Check(err) {
				return
			}
			g := upload(c, host)
			if !c.OK() {
				return
			}
			r.Notef("%s: %d rows, %d entries", g.name, g.rows, g.pattern.Entries())
			if g.name != shuffled {
				timeShortCalls(r, o, g)
				if source.Large {
					prefetch(i + 1)
				}
				s.timeWidths(r, o, g)
			}
			if g.ordered != nil {
				s.timeOrder(r, g)
			}
		})
	}
	background.Wait()
	if o.has(partShape) {
		s.timeShapes(r)
	}
	if o.has(partFuller) {
		s.timeFuller(r, o, givenWidths)
	}
}

// timeShortCalls runs the parts that need a quiet host even on a large graph.
func timeShortCalls(r *measure.Run, o Options, g graph) {
	if o.has(partPlan) {
		r.Do(g.name+" plan", func(c *measure.Case) { timePlan(c, g) })
	}
	if o.has(partTranspose) {
		r.Do(g.name+" transpose", func(c *measure.Case) { timeTranspose(c, g) })
	}
	if o.has(partHost) {
		r.Do(g.name+" sparse product", func(c *measure.Case) { timeSparseProduct(c, g) })
	}
	if o.has(partVector) {
		timeProduct(r, spmmComparison[float32], "f32", g, 1)
		timeProduct(r, spmmComparison[float64], "f64", g, 1)
	}
}

func (s Suite) timeWidths(r *measure.Run, o Options, g graph) {
	for _, width := range o.Widths {
		if o.has(partF32) {
			timeProduct(r, s.product, "f32", g, width)
		}
		if o.has(partBF16) {
			timeProduct(r, spmmComparison[half.BFloat16], "bf16", g, width)
		}
	}
	if o.has(partWidth) {
		r.Do(g.name+" odd width", func(c *measure.Case) { s.timeOddWidth(c, g) })
	}
}

func timeProduct(r *measure.Run, p product, dtype string, g graph, width int) {
	r.Do(caseName(g.name, width)+" "+dtype, func(c *measure.Case) {
		for _, line := range p(c, g, width, allPeers).run(c) {
			c.Emit(line)
		}
	})
}

// timeOrder times us and the peers on g as it is, and then in locality order.
func (s Suite) timeOrder(r *measure.Run, g graph) {
	var before []result.Line
	r.Do(g.name+" before ordering", func(c *measure.Case) {
		if lines := s.product(c, g, usualWidth, allPeers).run(c); c.OK() {
			before = lines
		}
	})
	r.Do(g.name+" ordered", func(c *measure.Case) {
		after := s.product(c, upload(c, g.ordered), usualWidth, allPeers).run(c)
		for i, line := range after[:min(len(before), len(after))] {
			line.Op, line.BeforeMS, line.PeerBeforeMS = result.Order, before[i].MS, before[i].PeerMS
			c.Emit(line)
		}
	})
}
