package dataset

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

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
	// .npy of float32 in C order, and not compressed, and likewise those of OGB's binary form. They can then be larger than
	// the memory, and processes share them. The caller closes the graph, and
	// until then must change neither their values nor the file.
	MapFeatures bool

	// HalfFeatures lets MapFeatures do the same for float16, as [Features.Half].
	HalfFeatures bool

	// Large gives a set in OGB's binary form [Graph.Neighbors] if its entries and nodes together
	// are over 2³¹−1. The first load writes them to a file beside data.npz, which all loads
	// then map, so the caller closes the graph. Package train takes it with a fanout.
	Large bool

	// ShardOver, if it has several ranks, reads only this rank's share of the features: with n
	// nodes, rank r of R has the rows from r·n/R up to (r+1)·n/R, both rounded down. The features
	// must be one matrix in a data folder, in a .npy or in pieces, of which a rank needs only
	// those with its rows. Package train takes such a graph for training nodes in batches.
	ShardOver Group

	// Columns, if not nil, are the features that a model was trained on. Columns of
	// those names are read as the same kinds, however few rows there are, and other
	// columns are left out unless they are in the features' own file. One that has
	// a Type counts for that type alone, and an [EdgeFeature] only for edges.
	Columns []Column

	// EdgeFeatures reads the further columns of the edges, or the edge_attr of a .npz, into
	// [Graph.EdgeFeatures] and [EdgeType.Features].
	EdgeFeatures bool

	// NoLabels leaves labels and splits unread and unchecked, as prediction needs none.
	// For [Link] the split of the edges is still read.
	NoLabels bool

	// NodeLabelNames and EdgeLabelNames, if not nil, fix the one-hot columns of a
	// collection, so that it fits a model that was trained on another. A kind that
	// they lack is an error.
	NodeLabelNames, EdgeLabelNames []string
}

// of returns o with only the Columns of one type of node or of edge.
func (o Options) of(typeName string, edges bool) Options {
	o.Columns = slices.DeleteFunc(slices.Clone(o.Columns), func(c Column) bool {
		return (c.Role == EdgeFeature) != edges || c.Type != "" && c.Type != typeName
	})
	return o
}

// open lists dir, which must hold a collection or else one graph.
func (o Options) open(dir string, collection bool) (*folder, error) {
	if o.MemoryLimit < 0 {
		return nil, errs.Argument("MemoryLimit is %d, which is negative", o.MemoryLimit)
	}
	if err := o.Task.check(); err != nil {
		return nil, err
	}
	f, err := openFolder(dir)
	switch {
	case err == nil && f.layout != DataFolder && o.shards():
		return nil, errs.Argument("%s is not a data folder with a features.npy, so its features cannot be sharded", dir)
	case err != nil || collection == f.layout.IsCollection():
		return f, err
	case !collection:
		return nil, errs.Argument("%s is a collection of graphs, not a data folder with one graph", dir)
	case f.layout == OGB && f.find("num-edge-list.csv") != "" && f.find("node-label.csv") == "":
		return f, nil // A collection of one, without labels, looks the same.
	}
	return nil, errs.Argument("%s is a data folder with one graph, not a collection in the layout of TU or OGB", dir)
}

// Load reads the graph in dir: a data folder, a set of Planetoid or of OGB, or one .npz or .graphml file.
func Load(dir string, options Options) (*Graph, error) {
	g, err := load(dir, options)
	if err != nil {
		return nil, errs.In("dataset.Load", err)
	}
	return g, nil
}

func load(dir string, options Options) (g *Graph, err error) {
	f, err := options.open(dir, false)
	if err != nil {
		return nil, err
	}
	if options.Task == "" && f.hasOGBLinks() {
		options.Task = Link
	}
	options.NoLabels = options.NoLabels || options.Task == Link
	switch f.layout {
	case Planetoid:
		g, err = loadPlanetoid(f, options)
	case OGB:
		g, err = loadOGB(f, options)
	case NPZ:
		g, err = loadNPZ(filepath.Join(f.dir, f.names[0]), f.set, options)
	default:
		g, err = loadDataFolder(f, options)
	}
	if err != nil {
		return nil, err
	}
	g.Task, g.Directed = cmp.Or(options.Task, g.Task, Classify), options.Directed
	switch {
	case g.Task == Link:
		if g.EdgeTypes == nil {
			g.EdgeTypes = []EdgeType{g.listEdges(defaultEdgeType, g.Directed)}
		}
		err = g.chooseLinks(options.On)
	case g.NodeTypes == nil && f.layout != DataFolder:
		_, err = options.chooseNodes([]string{defaultNodeType}, nil, 0)
	}
	if err != nil {
		return nil, errors.Join(errs.In(dir, err), g.Close())
	}
	g.describeNodes()
	return g, nil
}

// LoadCollection reads the folder dir, in the layout of TU or of OGB's sets of graphs. An edge
// that is listed twice keeps its last features, and an undirected one that is listed in one
// direction has them in both.
func LoadCollection(dir string, options Options) (*Collection, error) {
	c, err := loadCollection(dir, options)
	if err != nil {
		return nil, errs.In("dataset.LoadCollection", err)
	}
	c.Task = cmp.Or(options.Task, c.Task, Classify)
	return c, nil
}

func loadCollection(dir string, options Options) (*Collection, error) {
	switch f, err := options.open(dir, true); {
	case err != nil:
		return nil, err
	case options.Task == Link || options.On != "":
		return nil, errs.Argument("%s is a collection, in which whole graphs are predicted: -task link and -on are for one graph", dir)
	case f.layout == TU:
		return loadTU(f, options)
	default:
		return loadOGBGraphs(f, options)
	}
}
