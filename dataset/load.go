package dataset

import (
	"path/filepath"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Options adjusts [Load] and [LoadCollection].
type Options struct {
	// Task is what the labels are read for. If it is empty, it is a published set's
	// own task, or else [Classify].
	Task Task

	// On names the type of node, or for [Link] of edge, to predict, where several could be meant.
	On string

	// Directed sends messages along an edge only from its source to its target.
	Directed bool

	// SplitSeed decides the split of a graph whose files have none.
	SplitSeed uint64

	// MemoryLimit is the most bytes that reading one file may take. Zero stands
	// for the memory limit of package hostcsr.
	MemoryLimit int64

	// MapFeatures leaves the features of a data folder in their file, if that is a
	// .npy of float32 in C order, and not compressed. They can then be larger than
	// the memory, and processes share them. The caller closes the graph, and
	// until then must change neither their values nor the file.
	MapFeatures bool

	// Columns, if not nil, are the features that a model was trained on. Columns of
	// those names are read as the same kinds, however few rows there are, and other
	// columns are left out unless they are in the features' own file.
	Columns []Column

	// EdgeFeatures reads the further columns of the edges, or the edge_attr of a .npz, into [Graph.EdgeFeatures].
	EdgeFeatures bool

	// NoLabels leaves labels and splits unread and unchecked, as prediction needs none.
	NoLabels bool

	// NodeLabelNames and EdgeLabelNames, if not nil, fix the one-hot columns of a
	// collection, so that it fits a model that was trained on another. A kind that
	// they lack is an error.
	NodeLabelNames, EdgeLabelNames []string
}

// open lists dir, which must hold a collection or else one graph.
func (o Options) open(dir string, collection bool) (*folder, error) {
	f, err := openFolder(dir)
	switch {
	case o.MemoryLimit < 0:
		return nil, errs.Argument("MemoryLimit is %d, which is negative", o.MemoryLimit)
	case err != nil || collection == (f.layout == TU):
		return f, err
	case f.layout == TU:
		return nil, errs.Argument("%s is a collection of graphs in the TU layout, not a data folder with one graph", dir)
	}
	return nil, errs.Argument("%s is a data folder with one graph, not a collection in the TU layout", dir)
}

// Load reads the graph in dir: a data folder, a set of Planetoid or of OGB, or one .npz or .graphml file.
func Load(dir string, options Options) (*Graph, error) {
	g, err := load(dir, options)
	if err != nil {
		return nil, errs.In("dataset.Load", err)
	}
	g.Directed = options.Directed
	return g, nil
}

func load(dir string, options Options) (*Graph, error) {
	f, err := options.open(dir, false)
	switch {
	case err != nil:
		return nil, err
	case f.layout == Planetoid:
		return loadPlanetoid(f, options)
	case f.layout == OGB:
		return loadOGB(f, options)
	case f.layout == NPZ:
		return loadNPZ(filepath.Join(f.dir, f.names[0]), f.set, options)
	}
	return loadDataFolder(f, options)
}

// connect returns the adjacency matrix of a list of edges.
func connect(nodes int, source, target []int32, weights []float32, options Options) (*hostcsr.Matrix[float32], error) {
	m, err := hostcsr.FromCOO(nodes, nodes, target, source, weights)
	if err != nil || options.Directed {
		return m, err
	}
	return m.Symmetrize()
}
