package train

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// checkGraph checks all of g but its labels and splits, and returns its nodes.
func checkGraph(g *dataset.Graph) (nodes int, err error) {
	if g == nil || g.Adjacency == nil {
		return 0, errs.Argument("the graph or its Adjacency is nil")
	}
	nodes, cols := g.Adjacency.Dims()
	if nodes != cols {
		return 0, errs.Shape("Adjacency is %dx%d, not square", nodes, cols)
	}
	if len(g.NodeNames) != 0 && len(g.NodeNames) != nodes {
		return 0, errs.Shape("the graph has %d nodes and %d NodeNames", nodes, len(g.NodeNames))
	}
	rowPtr, colIdx, weights := g.Adjacency.Raw()
	if e := cpu.FirstNotFinite(weights); e >= 0 {
		return 0, errs.Argument("the edge from %s to %s has the weight %v", nodeName(g, int(colIdx[e])), nodeName(g, rowOf(rowPtr, e)), weights[e])
	}
	return nodes, checkFeatures(g, nodes)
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

func checkFeatures(g *dataset.Graph, nodes int) error {
	x := g.Features
	if x == nil {
		return nil
	}
	if (x.Sparse == nil) == (x.Dense == nil) {
		return errs.Argument("the features must be either Sparse or Dense")
	}
	rows, cols := x.Dims()
	if rows != nodes || cols < 1 {
		return errs.Shape("the features are %dx%d, and there are %d nodes", rows, cols, nodes)
	}
	values := storedValues(x)
	if x.Dense != nil && len(values) != rows*cols || x.Sparse != nil && len(values) != x.Sparse.Entries() {
		return errs.Shape("the %dx%d features have %d values, and need one for each element or entry", rows, cols, len(values))
	}
	if e := cpu.FirstNotFinite(values); e >= 0 {
		node := e / cols
		if x.Sparse != nil {
			rowPtr, _, _ := x.Sparse.Raw()
			node = rowOf(rowPtr, e)
		}
		return errs.Argument("the features hold %v, at node %s", values[e], nodeName(g, node))
	}
	if width := layOut(columnsOf(x)); width != cols {
		return errs.Shape("there are %d features, and their Columns encode %d", cols, width)
	}
	return nil
}

func storedValues(x *dataset.Features) []float32 {
	if x.Sparse == nil {
		return x.Dense.Values
	}
	_, _, values := x.Sparse.Raw()
	return values
}

func checkSplits(g *dataset.Graph, nodes int) error {
	if len(g.Train) == 0 {
		return errs.Argument("the graph has no nodes to train on")
	}
	if len(g.Labels) != nodes {
		return errs.Shape("the graph has %d nodes and %d labels", nodes, len(g.Labels))
	}
	names := []string{1: "Train", 2: "Val", 3: "Test"}
	splitOf := make([]uint8, nodes)
	for split, list := range [][]int32{1: g.Train, 2: g.Val, 3: g.Test} {
		for _, node := range list {
			if node < 0 || int(node) >= nodes {
				return errs.Argument("a split has node %d, and the graph has %d nodes", node, nodes)
			}
			switch label, other := g.Labels[node], int(splitOf[node]); {
			case label < 0 || int(label) >= g.Classes:
				return errs.Argument("node %s is in a split with label %d, and there are %d classes", nodeName(g, int(node)), label, g.Classes)
			case other == split:
				return errs.Argument("node %s is twice in %s", nodeName(g, int(node)), names[split])
			case other != 0:
				return errs.Argument("node %s is in both %s and %s, and the splits must share no node", nodeName(g, int(node)), names[other], names[split])
			}
			splitOf[node] = uint8(split)
		}
	}
	return nil
}

// featuresOf returns nil if c has none.
func featuresOf(c *dataset.Collection) *dataset.Features {
	if c.Features == nil {
		return nil
	}
	return &dataset.Features{Dense: c.Features}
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
	x := featuresOf(c)
	if _, cols := x.Dims(); len(c.NodeLabelNames) > cols {
		return nil, errs.Shape("there are %d NodeLabelNames and %d features", len(c.NodeLabelNames), cols)
	}
	_, err := checkGraph(&dataset.Graph{Adjacency: c.Adjacency, Features: x})
	return x, err
}

// labelNames returns the names of so many classes, which without any are their numbers.
func labelNames(names []string, classes int) ([]string, error) {
	if err := memlimit.Check(32*int64(classes), 0, "naming %d classes", classes); err != nil {
		return nil, err
	}
	if len(names) == 0 {
		for class := range classes {
			names = append(names, strconv.Itoa(class))
		}
	}
	if len(names) != classes {
		return nil, errs.Shape("there are %d classes and %d LabelNames", classes, len(names))
	}
	return names, nil
}
