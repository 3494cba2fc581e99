// Package bench times Edgewise beside its peers, for the bench command.
// docs/performance.md has the method and the figures.
package bench

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/bench/attn"
	"github.com/edgewise-go/edgewise/internal/bench/cpupeer"
	"github.com/edgewise-go/edgewise/internal/bench/cusparse"
	"github.com/edgewise-go/edgewise/internal/bench/denseops"
	"github.com/edgewise-go/edgewise/internal/bench/epochs"
	"github.com/edgewise-go/edgewise/internal/bench/graphs"
	"github.com/edgewise-go/edgewise/internal/bench/linalg"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/messages"
	"github.com/edgewise-go/edgewise/internal/bench/newgraphs"
	"github.com/edgewise-go/edgewise/internal/bench/products"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Options say what to time and how to print it.
type Options struct {
	// Suite is "spmm", "sddmm", "spgemm", "pattern", "blas", "dense", "message", "attention", "train" or "sample".
	Suite string
	// Graph is a matrix file to take instead of the suite's graphs.
	Graph string
	// Only names some of the suite's graphs, and Parts some of its groups of
	// cases. The default is all that have a target on the device.
	Only, Parts []string
	// Widths replaces the widths 16, 32, 64, 128 and 256, or 64, 256 and 2,048 for the
	// fuller matrices, or 128 for messages, or for attention on sequences, the heads of 64 and 128.
	Widths []int
	// Alone leaves out the peers that are scripts, which take long to compile.
	Alone bool
	// JSON prints an object on a line for each case, instead of tables.
	JSON bool
}

type suite struct {
	parts  []string
	graphs []graphs.Source
	run    func(r *measure.Run, o Options)
}

var suites = map[string]suite{
	"spmm":  productSuite(products.SpMM),
	"sddmm": productSuite(products.SDDMM),
	"spgemm": {products.SpGEMMParts, graphs.Real(), func(r *measure.Run, o Options) {
		products.RunSpGEMM(r, products.Options{File: o.Graph, Only: o.Only, Parts: o.Parts})
	}},
	"blas":    {linalg.Parts(), nil, func(r *measure.Run, o Options) { linalg.Run(r, o.Parts) }},
	"dense":   {denseops.Parts(), nil, func(r *measure.Run, o Options) { denseops.Run(r, o.Parts, o.Alone) }},
	"pattern": {newgraphs.Parts(), nil, func(r *measure.Run, o Options) { newgraphs.Run(r, o.Parts, o.Alone) }},
	"message": {messages.Parts(), messages.Graphs(), func(r *measure.Run, o Options) {
		messages.Run(r, messages.Options{File: o.Graph, Only: o.Only, Parts: o.Parts, Widths: o.Widths, Alone: o.Alone})
	}},
	"attention": {attn.Parts, graphs.Suite(), func(r *measure.Run, o Options) {
		attn.Run(r, attn.Options{File: o.Graph, Only: o.Only, Parts: o.Parts, Widths: o.Widths, Alone: o.Alone})
	}},
	"train": {epochs.Models, epochs.Graphs(), func(r *measure.Run, o Options) {
		epochs.Run(r, epochs.Options{File: o.Graph, Only: o.Only, Parts: o.Parts, Alone: o.Alone})
	}},
	"sample": {epochs.SampledParts, epochs.SampledGraphs(), func(r *measure.Run, o Options) {
		epochs.RunSampled(r, epochs.Options{File: o.Graph, Only: o.Only, Parts: o.Parts})
	}},
}

var canRunAlone = []string{"pattern", "dense", "message", "attention", "train"}

func productSuite(s products.Suite) suite {
	return suite{s.Parts, append(products.Graphs(), products.FullerMatrices()...), func(r *measure.Run, o Options) {
		s.Run(r, products.Options{File: o.Graph, Only: o.Only, Parts: o.Parts, Widths: o.Widths})
	}}
}

// Check returns what is wrong with o, if anything. It wraps [handle.ErrArgument].
func (o Options) Check() error {
	switch {
	case o.Graph != "" && len(o.Only) > 0:
		return errs.Argument("a graph file and names of graphs exclude each other")
	case (o.Suite == "pattern" || o.Suite == "blas" || o.Suite == "dense") && (o.Graph != "" || len(o.Only) > 0 || len(o.Widths) > 0):
		return errs.Argument("the suite %s takes no graphs and no widths", o.Suite)
	case (o.Suite == "spgemm" || o.Suite == "train" || o.Suite == "sample") && len(o.Widths) > 0:
		return errs.Argument("the suite %s takes no widths", o.Suite)
	case o.Alone && !slices.Contains(canRunAlone, o.Suite):
		return errs.Argument("only the suites %s can run alone", strings.Join(canRunAlone, ", "))
	case len(o.Widths) > 0 && slices.Min(o.Widths) < 1:
		return errs.Argument("a width is %d", slices.Min(o.Widths))
	}
	return cmp.Or(
		among("suite", []string{o.Suite}, slices.Sorted(maps.Keys(suites))),
		among("part", o.Parts, suites[o.Suite].parts),
		among("graph", o.Only, graphs.Names(suites[o.Suite].graphs)),
	)
}

func among(kind string, names, known []string) error {
	for _, name := range names {
		if !slices.Contains(known, name) {
			return errs.Argument("the %s %q is not one of %s", kind, name, strings.Join(known, ", "))
		}
	}
	return nil
}

// Run times a suite on h. It prints the results to out as they come, and notes to
// log. A case that fails, as when our result is not the peer's, prints nothing;
// the others still run, and the error lists all that failed.
func Run(h *handle.Handle, out, log io.Writer, o Options) error {
	if err := o.Check(); err != nil {
		return err
	}
	p := &printer{out: out, json: o.JSON}
	r, err := measure.NewRun(h, p.line, log)
	if err != nil {
		return err
	}
	suites[o.Suite].run(r, o)
	p.summary()
	if err := cmp.Or(r.Close(), p.err); err != nil || len(p.lines) > 0 {
		return err
	}
	return fmt.Errorf("no case of %s could run with these options", o.Suite)
}

// Library is a peer that is loaded at run time.
type Library struct {
	Name, Version string
	// Err is why it cannot be used, or nil.
	Err error
}

// Libraries looks for the peers that are loaded at run time.
func Libraries() []Library {
	gpu, cpu := Library{Name: "cuSPARSE"}, Library{Name: "MKL"}
	gpu.Version, gpu.Err = cusparse.Load()
	cpu.Version, cpu.Err = cpupeer.MKLVersion()
	return []Library{gpu, cpu}
}
