package train

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// Pair is the two ends of a link that may come to be.
type Pair struct{ Source, Target Node }

// Recommendation is a target for a source, with the score that [Predictor.ScoreLinks] gives them.
type Recommendation struct {
	Target Node
	Score  float64
}

// ScoreLinks returns a logit for each pair, which is higher for a likelier link. If the run's metric
// was "auc" or "ap", its sigmoid is the probability of a link among as many links as random pairs.
// Otherwise only the order among the targets of one source means anything.
func (p *Predictor) ScoreLinks(pairs ...Pair) ([]float64, error) {
	const call = "Predictor.ScoreLinks"
	if err := p.check(recipe.Links); err != nil {
		return nil, errs.In(call, err)
	}
	var ends, nodes []int32
	var x towerRows
	find := func() ([]int32, error) {
		for _, pair := range pairs {
			source, err := findNode(p.names.find, pair.Source, p.links.from, true)
			if err != nil {
				return nil, err
			}
			target, err := findNode(p.names.find, pair.Target, p.links.to, true)
			if ends = append(ends, source, target); err != nil {
				return nil, err
			}
		}
		nodes = distinct(ends)
		return nodes, x.grow(p, len(nodes))
	}
	done := 0
	err := p.infer(recipe.Towers, find, func(rows []float32) error {
		done += copy(x.values[done:], rows)
		return nil
	})
	scores := make([]float64, len(pairs))
	for i := 0; i < len(pairs) && err == nil; i++ {
		source, _ := slices.BinarySearch(nodes, ends[2*i])
		target, _ := slices.BinarySearch(nodes, ends[2*i+1])
		if scores[i] = float64(x.logit(source, target)); !finite(scores[i]) {
			err = errNotFinite(pairs[i].Source.shown() + " with " + pairs[i].Target.shown())
		}
	}
	if err != nil {
		return nil, errs.In(call, err)
	}
	return scores, nil
}

// Recommend returns for each source its k best new targets, from the best down, or all if there are
// fewer. A target is not new if an edge of the predicted type joins the two, in either direction.
//
// The first call computes the embeddings of all sources and targets, and keeps them. After an
// addition the next call computes again those that it can have changed, or in a directed graph all.
func (p *Predictor) Recommend(k int, sources ...Node) ([][]Recommendation, error) {
	lists, err := p.recommend(k, sources)
	return lists, errs.In("Predictor.Recommend", err)
}

