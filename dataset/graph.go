package dataset

import "github.com/edgewise-go/edgewise/hostcsr"

// NoLabel is the label of a node whose class is not known.
const NoLabel = -1

// Graph is a graph whose nodes are to be classified.
type Graph struct {
	// Adjacency is nodes×nodes, and has the edge from a source to a target at
	// (target, source), so that Adjacency·x carries messages along the edges. It
	// has no values if the edges have no weights. No loops are added, and it is
	// not normalised.
	Adjacency *hostcsr.Matrix[float32]

	// Features is nodes×features, with values, and is not normalised.
	Features *hostcsr.Matrix[float32]

	// Labels holds the class of each node, or NoLabel.
	Labels []int32

	// Classes is one more than the greatest label.
	Classes int

	// Train, Val and Test list the nodes of each split in rising order. They
	// share no node, all their nodes have labels, and any of them may be empty.
	Train, Val, Test []int32
}

// Nodes returns the number of nodes.
func (g *Graph) Nodes() int {
	if g == nil {
		return 0
	}
	return len(g.Labels)
}
