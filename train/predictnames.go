package train

import (
	"cmp"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Node names a node as the files do.
type Node struct {
	// Type is empty in a graph with one type of node. Elsewhere an empty one stands for the
	// type that the model predicts, or at an end of an edge or a pair for the type that belongs there.
	Type string
	// ID is the node's number, from 0, where the files give it no other.
	ID string
}

// shown is for messages.
func (n Node) shown() string {
	if n.Type == "" {
		return "node " + shown(n.ID)
	}
	return shown(n.Type) + " " + shown(n.ID)
}

// nodeNames has the names of a graph's nodes, and of those that were added to it.
type nodeNames struct {
	graph   *dataset.Graph
	types   []string
	inGraph func(nodeType int, id string) (node int, ok bool)
	added   []Node
	numbers map[Node]int32 // of those
}

func newNodeNames(g *dataset.Graph) nodeNames {
	n := nodeNames{graph: g, inGraph: g.NodeFinder(), numbers: map[Node]int32{}}
	for _, t := range nodeTypesOf(g) {
		n.types = append(n.types, t.Name)
	}
	return n
}

func (n *nodeNames) of(node int32) Node {
	if k := int(node) - n.graph.Nodes(); k >= 0 {
		return n.added[k]
	}
	nodeType, id := n.graph.NodeID(int(node))
	return Node{n.types[nodeType], id}
}

func (n *nodeNames) find(node Node) (int32, bool) {
	if number, ok := n.inGraph(slices.Index(n.types, node.Type), node.ID); ok {
		return int32(number), true
	}
	number, ok := n.numbers[node]
	return number, ok
}

// findAll takes nodes of a type if they name none, and with only refuses any other.
func (n *nodeNames) findAll(nodes []Node, nodeType string, only bool) ([]int32, error) {
	numbers := make([]int32, len(nodes))
	for i, node := range nodes {
		var err error
		if numbers[i], err = findNode(n.find, node, nodeType, only); err != nil {
			return nil, err
		}
	}
	return numbers, nil
}

func findNode(find func(Node) (int32, bool), node Node, nodeType string, only bool) (int32, error) {
	node.Type = cmp.Or(node.Type, nodeType)
	number, ok := find(node)
	switch {
	case !ok:
		return 0, errs.Argument("the graph has no %s", node.shown())
	case only && node.Type != nodeType:
		return 0, errs.Argument("%s is not of the type %s", node.shown(), shown(nodeType))
	}
	return number, nil
}

func (n *nodeNames) add(nodes []Node) {
	for _, node := range nodes {
		n.numbers[node], n.added = int32(n.graph.Nodes()+len(n.added)), append(n.added, node)
	}
}