func (p *Predictor) recommend(k int, sources []Node) ([][]Recommendation, error) {
	err := p.check(recipe.Links)
	if err == nil {
		err = p.streams.check()
	}
	if err != nil {
		return nil, err
	}
	if k < 1 {
		return nil, errs.Argument("k is %d, and must be at least 1", k)
	}
	c := p.links
	p.mu.RLock()
	numbers, err := p.names.findAll(sources, c.from, true)
	nodes, edges := p.edges.Nodes(), len(c.added)
	p.mu.RUnlock()
	if err == nil {
		err = p.catchUp(nodes, edges)
	}
	if err != nil {
		return nil, err
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	lists, failures := make([][]Recommendation, len(sources)), make([]error, len(sources))
	parallel.For(len(sources), 1+1<<16/max(len(c.targets), 1), func(lo, hi int) {
		logits := make([]float32, len(c.targets))
		for i := lo; i < hi; i++ {
			if !c.rank(logits, numbers[i]) {
				failures[i] = errNotFinite(sources[i].shown() + " with some target")
			}
			for _, j := range ids.Top(logits, k) {
				lists[i] = append(lists[i], Recommendation{c.names[j], float64(logits[j])})
			}
		}
	})
	if err := cmp.Or(failures...); err != nil {
		return nil, err
	}
	return lists, nil
}

// towerRows has the two rows of [recipe.Network.Towers], side by side, for each of some nodes.
type towerRows struct {
	width  int // of one
	values []float32
}

func (x *towerRows) grow(p *Predictor, nodes int) error {
	_, both := p.model.reach(recipe.Towers)
	if err := memlimit.Check(4*int64(nodes)*int64(both), 0, "the embeddings of %d nodes", nodes); err != nil {
		return err
	}
	x.width, x.values = both/2, append(x.values, make([]float32, max(nodes*both-len(x.values), 0))...)
	return nil
}

func (x *towerRows) row(i int) []float32 { return x.values[2*i*x.width:][:2*x.width] }

func (x *towerRows) logit(source, target int) float32 {
	return blas32.Implementation().Sdot(x.width, x.row(source), 1, x.row(target)[x.width:], 1)
}

// catalog is what recommendations are made from. It follows the graph only when one is asked
// for, so that an addition stays cheap.
type catalog struct {
	from, to string      // the types of the sources and the targets
	added    []addedEdge // guarded by the predictor's lock

	mu           sync.RWMutex // guards what follows, and is taken before that lock
	nodes, edges int          // how many of the graph's nodes, and of added, it has followed
	towerRows                 // with a row for each node
	targets      []int32
	names        []Node            // of those
	known        *recipe.HostGraph // in which a node has an edge from each that it is linked to
}

type addedEdge struct {
	source, target int32
	predicted      bool
}

func newCatalog(g *dataset.Graph) (*catalog, error) {
	e, types := g.EdgeTypes[g.On], nodeTypesOf(g)
	known, err := pairs{e.Source, e.Target}.bothWays().matrix(g.Nodes())
	if err != nil {
		return nil, err
	}
	return &catalog{from: types[e.From].Name, to: types[e.To].Name, known: recipe.NewHostGraph(recipe.Edges{Form: recipe.AsMatrix}, known, false)}, nil
}

// rank sets the logit of each target, or −Inf if it is not new, and tells whether all were finite.
func (c *catalog) rank(logits []float32, source int32) bool {
	for j, target := range c.targets {
		logits[j] = c.logit(int(source), int(target))
	}
	sound := cpu.FirstNotFinite(logits) < 0
	for _, node := range append([]int32{source}, c.known.Sources(source)...) {
		if j, found := slices.BinarySearch(c.targets, node); found {
			logits[j] = float32(math.Inf(-1))
		}
	}
	return sound
}

// catchUp has the catalog follow at least so many nodes and added edges.
func (p *Predictor) catchUp(nodes, edges int) error {
	c := p.links
	c.mu.RLock()
	current := c.nodes >= nodes && c.edges >= edges
	if c.mu.RUnlock(); current {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.nodes >= nodes && c.edges >= edges {
		return nil
	}
	var stale []int32
	var known []recipe.Edge
	targets, names, done := c.targets, c.names, 0
	find := func() ([]int32, error) {
		nodes, edges = p.edges.Nodes(), len(c.added)
		for _, e := range c.added[c.edges:] {
			if e.predicted {
				known = append(known, recipe.Edge{Source: e.source, Target: e.target}, recipe.Edge{Source: e.target, Target: e.source})
			}
		}
		for _, node := range distinct(p.changedSince(c.nodes, c.added[c.edges:])) {
			name := p.names.of(node)
			if name.Type == c.from || name.Type == c.to {
				stale = append(stale, node)
			}
			if name.Type == c.to && int(node) >= c.nodes {
				targets, names = append(targets, node), append(names, name)
			}
		}
		return stale, c.grow(p, nodes)
	}
	err := p.infer(recipe.Towers, find, func(rows []float32) error {
		for ; len(rows) > 0; done++ {
			rows = rows[copy(c.row(int(stale[done])), rows):]
		}
		return nil
	})
	if err != nil {
		return err
	}
	growth, err := c.known.Plan(nodes-c.known.Nodes(), known, nil)
	if err == nil {
		c.known.Grow(growth)
		c.nodes, c.edges, c.targets, c.names = nodes, edges, targets, names
	}
	return err
}

// changedSince lists the nodes after so many, and those whose outputs some edges can have changed.
func (p *Predictor) changedSince(nodes int, edges []addedEdge) []int32 {
	if nodes == 0 || len(edges) > 0 && p.isDirected() { // A node does not know where its edges go.
		return ids.Range(0, p.edges.Nodes())
	}
	changed := ids.Range(nodes, p.edges.Nodes())
	for _, e := range edges {
		changed = append(changed, e.source, e.target)
	}
	hops, _ := p.model.reach(recipe.Towers)
	return p.edges.Around(distinct(changed), hops).Nodes()
}

// countLink counts an edge, as happening at the graph's latest time, in the degrees that are
// inputs of its ends.
func (a *addition) countLink(t dataset.EdgeType, e recipe.Edge) {
	prepared := a.run.Preparation
	a.added = append(a.added, addedEdge{e.Source, e.Target, t.Name == string(prepared.On)})
	lone := dataset.EdgeType{Name: t.Name, From: t.From, To: t.To, TypedEdges: hostcsr.TypedEdges{Source: []int32{0}, Target: []int32{1}}}
	counts := prepared.Links.activityOf(&dataset.Graph{Directed: a.graph.Directed, EdgeTypes: []dataset.EdgeType{lone}})
	first := prepared.width() - prepared.Links.activityWidth()
	for end, node := range []int32{e.Source, e.Target} {
		counts.row(end, func(j int, v float64) {
			row := a.row(node)
			row[first+j] = math.Log1p(math.Expm1(row[first+j]) + math.Expm1(v))
		})
	}
}
