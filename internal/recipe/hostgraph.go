package recipe

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/nn"
)

// HostGraph is a graph in Go memory that can grow, and that prepares a node's edges for a
// model only when they are read. A row never changes: an addition puts a new one in its place.
type HostGraph struct {
	form      Edges
	weighted  bool
	relations int     // without the inverse ones; 0 unless the model takes them
	symmetric []int32 // those relations that are their own inverse, which only a block says
	nodes     int

	starts  []int64 // of the rows of the nodes that it began with
	all     row
	roots   []float64 // of their degrees, if the model normalises
	changed map[int32]row
}

// row is the edges that reach a node, by rising source.
type row struct {
	sources, relations []int32   // the second may be nil
	weights            []float32 // may be nil
}

// Edge is one of a [HostGraph].
type Edge struct {
	Source, Target, Relation int32
	Weight                   float32
}

func compareEdges(a, b Edge) int {
	return cmp.Or(cmp.Compare(a.Target, b.Target), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Relation, b.Relation))
}

// NewHostGraph borrows an adjacency matrix. Its values count only if the graph is weighted.
func NewHostGraph(form Edges, a *hostcsr.Matrix[float32], weighted bool) *HostGraph {
	rowPtr, sources, weights := a.Raw()
	starts := make([]int64, max(len(rowPtr), 1))
	for node, start := range rowPtr {
		starts[node] = int64(start)
	}
	if !weighted {
		weights = nil
	}
	return newHostGraph(form, starts, row{sources: sources, weights: weights}, weighted)
}

// NewLargeHostGraph is [NewHostGraph] for a graph that is too large for a matrix.
func NewLargeHostGraph(form Edges, n *dataset.Neighbors) *HostGraph {
	return newHostGraph(form, n.Offsets, row{sources: n.Sources}, false)
}

func newHostGraph(form Edges, starts []int64, all row, weighted bool) *HostGraph {
	g := &HostGraph{form: form, weighted: weighted, nodes: len(starts) - 1, starts: starts, all: all, changed: map[int32]row{}}
	for node := int32(0); form.Normalize && int(node) < g.nodes; node++ {
		g.roots = append(g.roots, g.rootOf(node, g.row(node)))
	}
	return g
}

// NewRelationalGraph is [NewHostGraph] for a model that takes relations.
func NewRelationalGraph(e nn.TypedEdges, symmetric []int32, weighted bool) (*HostGraph, error) {
	if len(e.Source) != len(e.Target) || len(e.Source) != len(e.Relation) {
		return nil, errs.Shape("there are %d sources, %d targets and %d relations", len(e.Source), len(e.Target), len(e.Relation))
	}
	if err := memlimit.Check(64*int64(len(e.Source)), 0, "sorting %d edges", len(e.Source)); err != nil {
		return nil, err
	}
	g := &HostGraph{form: Edges{Form: AsRelations}, weighted: weighted, relations: e.Relations, symmetric: symmetric, nodes: e.Targets, changed: map[int32]row{}}
	edges := make([]Edge, len(e.Source), 2*len(e.Source))
	for k, source := range e.Source {
		if edges[k] = (Edge{source, e.Target[k], e.Relation[k], 1}); e.Weight != nil {
			edges[k].Weight = float32(e.Weight[k])
		}
		if min(source, e.Target[k]) < 0 || int(max(source, e.Target[k])) >= g.nodes {
			return nil, errs.Argument("edge %d goes from %d to %d, and there are %d nodes", k, source, e.Target[k], g.nodes)
		}
	}
	edges = g.sorted(edges)
	g.all, g.starts = g.rowOf(edges), make([]int64, g.nodes+1)
	for _, e := range edges {
		g.starts[e.Target+1]++
	}
	for node := range g.nodes {
		g.starts[node+1] += g.starts[node]
	}
	return g, nil
}

// sorted returns the edges in order, with their inverses if the model takes relations.
func (g *HostGraph) sorted(edges []Edge) []Edge {
	if g.form.Form == AsRelations {
		for _, e := range edges {
			edges = append(edges, Edge{e.Target, e.Source, e.Relation + int32(g.relations), e.Weight})
		}
	}
	slices.SortFunc(edges, compareEdges)
	return edges
}

