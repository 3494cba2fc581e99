package dataset

import (
	"slices"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/hostcsr"
)

// NodeType is a range of a graph's nodes, with its own ids and features.
type NodeType struct {
	Name string

	// First is the number of its first node in the graph, and Nodes how many it has.
	First, Nodes int

	// Features has Nodes rows. It is nil if there are none.
	Features *Features
}

// EdgeType lists the edges of one file, as it has them. A line is a row of data, counted from 0.
type EdgeType struct {
	Name string

	// From and To are the types of the sources and the targets, as indices of
	// [Graph.NodeTypes]. They are 0 if that is nil.
	From, To int

	// TypedEdges has an edge for each line, between the whole graph's nodes, and no relations. No
	// reverse is added, and a line that is repeated stays so. Its Time is a number as it is
	// written, and a date as seconds since the start of 1970, in UTC.
	hostcsr.TypedEdges

	// Train, Val and Test list the lines of each split in rising order. All are nil
	// unless the files give a split.
	Train, Val, Test []int32

	// Features has a row for each line. It is nil if the file has no further columns,
	// and without [Options.EdgeFeatures].
	Features *Features

	// ValNegatives and TestNegatives are nil unless the files give them, as OGB's do.
	ValNegatives, TestNegatives *Negatives
}

// Negatives are pairs of nodes, by their numbers in the whole graph, that the edges
// of a split are to be ranked against.
type Negatives struct {
	Source, Target []int32

	// PerEdge is 0 if every edge is ranked against all the pairs. Otherwise the first
	// PerEdge pairs belong to the split's first edge, the next to its second, and so on.
	PerEdge int
}

// NodeID returns the type of one of g's nodes, as an index of NodeTypes or else 0, and
// its id as the files have it. The type is −1 if there is no such node.
func (g *Graph) NodeID(node int) (nodeType int, id string) {
	if node < 0 || node >= g.Nodes() {
		return -1, ""
	}
	for k, t := range g.NodeTypes {
		if node >= t.First+t.Nodes {
			continue
		}
		if g.NodeNames == nil {
			return k, strconv.Itoa(node - t.First)
		}
		return k, strings.TrimPrefix(g.NodeNames[node], t.Name+":")
	}
	return 0, g.nodeName(node)
}

// NodeFinder returns the inverse of [Graph.NodeID], which any goroutine may call. It
// makes a table of all the ids, so keep the function for later searches.
func (g *Graph) NodeFinder() func(nodeType int, id string) (node int, ok bool) {
	nodes := make([]map[string]int32, max(len(g.NodeTypes), 1))
	for k := range nodes {
		nodes[k] = map[string]int32{}
	}
	for node := range g.Nodes() {
		k, id := g.NodeID(node)
		nodes[k][id] = int32(node)
	}
	return func(nodeType int, id string) (int, bool) {
		if nodeType < 0 || nodeType >= len(nodes) {
			return 0, false
		}
		node, ok := nodes[nodeType][id]
		return int(node), ok
	}
}

func (g *Graph) nodeName(node int) string {
	if g.NodeNames == nil {
		return strconv.Itoa(node)
	}
	return g.NodeNames[node]
}

// first returns the number of the first node of a type.
func (g *Graph) first(nodeType int) int {
	if g.NodeTypes == nil {
		return 0
	}
	return g.NodeTypes[nodeType].First
}

// describeNodes gives the lists of edges the number of nodes and their types, which they share.
func (g *Graph) describeNodes() {
	var types []int32
	for k, t := range g.NodeTypes {
		types = append(types, slices.Repeat([]int32{int32(k)}, t.Nodes)...)
	}
	describe := func(e *hostcsr.TypedEdges) { e.Sources, e.Targets, e.NodeType = g.Nodes(), g.Nodes(), types }
	for k := range g.EdgeTypes {
		describe(&g.EdgeTypes[k].TypedEdges)
	}
	if g.Relations != nil {
		describe(g.Relations)
	}
}

// shifted adds to each of the nodes, in place.
func shifted(nodes []int32, by int) []int32 {
	for k := range nodes {
		nodes[k] += int32(by)
	}
	return nodes
}

// joinTypes makes one graph of the nodes of each type, of which parts[on] has any labels.
func joinTypes(names []string, parts []*Graph, on int, options Options) (*Graph, error) {
	if len(parts) == 1 {
		return parts[0], nil
	}
	labelled := parts[on]
	g := &Graph{Task: labelled.Task, On: on, Classes: labelled.Classes, LabelNames: labelled.LabelNames, RandomSplit: labelled.RandomSplit}
	for k, part := range parts {
		g.NodeTypes = append(g.NodeTypes, NodeType{names[k], g.Nodes(), part.Nodes(), part.Features})
		g.Labels, g.NodeNames = append(g.Labels, part.Labels...), slices.Grow(g.NodeNames, part.Nodes())
		for node := range part.Nodes() {
			g.NodeNames = append(g.NodeNames, names[k]+":"+part.nodeName(node))
		}
	}
	for k, split := range labelled.splits() {
		*g.splits()[k] = shifted(*split, g.first(on))
	}
	if t := labelled.Targets; t != nil {
		var err error
		if g.Targets, err = unknownTargets(g.Nodes(), t.Cols, options.MemoryLimit); err != nil {
			return nil, err
		}
		copy(g.Targets.Values[g.first(on)*t.Cols:], t.Values)
	}
	return g, nil
}
