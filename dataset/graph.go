package dataset

import "github.com/edgewise-go/edgewise/hostcsr"

// NoLabel is the label of a node or a graph whose class is not known.
const NoLabel = -1

// Graph is a graph with what is to be predicted of its nodes or its edges.
type Graph struct {
	// Task is what the labels were read for. If it is empty, it is [Classify].
	Task Task

	// On is the type to predict. For [Link] it is an index of EdgeTypes. For the other
	// tasks it is the index in NodeTypes of the type with the labels, or else 0.
	On int

	// NodeTypes is nil if the nodes are of one type. Otherwise its ranges follow each
	// other, and cover the graph.
	NodeTypes []NodeType

	// EdgeTypes is set for [Link], and where the files describe several types of node
	// or of edge. It is sorted by name.
	EdgeTypes []EdgeType

	// Adjacency is nodes×nodes, and has the edge from a source to a target at
	// (target, source), so that Adjacency·x carries messages along the edges. It
	// has no values if the edges have no weights. No loops are added, and it is
	// not normalised. For [Link], neither it nor Relations joins two nodes, in either
	// direction, that an edge of the Val or Test of an [EdgeType] joins.
	Adjacency *hostcsr.Matrix[float32]

	// Neighbors takes the place of Adjacency, which is then nil, in a graph that is too large
	// for a matrix: see [Options.Large].
	Neighbors *Neighbors

	// Directed tells that Adjacency has the edges only as they were listed, even if
	// each of them happens to have its reverse.
	Directed bool

	// EdgeFeatures has a row for each entry of Adjacency, from the further columns of
	// the edges: the mean of the lines that make the entry. It is nil if there are none,
	// and without [Options.EdgeFeatures].
	EdgeFeatures *Features

	// Relations is nil unless the edges are of several kinds. Adjacency then has
	// the edges of all kinds, once each.
	Relations *Relations

	// Features has a row for each node, and is not normalised. It is nil if there
	// are none, and with NodeTypes, which have their own.
	Features *Features

	// NodeNames holds the id that the files give each node. It is nil if those are
	// the nodes' numbers. With NodeTypes it is the type and the id, as in "item:7":
	// see [Graph.NodeID].
	NodeNames []string

	// Labels holds the class of each node, or NoLabel, as all are for any task but [Classify].
	Labels []int32

	// Targets is set for [Multilabel], with 0 or 1, and for [Regress]. It has a row for
	// each node and a column for each of LabelNames, and NaN where a value is not known.
	Targets *Dense

	// Classes is the number of classes for [Classify], and else 0. LabelNames is what
	// the files call each class, or each column of Targets.
	Classes    int
	LabelNames []string

	// Train, Val and Test list the nodes of each split in rising order. They
	// share no node, all their nodes have a label or a known target, and any
	// of them may be empty.
	Train, Val, Test []int32

	// RandomSplit tells that the files have no split, and that this one was drawn
	// from [Options.SplitSeed].
	RandomSplit bool

	// Columns lists every column of the files of a data folder, with its role.
	Columns []Column

	// Description is a graph.yaml that reads the data folder in the same way. It is
	// empty for a published set.
	Description string

	// Notes are sentences for the user on what the files lack or leave unused.
	Notes []string
}

// Nodes returns the number of nodes.
func (g *Graph) Nodes() int {
	if g == nil {
		return 0
	}
	if g.Adjacency != nil { // A graph that was built for prediction has no labels.
		nodes, _ := g.Adjacency.Dims()
		return nodes
	}
	if g.Neighbors != nil {
		return g.Neighbors.Nodes()
	}
	return len(g.Labels)
}

// Entries returns the number of directed edges, in Adjacency or Neighbors.
func (g *Graph) Entries() int {
	if g == nil {
		return 0
	}
	if g.Neighbors != nil {
		return len(g.Neighbors.Sources)
	}
	return g.Adjacency.Entries()
}

// Relations lists directed edges that each have a kind: edge k goes from Source[k]
// to Target[k], and is of the relation Names[Relation[k]]. Two nodes can be joined
// by several relations. The edges are distinct, and sorted by relation, target and
// source, and have no Weight and no Time. No inverse edges are added, whatever [Options] says.
// Packages nn and sample take it as it is.
type Relations = hostcsr.TypedEdges
