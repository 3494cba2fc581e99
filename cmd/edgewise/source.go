package main

import (
	"cmp"
	"fmt"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/cli"
)

// source is where a command's data comes from: a folder, or without one a generator.
type source struct {
	dir      string
	directed bool
	seed     uint64 // of a split that the files lack
	mapped   bool   // whether features may stay in their file, until they are closed
}

// generatedSeed does not follow -seed, so that runs compare.
const generatedSeed = 1

// load returns what the model takes: a collection for gin, and else a graph.
func (s source) load(c *cli.Call, model string) (g *dataset.Graph, graphs *dataset.Collection, err error) {
	layout := dataset.DataFolder
	if s.dir != "" {
		if layout, err = dataset.Detect(s.dir); err != nil {
			return nil, nil, err
		}
	}
	options := dataset.Options{Directed: s.directed, SplitSeed: s.seed, MapFeatures: s.mapped}
	switch gin := model == "gin"; {
	case s.dir == "" && gin:
		graphs, err = dataset.GenerateCollection(generatedSeed)
	case s.dir == "":
		g, err = dataset.Generate(generatedSeed)
	case layout == dataset.TU && gin:
		graphs, err = dataset.LoadCollection(s.dir, options)
	case layout == dataset.TU:
		err = fmt.Errorf("%s holds many graphs in the TU layout, which the model gin classifies, and %s does not", s.dir, model)
	case gin:
		err = fmt.Errorf("%s holds one graph, and gin classifies many, in the TU layout", s.dir)
	default:
		g, err = dataset.Load(s.dir, options)
	}
	if err != nil {
		return nil, nil, err
	}
	name := cmp.Or(s.dir, "generated")
	if graphs != nil {
		c.Logf("graphs: %s: %d graphs, %d nodes, %d directed edges, %d classes",
			name, graphs.Graphs(), len(graphs.GraphOf), graphs.Adjacency.Entries(), graphs.Classes)
		return nil, graphs, nil
	}
	for _, note := range g.Notes {
		c.Logf("note: %s", note)
	}
	_, features := g.Features.Dims()
	c.Logf("graph: %s: %d nodes (%d train, %d val, %d test), %d directed edges, %d features, %d classes",
		name, g.Nodes(), len(g.Train), len(g.Val), len(g.Test), g.Adjacency.Entries(), features, g.Classes)
	return g, nil, nil
}