func (g *HostGraph) rowOf(edges []Edge) (r row) {
	for _, e := range edges {
		if r.sources = append(r.sources, e.Source); g.weighted {
			r.weights = append(r.weights, e.Weight)
		}
		if g.form.Form == AsRelations {
			r.relations = append(r.relations, e.Relation)
		}
	}
	return r
}

// Nodes returns their number.
func (g *HostGraph) Nodes() int { return g.nodes }

// Sources returns those of the edges that reach a node, in rising order.
func (g *HostGraph) Sources(node int32) []int32 { return g.row(node).sources }

func (g *HostGraph) row(node int32) row {
	if r, ok := g.changed[node]; ok || int(node) >= len(g.starts)-1 || g.form.Form == Unused {
		return r
	}
	r, lo, hi := g.all, g.starts[node], g.starts[node+1]
	if r.sources = r.sources[lo:hi]; r.relations != nil {
		r.relations = r.relations[lo:hi]
	}
	if r.weights != nil {
		r.weights = r.weights[lo:hi]
	}
	return r
}

func (r row) edge(target int32, k int) Edge {
	e := Edge{Source: r.sources[k], Target: target, Weight: 1}
	if r.relations != nil {
		e.Relation = r.relations[k]
	}
	if r.weights != nil {
		e.Weight = r.weights[k]
	}
	return e
}

func (r row) degree() (sum float64) {
	if r.weights == nil {
		return float64(len(r.sources))
	}
	for _, w := range r.weights {
		sum += float64(w)
	}
	return sum
}

// getsLoop tells whether the model adds a self-loop to a node's row.
func (g *HostGraph) getsLoop(node int32, r row) bool {
	_, has := slices.BinarySearch(r.sources, node)
	return g.form.SelfLoops && !has
}

func (g *HostGraph) rootOf(node int32, r row) float64 {
	if g.getsLoop(node, r) {
		return math.Sqrt(r.degree() + 1)
	}
	return math.Sqrt(r.degree())
}

func (g *HostGraph) root(node int32) float64 {
	if r, ok := g.changed[node]; ok || int(node) >= len(g.roots) {
		return g.rootOf(node, r)
	}
	return g.roots[node]
}

// Joins tells whether an edge goes from source to target, or with eitherWay also back.
func (g *HostGraph) Joins(source, target int32, eitherWay bool) bool {
	r := g.row(target)
	for k, _ := slices.BinarySearch(r.sources, source); k < len(r.sources) && r.sources[k] == source; k++ {
		if eitherWay || r.relations == nil || int(r.relations[k]) < g.relations {
			return true
		}
	}
	return false
}

// Growth is an addition to a [HostGraph] that is yet to be made.
type Growth struct {
	nodes int
	rows  map[int32]row
}

// Plan prepares the addition of so many nodes, and of some edges, and only reads g. An edge
// that is there already gains the weight of the new one. Name gives a node's for a message.
func (g *HostGraph) Plan(nodes int, edges []Edge, name func(node int32) string) (Growth, error) {
	growth := Growth{nodes, map[int32]row{}}
	for edges = g.sorted(slices.Clone(edges)); len(edges) > 0 && g.form.Form != Unused; {
		node := edges[0].Target
		var all []Edge
		old := g.row(node)
		for k := range old.sources {
			all = append(all, old.edge(node, k))
		}
		for ; len(edges) > 0 && edges[0].Target == node; edges = edges[1:] {
			all = append(all, edges[0])
		}
		r := g.rowOf(merged(all))
		switch degree := r.degree(); {
		case degree-degree != 0:
			return Growth{}, errs.Argument("the weights of the edges of %s would be too large", name(node))
		case degree < 0 && g.form.Normalize:
			return Growth{}, errs.Argument("%s would have a negative degree, whose square root the model takes", name(node))
		}
		growth.rows[node] = r
	}
	return growth, nil
}

// merged sorts the edges, and sums the weights of those that are the same.
func merged(edges []Edge) []Edge {
	slices.SortStableFunc(edges, compareEdges)
	distinct := edges[:1]
	for _, e := range edges[1:] {
		if last := &distinct[len(distinct)-1]; compareEdges(*last, e) == 0 {
			last.Weight += e.Weight
		} else {
			distinct = append(distinct, e)
		}
	}
	return distinct
}

// Grow makes an addition that was planned since the last.
func (g *HostGraph) Grow(growth Growth) {
	g.nodes += growth.nodes
	maps.Copy(g.changed, growth.rows)
}
