package train

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/num"
)

// checkGraph checks all of g but its labels and splits, and returns its nodes.
func checkGraph(g *dataset.Graph) (nodes int, err error) {
	switch {
	case g == nil || g.Adjacency == nil && g.Neighbors == nil:
		return 0, errs.Argument("the graph or its Adjacency is nil")
	case g.Neighbors == nil:
	case g.Adjacency != nil || g.NodeTypes != nil || g.EdgeTypes != nil || g.Relations != nil || g.EdgeFeatures != nil || g.Task == dataset.Link:
		return 0, errs.Argument("a graph with Neighbors has no Adjacency, types, relations or features of edges, and is not for links")
	default:
		if err := g.Neighbors.Check(); err != nil {
			return 0, err
		}
	}
	nodes = g.Nodes()
	if rows, cols := g.Adjacency.Dims(); rows != cols {
		return 0, errs.Shape("Adjacency is %dx%d, not square", rows, cols)
	}
	if len(g.NodeNames) != 0 && len(g.NodeNames) != nodes {
		return 0, errs.Shape("the graph has %d nodes and %d NodeNames", nodes, len(g.NodeNames))
	}
	rowPtr, colIdx, weights := g.Adjacency.Raw()
	if e := cpu.FirstNotFinite(weights); e >= 0 {
		return 0, errs.Argument("the edge from %s to %s has the weight %v", nodeName(g, int(colIdx[e])), nodeName(g, rowOf(rowPtr, e)), weights[e])
	}
	return nodes, cmp.Or(checkNodeTypes(g, nodes), checkEdgeTypes(g, nodes))
}

func checkNodeTypes(g *dataset.Graph, nodes int) error {
	if g.NodeTypes != nil && g.Features != nil {
		return errs.Argument("the graph has both Features and NodeTypes, which have their own")
	}
	next := 0
	for _, t := range nodeTypesOf(g) {
		if t.First != next || t.Nodes < 0 || t.Nodes > nodes-next {
			break
		}
		if err := checkFeatures(t.Features, t.Nodes, "node", func(row int) string { return nodeName(g, t.First+row) }); err != nil {
			return err
		}
		next += t.Nodes
	}
	if next != nodes {
		return errs.Shape("the ranges of NodeTypes must follow each other, and cover the %d nodes", nodes)
	}
	return nil
}

func checkEdgeTypes(g *dataset.Graph, nodes int) error {
	outside := func(node int32) bool { return node < 0 || int(node) >= nodes }
	for _, e := range g.EdgeTypes {
		if len(e.Source) != len(e.Target) || slices.ContainsFunc(e.Source, outside) || slices.ContainsFunc(e.Target, outside) {
			return errs.Shape("the edges %s need as many sources as targets, all among the %d nodes", shown(e.Name), nodes)
		}
		if err := checkFeatures(e.Features, len(e.Source), "edge", strconv.Itoa); err != nil {
			return err
		}
	}
	return checkFeatures(g.EdgeFeatures, g.Adjacency.Entries(), "edge", strconv.Itoa)
}

func rowOf(rowPtr []int32, entry int) int {
	next, _ := slices.BinarySearch(rowPtr, int32(entry+1))
	return next - 1
}

// nodeName returns what the user calls a node, for a message.
func nodeName(g *dataset.Graph, node int) string {
	if len(g.NodeNames) == 0 {
		return strconv.Itoa(node)
	}
	return shown(g.NodeNames[node])
}

var word = regexp.MustCompile(`^\w{1,40}$`)

// shown quotes a name unless it is one short word.
func shown(name string) string {
	if word.MatchString(name) {
		return name
	}
	return fileio.Quote(name)
}

