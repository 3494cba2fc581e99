package nn

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Schema names the types of a graph's nodes and edges, as PyG's metadata does. Every
// list with an item for each type is in its order.
type Schema struct {
	Nodes []string
	Edges []EdgeType
}

// EdgeType is a kind of edge, which goes from the nodes of one type to those of another,
// or of the same.
type EdgeType struct{ From, Name, To string }

func (s Schema) check() error {
	if len(s.Edges) == 0 {
		return errs.Argument("the schema has no type of edge")
	}
	for i, name := range s.Nodes {
		if slices.Contains(s.Nodes[:i], name) {
			return errs.Argument("the schema has the type of node %q twice", name)
		}
	}
	seen := map[EdgeType]bool{}
	for _, e := range s.Edges {
		if seen[e] || !slices.Contains(s.Nodes, e.From) || !slices.Contains(s.Nodes, e.To) {
			return errs.Argument("the type of edge %q is listed twice, or has an end that is not among %q", e, s.Nodes)
		}
		seen[e] = true
	}
	return nil
}

func (s Schema) clone() Schema { return Schema{slices.Clone(s.Nodes), slices.Clone(s.Edges)} }

// TypedGraph is a graph of [TypedEdges], prepared on a device for [HGT]. It is immutable, and
// its memory grows with the edges and the nodes, not with nodes × types of edge.
//
// A sender is a node as the source of one type of edge. All its edges carry one message.
type TypedGraph[T dense.Float] struct {
	schema         Schema
	nodes, targets []int
	senders        *csr.Matrix[T]   // senders×nodes
	sizes          segments         // of the senders
	mask           *attention.Mask  // targets×senders
	repeats        *dense.Tensor[T] // the logarithm of how often each entry is listed; nil if all are known to be once
}

// NewTypedGraph prepares e on h's device. Its NodeType and Relation number the types of the schema,
// and it has no Weight. The nodes of one type have the rows of that type's features, in their order.
// It adds no reverse edges. The caller closes the result.
func NewTypedGraph[T dense.Float](h *handle.Handle, schema Schema, e TypedEdges) (*TypedGraph[T], error) {
	g := &TypedGraph[T]{schema: schema.clone()}
	err := schema.describes(e)
	if err == nil {
		g.nodes, e.Source = schema.byType(e, e.Sources, e.Source)
		g.targets, e.Target = schema.byType(e, e.Targets, e.Target)
		err = g.upload(h, e)
	}
	if err != nil {
		return nil, errs.In("nn.NewTypedGraph", errors.Join(err, g.Close()))
	}
	return g, nil
}

func (s Schema) describes(e TypedEdges) error {
	if err := cmp.Or(s.check(), e.Check()); err != nil {
		return err
	}
	types := 0
	if e.NodeType != nil {
		types = 1
	}
	for _, kind := range e.NodeType {
		types = max(types, int(kind)+1)
	}
	if err := s.fits(e.Relations, e.Sources, e.Targets, types, e.Weight != nil); err != nil {
		return err
	}
	for k := 0; k < len(e.Source) && e.NodeType != nil; k++ {
		if err := s.allows(csr.Join{Relation: int(e.Relation[k]), From: int(e.NodeType[e.Source[k]]), To: int(e.NodeType[e.Target[k]])}); err != nil {
			return fmt.Errorf("edge %d %w", k, err)
		}
	}
	return nil
}

// fits takes 0 types for a list without NodeType.
func (s Schema) fits(relations, sources, targets, types int, weights bool) error {
	switch {
	case relations != len(s.Edges) || targets > sources:
		return errs.Shape("there are %d relations for %d types of edge, and %d targets among %d nodes", relations, len(s.Edges), targets, sources)
	case weights:
		return errs.Argument("the edges have weights, which attention does not take")
	case types == 0 && len(s.Nodes) > 1 || types > len(s.Nodes):
		return errs.Argument("NodeType must give each node one of the types %q", s.Nodes)
	}
	return nil
}

// allows returns the end of a sentence about an edge that s does not allow.
func (s Schema) allows(j csr.Join) error {
	if kind, from, to := s.Edges[j.Relation], s.Nodes[j.From], s.Nodes[j.To]; from != kind.From || to != kind.To {
		return errs.Argument("is of the type %q, and goes from a %q to a %q", kind, from, to)
	}
	return nil
}

// byType counts the first n nodes of e by type, and gives the ends of the edges the numbers that
// they have when those nodes are listed one type after another.
func (s Schema) byType(e TypedEdges, n int, ends []int32) (counts []int, renumbered []int32) {
	if e.NodeType == nil {
		return []int{n}, ends
	}
	counts = make([]int, len(s.Nodes))
	numbers, first := make([]int32, n), make([]int32, len(counts)+1)
	for node, kind := range e.NodeType[:n] {
		numbers[node] = int32(counts[kind])
		counts[kind]++
	}
	for kind, count := range counts {
		first[kind+1] = first[kind] + int32(count)
	}
	renumbered = make([]int32, len(ends))
	for k, node := range ends {
		renumbered[k] = first[e.NodeType[node]] + numbers[node]
	}
	return counts, renumbered
}

func (g *TypedGraph[T]) upload(h *handle.Handle, e TypedEdges) error {
	from := pairUp(e, e.Source)
	n := len(from.nodes)
	g.sizes.onHost = from.sizes
	senders, err := hostcsr.New[T](n, e.Sources, countFrom(0, n+1), from.nodes, nil)
	if err != nil {
		return err
	}
	if g.senders, err = csr.Upload(h, senders); err != nil {
		return err
	}
	counted, err := hostcsr.FromCOO(e.Targets, n, e.Target, from.ofEdge, slices.Repeat([]float64{1}, len(e.Target)))
	if err != nil {
		return err
	}
	entries, err := csr.Upload(h, counted)
	if err != nil {
		return err
	}
	defer entries.Close()
	if g.mask, err = attention.FromPattern(h, entries.Pattern()); err != nil || counted.Entries() == len(e.Target) {
		return err
	}
	_, _, counts := counted.Raw()
	logs := make([]T, len(counts))
	for k, count := range counts {
		logs[k] = dense.Round[T](math.Log(count))
	}
	g.repeats, err = dense.FromSlice(h, logs, len(logs))
	return err
}

// Close frees g. It is safe twice, and on nil.
func (g *TypedGraph[T]) Close() error {
	if g == nil {
		return nil
	}
	return errors.Join(g.senders.Close(), g.mask.Close(), g.repeats.Close(), g.sizes.onDevice.Close())
}
