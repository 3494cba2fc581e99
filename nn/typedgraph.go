package nn

import (
	"errors"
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

// EdgeLists are the nodes and the edges of a graph with a [Schema]. The nodes of each
// type are numbered from 0.
type EdgeLists struct {
	// Nodes is the number of nodes of each type.
	Nodes []int
	// Targets is nil, or for a sampled block how many of the first nodes of each type receive.
	Targets []int
	// Edge k of type r goes from Source[r][k] to Target[r][k]. One that is listed twice
	// counts twice.
	Source, Target [][]int32
}

// TypedGraph is a graph of [EdgeLists], prepared on a device for [HGT]. It is immutable, and
// its memory grows with the edges and the nodes, not with nodes × types of edge.
//
// A sender is a node as the source of one type of edge. All its edges carry one message.
type TypedGraph[T dense.Float] struct {
	schema         Schema
	nodes, targets []int
	senders        *csr.Matrix[T]   // senders×nodes
	sizes          []int            // the senders of each type of edge, which are consecutive
	mask           *attention.Mask  // targets×senders
	repeats        *dense.Tensor[T] // the logarithm of how often each entry is listed; nil if all are once
}

// NewTypedGraph prepares the lists on h's device. It adds no reverse edges. The caller
// closes the result.
func NewTypedGraph[T dense.Float](h *handle.Handle, schema Schema, lists EdgeLists) (*TypedGraph[T], error) {
	if lists.Targets == nil {
		lists.Targets = lists.Nodes
	}
	g := &TypedGraph[T]{schema: schema.clone(), nodes: slices.Clone(lists.Nodes), targets: slices.Clone(lists.Targets)}
	e, err := lists.join(schema)
	if err == nil {
		err = g.upload(h, e)
	}
	if err != nil {
		return nil, errs.In("nn.NewTypedGraph", errors.Join(err, g.Close()))
	}
	return g, nil
}

// join checks the lists, and numbers the nodes of all types one after another.
func (l EdgeLists) join(s Schema) (e TypedEdges, err error) {
	if err := s.check(); err != nil {
		return e, err
	}
	if len(l.Nodes) != len(s.Nodes) || len(l.Targets) != len(s.Nodes) || len(l.Source) != len(s.Edges) || len(l.Target) != len(s.Edges) {
		return e, errs.Shape("Nodes is %v and Targets %v for %d types of node, and there are %d lists of sources and %d of targets for %d types of edge",
			l.Nodes, l.Targets, len(s.Nodes), len(l.Source), len(l.Target), len(s.Edges))
	}
	var firstSource, firstTarget []int32
	for i, n := range l.Nodes {
		if l.Targets[i] < 0 || l.Targets[i] > n || n > math.MaxInt32-e.Sources {
			return e, errs.Shape("%q has %d nodes and %d targets, after %d nodes of other types", s.Nodes[i], n, l.Targets[i], e.Sources)
		}
		firstSource, firstTarget = append(firstSource, int32(e.Sources)), append(firstTarget, int32(e.Targets))
		e.Sources, e.Targets = e.Sources+n, e.Targets+l.Targets[i]
	}
	e.Relations = len(s.Edges)
	for r, kind := range s.Edges {
		from, to := slices.Index(s.Nodes, kind.From), slices.Index(s.Nodes, kind.To)
		if len(l.Source[r]) != len(l.Target[r]) {
			return e, errs.Shape("%q has %d sources and %d targets", kind, len(l.Source[r]), len(l.Target[r]))
		}
		for k, source := range l.Source[r] {
			target := l.Target[r][k]
			if min(source, target) < 0 || int(source) >= l.Nodes[from] || int(target) >= l.Targets[to] {
				return e, errs.Argument("edge %d of %q goes from %d to %d, with %d sources and %d targets", k, kind, source, target, l.Nodes[from], l.Targets[to])
			}
			e.Source, e.Target, e.Relation = append(e.Source, firstSource[from]+source), append(e.Target, firstTarget[to]+target), append(e.Relation, int32(r))
		}
	}
	return e, nil
}

func (g *TypedGraph[T]) upload(h *handle.Handle, e TypedEdges) error {
	from := e.pairUp(e.Source)
	n := len(from.nodes)
	g.sizes = from.sizes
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
	return errors.Join(g.senders.Close(), g.mask.Close(), g.repeats.Close())
}
