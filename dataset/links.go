package dataset

import (
	"slices"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
)

// listEdges returns the one type of edge of a graph that was read as a matrix. Unless it is
// directed, each pair is listed once, with the lower node first.
func (g *Graph) listEdges(name string, directed bool) EdgeType {
	t := EdgeType{Name: name}
	var entries []int32
	rowPtr, sources, weights := g.Adjacency.Raw()
	for target := range int32(g.Nodes()) {
		for e := rowPtr[target]; e < rowPtr[target+1]; e++ {
			if !directed && sources[e] > target {
				break
			}
			if t.Source, t.Target, entries = append(t.Source, sources[e]), append(t.Target, target), append(entries, e); weights != nil {
				t.Weight = append(t.Weight, float64(weights[e]))
			}
		}
	}
	if g.EdgeFeatures != nil {
		t.Features = &Features{Dense: g.EdgeFeatures.Dense.selectRows(entries)}
	}
	return t
}

// chooseLinks sets the type of edge to predict.
func (g *Graph) chooseLinks(on string) (err error) {
	var names []string
	var all, split []int
	for k, t := range g.EdgeTypes {
		if names, all = append(names, t.Name), append(all, k); t.Train != nil || t.Val != nil || t.Test != nil {
			split = append(split, k)
		}
	}
	if split == nil {
		split = all
	}
	g.On, err = choose("edge", on, names, split)
	return err
}

// allEdges is the edges of several types in one list.
type allEdges struct {
	source, target []int32
	weights        []float32 // nil unless some have weights, and then 1 for the others
	relation       []int32   // nil unless they are of several kinds
	relations      vocabulary
}

func (a *allEdges) add(e hostcsr.TypedEdges) {
	if e.Weight != nil && a.weights == nil {
		a.weights = slices.Repeat([]float32{1}, len(a.source))
	}
	for _, w := range e.Weight {
		a.weights = append(a.weights, float32(w))
	}
	if a.source, a.target = append(a.source, e.Source...), append(a.target, e.Target...); a.weights != nil {
		a.weights = append(a.weights, slices.Repeat([]float32{1}, len(a.source)-len(a.weights))...)
	}
}

// name makes one relation of the edges that have none yet.
func (a *allEdges) name(relation string) {
	a.relation = append(a.relation, slices.Repeat([]int32{a.relations.add(relation)}, len(a.source)-len(a.relation))...)
}

// holdOut drops every edge between two nodes that one of Val or Test joins. It returns the
// places that the others had.
func (a *allEdges) holdOut(types []EdgeType) (kept []int32) {
	pair := func(a, b int32) [2]int32 { return [2]int32{min(a, b), max(a, b)} }
	held := map[[2]int32]bool{}
	for _, t := range types {
		for _, line := range slices.Concat(t.Val, t.Test) {
			held[pair(t.Source[line], t.Target[line])] = true
		}
	}
	kept = make([]int32, 0, len(a.source))
	for k, source := range a.source {
		if !held[pair(source, a.target[k])] {
			kept = append(kept, int32(k))
		}
	}
	a.source, a.target, a.weights, a.relation = ids.Pick(a.source, kept), ids.Pick(a.target, kept), ids.Pick(a.weights, kept), ids.Pick(a.relation, kept)
	return kept
}

// connect gives g its Adjacency and its Relations.
func (a *allEdges) connect(g *Graph, options Options) (err error) {
	if g.Adjacency, err = connect(g.Nodes(), a.source, a.target, a.weights, options); err != nil || a.relation == nil {
		return err
	}
	r := &Relations{Names: a.relations.sorted()}
	r.Relations = len(r.Names)
	a.relations.renumber(a.relation, r.Names)
	edges := make([][3]int32, len(a.relation))
	for k := range edges {
		edges[k] = [3]int32{a.relation[k], a.target[k], a.source[k]}
	}
	slices.SortFunc(edges, func(a, b [3]int32) int { return slices.Compare(a[:], b[:]) })
	for _, e := range slices.Compact(edges) {
		r.Relation, r.Target, r.Source = append(r.Relation, e[0]), append(r.Target, e[1]), append(r.Source, e[2])
	}
	g.Relations = r
	return nil
}

// connect returns the adjacency matrix of a list of edges.
func connect(nodes int, source, target []int32, weights []float32, options Options) (*hostcsr.Matrix[float32], error) {
	m, err := hostcsr.FromCOO(nodes, nodes, target, source, weights)
	if err != nil || options.Directed {
		return m, err
	}
	return m.Symmetrize()
}
