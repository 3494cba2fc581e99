package dataset

import (
	"cmp"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Options adjusts [Load] and [LoadCollection].
type Options struct {
	// Directed sends messages along an edge only from its source to its target.
	Directed bool

	// MemoryLimit is the most bytes that reading one file may take. Zero stands
	// for the memory limit of package hostcsr.
	MemoryLimit int64

	// NodeLabelNames and EdgeLabelNames, if not nil, fix the one-hot columns of a
	// collection, so that it fits a model that was trained on another. A kind that
	// they lack is an error.
	NodeLabelNames, EdgeLabelNames []string
}

// open lists dir, which must have the given layout.
func (o Options) open(dir string, want Layout) (folder, error) {
	f, err := openFolder(dir)
	switch {
	case o.MemoryLimit < 0:
		return f, errs.Argument("MemoryLimit is %d, which is negative", o.MemoryLimit)
	case err != nil || f.layout == want:
		return f, err
	case f.layout == TU:
		return f, errs.Argument("%s is a collection of graphs in the TU layout, not a data folder with one graph", dir)
	}
	return f, errs.Argument("%s is a data folder with one graph, not a collection in the TU layout", dir)
}

// Load reads the data folder dir.
func Load(dir string, options Options) (*Graph, error) {
	g, err := load(dir, options)
	if err != nil {
		return nil, errs.In("dataset.Load", err)
	}
	return g, nil
}

func load(dir string, options Options) (*Graph, error) {
	f, err := options.open(dir, DataFolder)
	if err != nil {
		return nil, err
	}
	featuresPath, nodesPath := f.find("features.*"), f.find("nodes.*")
	if f.err != nil {
		return nil, f.err
	}
	g := &Graph{}
	if featuresPath != "" {
		if g.Features, err = readFeatures(featuresPath, options); err != nil {
			return nil, err
		}
	}
	rows, cols := g.Features.Dims()
	if strings.HasSuffix(plainName(f.edges), ".csv") {
		// A list of edges does not show the isolated nodes at the end.
		known := nodeCount{rows, cmp.Or(featuresPath, nodesPath)}
		if featuresPath == "" && nodesPath != "" {
			known.nodes, err = countNodes(nodesPath)
		}
		if err == nil {
			err = g.readRelations(f.edges, known, options)
		}
	} else {
		g.Adjacency, err = readEdges(f.edges, options)
	}
	if err != nil {
		return nil, err
	}
	nodes, _ := g.Adjacency.Dims()
	if g.Features != nil && rows != nodes {
		return nil, errs.Shape("%s is %dx%d, want a row for each of the %d nodes of %s", featuresPath, rows, cols, nodes, f.edges)
	}
	if g.Labels = slices.Repeat([]int32{NoLabel}, nodes); nodesPath == "" {
		return g, nil
	}
	return g, g.readNodes(nodesPath)
}

// readEdges returns the adjacency matrix. A file has the source as the row.
func readEdges(path string, options Options) (*hostcsr.Matrix[float32], error) {
	edges, err := readMatrix(path, hostcsr.ReadOptions{MemoryLimit: options.MemoryLimit, KeepPattern: true})
	if err != nil {
		return nil, err
	}
	if rows, cols := edges.Dims(); rows != cols {
		return nil, errs.Shape("%s is %dx%d, not square", path, rows, cols)
	}
	if options.Directed {
		return edges.Transpose()
	}
	return edges.Symmetrize()
}

// connect returns the adjacency matrix of a list of edges.
func connect(nodes int, source, target []int32, options Options) (*hostcsr.Matrix[float32], error) {
	m, err := hostcsr.FromCOO[float32](nodes, nodes, target, source, nil)
	if err != nil || options.Directed {
		return m, err
	}
	return m.Symmetrize()
}