// checkFeatures checks those of so many nodes or edges, if there are any.
func checkFeatures(x *dataset.Features, count int, unit string, name func(row int) string) error {
	if x == nil {
		return nil
	}
	switch isDense := x.Dense != nil || x.Half != nil; {
	case (x.Sparse != nil) == isDense || x.Dense != nil && x.Half != nil:
		return errs.Argument("the features must be either Sparse or Dense, or else Half")
	case x.Shard != nil:
		return errs.Argument("the features are sharded, which is only for training on nodes with a fanout")
	}
	rows, cols := x.Dims()
	if rows != count || cols < 1 {
		return errs.Shape("the features are %dx%d, and there are %d %ss", rows, cols, count, unit)
	}
	stored := storedCount(x)
	if x.Sparse == nil && stored != rows*cols || x.Sparse != nil && stored != x.Sparse.Entries() {
		return errs.Shape("the %dx%d features have %d values, and need one for each element or entry", rows, cols, stored)
	}
	if e := firstNotFinite(x); e >= 0 {
		row := e / cols
		if x.Sparse != nil {
			rowPtr, _, _ := x.Sparse.Raw()
			row = rowOf(rowPtr, e)
		}
		return errs.Argument("the features hold %v, at %s %s", storedRange(x, e, e+1, nil)[0], unit, name(row))
	}
	if width := layOut(columnsOf(x)); width != cols {
		return errs.Shape("there are %d features, and their Columns encode %d", cols, width)
	}
	return nil
}

func firstNotFinite(x *dataset.Features) int {
	if x.Half != nil {
		return cpu.FirstNotFiniteHalf(x.Half.Values)
	}
	return cpu.FirstNotFinite(storedValues(x))
}

// storedValues is for features that are not in half precision.
func storedValues(x *dataset.Features) []float32 {
	if x.Sparse == nil {
		return x.Dense.Values
	}
	_, _, values := x.Sparse.Raw()
	return values
}

func storedCount(x *dataset.Features) int {
	if x.Half != nil {
		return len(x.Half.Values)
	}
	return len(storedValues(x))
}

// storedRange returns some of the values that x stores. It widens those in half precision into
// buffer, or into new memory if that is too short.
func storedRange(x *dataset.Features, lo, hi int, buffer []float32) []float32 {
	if x.Half == nil {
		return storedValues(x)[lo:hi]
	}
	buffer = slices.Grow(buffer[:0], hi-lo)[:hi-lo]
	num.Load(buffer, x.Half.Values[lo:hi], 1)
	return buffer
}

// asFeatures returns nil for nil.
func asFeatures(x *dataset.Dense) *dataset.Features {
	if x == nil {
		return nil
	}
	return &dataset.Features{Dense: x}
}

// checkCollection returns the features of c, which may be nil.
func checkCollection(c *dataset.Collection) (*dataset.Features, error) {
	if c == nil || c.Adjacency == nil {
		return nil, errs.Argument("the collection or its Adjacency is nil")
	}
	nodes := len(c.GraphOf)
	if rows, cols := c.Adjacency.Dims(); rows != nodes || cols != nodes {
		return nil, errs.Shape("Adjacency is %dx%d, and GraphOf has %d nodes", rows, cols, nodes)
	}
	if !slices.IsSorted(c.GraphOf) || nodes > 0 && (c.GraphOf[0] < 0 || int(c.GraphOf[nodes-1]) >= c.Graphs()) {
		return nil, errs.Argument("GraphOf must rise, within the %d graphs", c.Graphs())
	}
	x, e := asFeatures(c.Features), asFeatures(c.EdgeFeatures)
	if _, cols := x.Dims(); len(c.NodeLabelNames) > cols {
		return nil, errs.Shape("there are %d NodeLabelNames and %d features", len(c.NodeLabelNames), cols)
	}
	if _, cols := e.Dims(); e != nil && len(c.EdgeLabelNames) > cols {
		return nil, errs.Shape("there are %d EdgeLabelNames and %d features of the edges", len(c.EdgeLabelNames), cols)
	}
	_, err := checkGraph(&dataset.Graph{Adjacency: c.Adjacency, Features: x, EdgeFeatures: e})
	return x, err
}
