package train

import (
	"cmp"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
)

// checkLinks returns g with EdgeTypes, which one that was built by hand may lack.
func checkLinks(g *dataset.Graph) (*dataset.Graph, error) {
	if _, err := checkGraph(g); err != nil {
		return nil, err
	}
	if g.Task != dataset.Link {
		return nil, errs.Argument("the data was read for the task %.100q, and this call is for %q: see dataset.Options.Task", cmp.Or(g.Task, dataset.Classify), dataset.Link)
	}
	if g.EdgeTypes == nil {
		listed := *g
		source, target := endsOf(g.Adjacency)
		listed.EdgeTypes, listed.Directed = []dataset.EdgeType{{Name: "edge", TypedEdges: hostcsr.TypedEdges{Source: source, Target: target}}}, isDirected(g)
		g = &listed
	}
	if g.On < 0 || g.On >= len(g.EdgeTypes) {
		return nil, errs.Argument("On is %d, and there are %d EdgeTypes", g.On, len(g.EdgeTypes))
	}
	for _, e := range g.EdgeTypes {
		if err := checkLinkType(e, nodeTypesOf(g)); err != nil {
			return nil, errs.In("the edges "+shown(e.Name), err)
		}
	}
	return g, nil
}

func checkLinkType(e dataset.EdgeType, types []dataset.NodeType) error {
	within := func(list []int32, first, count int) bool {
		return !slices.ContainsFunc(list, func(k int32) bool { return int(k) < first || int(k) >= first+count })
	}
	switch lines := len(e.Source); {
	case min(e.From, e.To) < 0 || max(e.From, e.To) >= len(types):
		return errs.Argument("From is %d and To is %d, and there are %d types of node", e.From, e.To, len(types))
	case e.Time != nil && len(e.Time) != lines || slices.ContainsFunc(e.Time, func(t float64) bool { return !finite(t) }):
		return errs.Argument("Time must be nil, or have a finite number for each of the %d", lines)
	case !within(slices.Concat(e.Train, e.Val, e.Test), 0, lines):
		return errs.Argument("a split lists one that is not among the %d", lines)
	}
	from, to := types[e.From], types[e.To]
	for _, p := range []pairs{{e.Source, e.Target}, pairsOf(e.ValNegatives), pairsOf(e.TestNegatives)} {
		if len(p.source) != len(p.target) || !within(p.source, from.First, from.Nodes) || !within(p.target, to.First, to.Nodes) {
			return errs.Argument("they and their negatives need as many sources as targets, of the types From and To")
		}
	}
	return nil
}

func pairsOf(n *dataset.Negatives) pairs {
	if n == nil {
		return pairs{}
	}
	return pairs{n.Source, n.Target}
}

// someEdges returns what a model of links takes of some lines of e.
func someEdges(e dataset.EdgeType, lines []int32) dataset.EdgeType {
	return dataset.EdgeType{Name: e.Name, From: e.From, To: e.To, TypedEdges: hostcsr.TypedEdges{Source: ids.Pick(e.Source, lines), Target: ids.Pick(e.Target, lines), Time: ids.Pick(e.Time, lines)}}
}

// without returns g with no edge of any type between two nodes that are a hidden pair, and none after a time.
func without(g *dataset.Graph, hidden pairs, until float64) (*dataset.Graph, error) {
	nodes, _ := g.Adjacency.Dims()
	set, err := hidden.bothWays().set(nodes)
	if err != nil {
		return nil, err
	}
	rest := *g
	rest.EdgeTypes = nil
	for _, e := range g.EdgeTypes {
		rest.EdgeTypes = append(rest.EdgeTypes, someEdges(e, slices.DeleteFunc(ids.Range(0, len(e.Source)), func(line int32) bool {
			return e.Time != nil && e.Time[line] > until || set.has(e.Source[line], e.Target[line])
		})))
	}
	return &rest, nil
}

// connected returns g with the Adjacency of its EdgeTypes, without weights, and with a relation for each.
func connected(g *dataset.Graph) (_ *dataset.Graph, err error) {
	m, r := *g, new(dataset.Relations)
	nodes, _ := g.Adjacency.Dims()
	for k, e := range g.EdgeTypes {
		edges := pairs{e.Source, e.Target}
		if e.From == e.To && !g.Directed {
			edges = edges.bothWays()
		}
		once, err := edges.reversed().matrix(nodes)
		if err != nil {
			return nil, err
		}
		source, target := endsOf(once)
		r.Source, r.Target = append(r.Source, source...), append(r.Target, target...)
		r.Relation, r.Names = append(r.Relation, slices.Repeat([]int32{int32(k)}, len(source))...), append(r.Names, e.Name)
	}
	if m.Adjacency, err = (pairs{r.Target, r.Source}).matrix(nodes); err == nil && !g.Directed {
		m.Adjacency, err = m.Adjacency.Symmetrize()
	}
	m.Relations, m.EdgeFeatures = r, nil
	return &m, err
}

// linkGraph returns all the edges of g, and its nodes' inputs, as the model of d takes them.
func (d *description) linkGraph(g *dataset.Graph) (_ *dataset.Graph, err error) {
	if g, err = checkLinks(g); err == nil {
		err = d.checkIDs(g)
	}
	if err != nil {
		return nil, err
	}
	if name := g.EdgeTypes[g.On].Name; name != string(d.Preparation.On) {
		return nil, errs.Argument("the model predicts the edges %s, and those of this graph are %s", shown(string(d.Preparation.On)), shown(name))
	}
	return d.inputsOf(g)
}

// inputsOf is [description.linkGraph] for a graph that has been checked.
func (d *description) inputsOf(g *dataset.Graph) (*dataset.Graph, error) {
	g, err := connected(g)
	if err != nil {
		return nil, err
	}
	return d.Preparation.match(g)
}
