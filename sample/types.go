package sample

import (
	"cmp"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// NodeType is the nodes of a batch that are of one type, in their order. The targets of any block
// come first, which is how nn.HGT takes them.
type NodeType[T dense.Float] struct {
	// Nodes counts each from the first node of the type in the graph. Rows has its place in [Batch.Nodes].
	Nodes, Rows *dense.Tensor[int32]
	// Features has a row for each, if they come from [ByType] and the type has any.
	Features *dense.Tensor[T]

	nodes []int32
}

// ByType joins dense features for each type of node, which they borrow, and which can differ in
// width and place. A type without any has nil. A batch has them in its Types, so only a loader and
// [Infer] can read them.
func ByType[T dense.Float](types ...*Features[T]) (*Features[T], error) {
	x := &Features[T]{types: append([]*Features[T]{}, types...), bring: func(c *core.Call, _ []int32) core.Array {
		c.Fail(errs.Argument("the features are by type: use those of one type"))
		return core.Array{}
	}}
	var err error
	for _, part := range types {
		if part != nil && (part.matrix != nil || part.types != nil) {
			err = errs.Argument("the features of a type are sparse, or are by type themselves")
		} else if part != nil {
			x.nodes, x.width, x.group = x.nodes+part.nodes, max(x.width, part.width), cmp.Or(x.group, part.group)
		}
	}
	return newFeatures("sample.ByType", err, x)
}

// checkFor fails c unless x is open, on its device, and has a row for each of the nodes of g.
func (x *Features[T]) checkFor(c *core.Call, g *Graph[T]) {
	check := func(x *Features[T], nodes int, whose string) {
		c.Fail(x.whileOpen(func() error { return nil }))
		if x.nodes != nodes {
			c.Fail(errs.Shape("the features are %dx%d, and %s has %d nodes", x.nodes, x.width, whose, nodes))
		}
		core.Optional(c, "the features", x.tensor)
	}
	switch types := max(len(g.firsts)-1, 0); {
	case x.types == nil:
		check(x, g.nodes(), theGraph)
	case len(x.types) != types || types == 0:
		c.Fail(errs.Shape("the features are for %d types of node, and the graph has %d", len(x.types), types))
	default:
		c.Fail(x.whileOpen(func() error { return nil }))
		for kind, part := range x.types {
			if part != nil {
				check(part, int(g.firsts[kind+1]-g.firsts[kind]), "their type")
			}
		}
	}
}

// typeOfEach returns nil if the nodes have no types.
func (g *Graph[T]) typeOfEach(nodes []int32) []int32 {
	kinds := listIf[int32](g.firsts != nil, int64(len(nodes)))
	for i := range kinds {
		kinds[i] = int32(g.typeOf(nodes[i]))
	}
	return kinds
}

// typesOf divides the nodes of a batch among the types.
func (g *Graph[T]) typesOf(c *core.Call, nodes, kinds []int32) []NodeType[T] {
	if g.firsts == nil {
		return nil
	}
	types, rows := make([]NodeType[T], len(g.firsts)-1), make([][]int32, len(g.firsts)-1)
	for row, node := range nodes {
		kind := kinds[row]
		types[kind].nodes, rows[kind] = append(types[kind].nodes, node-g.firsts[kind]), append(rows[kind], int32(row))
	}
	for kind := range types {
		t := &types[kind]
		t.Nodes, t.Rows = tensor[int32](core.UploadNew(c, t.nodes)), tensor[int32](core.UploadNew(c, rows[kind]))
	}
	return types
}

// addTo gives the types of a batch their features.
func (x *Features[T]) addTo(c *core.Call, types []NodeType[T], p pins[T]) {
	c.Fail(x.whileOpen(func() error { return nil }))
	for kind, part := range x.types {
		if part != nil && c.Err() == nil {
			types[kind].Features = tensor[T](p.take(c, part, types[kind].nodes))
		}
	}
}

func (t NodeType[T]) close() error {
	return cmp.Or(t.Nodes.Close(), t.Rows.Close(), t.Features.Close())
}
