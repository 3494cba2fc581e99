package recipe

// Neighborhood is the nodes within some hops of a few, as they were when it was found. It does
// not see what the graph gains later.
type Neighborhood struct {
	graph  HostGraph
	nodes  numbering // nearer ones first
	within []int     // how many are within 0, 1, 2… hops
}

// Around returns the neighbourhood of some nodes, which may repeat.
func (g *HostGraph) Around(nodes []int32, hops int) *Neighborhood {
	n := &Neighborhood{graph: *g, nodes: newNumbering(nodes, g.nodes), within: []int{len(nodes)}}
	for done := 0; len(n.within) <= hops; n.within = append(n.within, len(n.nodes.list)) {
		for _, node := range n.nodes.list[done:] {
			for _, source := range g.Sources(node) {
				n.nodes.number(source)
			}
			done++
		}
	}
	n.graph.changed = Among(g.changed, n.Nodes())
	return n
}

// Nodes lists those that n was asked for, and then the others.
func (n *Neighborhood) Nodes() []int32 { return n.nodes.list }

// Among returns a copy of what a map has for some nodes.
func Among[V any](all map[int32]V, nodes []int32) map[int32]V {
	if len(all) == 0 {
		return nil
	}
	some := map[int32]V{}
	for _, node := range nodes {
		if v, ok := all[node]; ok {
			some[node] = v
		}
	}
	return some
}

// block is the edges that reach some nodes, as the model takes them.
type block struct {
	sources                    []int32 // which start with the targets
	starts, columns, relations []int32
	weights                    []float32 // may be nil
}

func (b block) targets() int { return len(b.starts) - 1 }

// block is [Edges.prepare] for the rows of some nodes.
func (g *HostGraph) block(targets []int32) block {
	b, sources := block{starts: make([]int32, 1, len(targets)+1)}, newNumbering(targets, g.nodes)
	add := func(e Edge) {
		if b.columns = append(b.columns, sources.number(e.Source)); g.weighted || g.form.Normalize {
			b.weights = append(b.weights, e.Weight)
		}
	}
	for _, node := range targets {
		r := g.row(node)
		if g.getsLoop(node, r) {
			add(Edge{Source: node, Weight: 1})
		}
		for k := range r.sources {
			add(r.edge(node, k))
		}
		for _, relation := range r.relations {
			if listed := relation - int32(g.relations); listed >= 0 {
				relation = Inverse(listed, g.relations, g.symmetric)
			}
			b.relations = append(b.relations, relation)
		}
		b.starts = append(b.starts, int32(len(b.columns)))
	}
	if b.sources = sources.list; g.form.Normalize {
		g.normalize(b)
	}
	return b
}

// normalize divides by the degrees in the whole graph, of which a block has only a part.
func (g *HostGraph) normalize(b block) {
	roots := make([]float64, len(b.sources))
	for j, node := range b.sources {
		roots[j] = g.root(node)
	}
	for i := range b.targets() {
		for e := b.starts[i]; e < b.starts[i+1]; e++ {
			if divisor := roots[i] * roots[b.columns[e]]; divisor != 0 {
				b.weights[e] = float32(float64(b.weights[e]) / divisor)
			} else {
				b.weights[e] = 0
			}
		}
	}
}

// numbering numbers some nodes of a graph as they come. A table with a place for every node is
// faster than a map, and takes over once the nodes are enough to pay for it.
type numbering struct {
	list  []int32
	few   map[int32]int32 // a node's number + 1
	many  []int32         // likewise
	total int
}

// newNumbering starts with some of so many nodes. One that repeats has any of its numbers.
func newNumbering(first []int32, total int) numbering {
	n := numbering{few: map[int32]int32{}, total: total}
	for _, node := range first {
		n.add(node)
	}
	return n
}

func (n *numbering) add(node int32) int32 {
	const share = 256
	if n.many == nil && len(n.list) > n.total/share {
		n.many = make([]int32, n.total)
		for node, next := range n.few {
			n.many[node] = next
		}
	}
	if n.list = append(n.list, node); n.many != nil {
		n.many[node] = int32(len(n.list))
	} else {
		n.few[node] = int32(len(n.list))
	}
	return int32(len(n.list) - 1)
}

// number gives a node that has none the next.
func (n *numbering) number(node int32) int32 {
	var next int32
	if n.many != nil {
		next = n.many[node]
	} else {
		next = n.few[node]
	}
	if next == 0 {
		return n.add(node)
	}
	return next - 1
}
