package train

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// NewNode is a node for [Predictor.Add].
type NewNode struct {
	// Type and ID are as in [Node].
	Type, ID string
	// Features has a cell for each column of training, by its name, as a file would have it.
	// An empty cell is missing, and so is a category that training never saw. Other names are left out.
	Features map[string]string
	// Matrix has the features that have no names, before any scaling.
	Matrix []float32
}

// NewEdge is an edge for [Predictor.Add]. It goes both ways unless the graph is directed.
type NewEdge struct {
	// Type is the name of the edge's type or relation, which can be left out if there is only one.
	// For a model of links it is by default the type that is predicted.
	Type string
	// Relation is needed only where the edges of one type have several.
	Relation       string
	Source, Target Node
	// Weight is in the unit of the files. It must be 0 if such edges have no weights, and only
	// then. A model of links does not read it.
	Weight float64
	// Features and Matrix are as in [NewNode], and are read if the model takes those of such edges.
	Features map[string]string
	Matrix   []float32
}

// Add adds nodes and edges to the graph, in time that follows their number and the degrees of the
// edges' ends. The edges may join the new nodes. After an error nothing has changed.
//
// Features are prepared as in training. A new node has zeros in place of a learned embedding, so
// only its edges tell the model of it. An edge that is there already counts once, and gains the new
// one's weight. If it has features and no type, that is an error. For a model of links a new edge
// has the latest time in the graph.
func (p *Predictor) Add(nodes []NewNode, edges []NewEdge) error {
	err := p.check(recipe.Nodes, recipe.Links)
	if err == nil {
		err = p.streams.check()
	}
	if err == nil {
		err = p.add(nodes, edges)
	}
	return errs.In("Predictor.Add", err)
}

func (p *Predictor) add(nodes []NewNode, edges []NewEdge) error {
	p.adding.Lock()
	defer p.adding.Unlock()
	a := addition{Predictor: p, numbers: map[Node]int32{}, rows: map[int32]inputRow{}, joined: map[[2]int32]bool{}}
	for i, node := range nodes {
		if err := a.addNode(node); err != nil {
			return fmt.Errorf("nodes[%d]: %w", i, err)
		}
	}
	for i, edge := range edges {
		if err := a.addEdge(edge); err != nil {
			return fmt.Errorf("edges[%d]: %w", i, err)
		}
	}
	growth, err := p.edges.Plan(len(nodes), a.newEdges, a.name)
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.names.add(a.newNodes)
	p.edges.Grow(growth)
	if maps.Copy(p.inputs.changed, a.rows); p.links != nil {
		p.links.added = append(p.links.added, a.added...)
	}
	return nil
}

// addition is one that is being prepared. It only reads its predictor.
type addition struct {
	*Predictor
	newNodes []Node
	numbers  map[Node]int32 // of those
	newEdges []recipe.Edge
	added    []addedEdge        // for a model of links
	joined   map[[2]int32]bool  // the ends of those that have features and no type
	rows     map[int32]inputRow // of the nodes whose features it changes
}

func (a *addition) find(node Node) (int32, bool) {
	if number, ok := a.numbers[node]; ok {
		return number, true
	}
	return a.names.find(node)
}

func (a *addition) name(node int32) string {
	if k := int(node) - a.edges.Nodes(); k >= 0 {
		return a.newNodes[k].shown()
	}
	return a.names.of(node).shown()
}

// row returns a node's features, to be changed.
func (a *addition) row(node int32) inputRow {
	if a.rows[node] == nil {
		a.rows[node] = a.inputs.copyOf(node)
	}
	return a.rows[node]
}

func (a *addition) addNode(n NewNode) error {
	prepared := a.run.Preparation
	node, number := Node{cmp.Or(n.Type, a.nodeType()), n.ID}, a.edges.Nodes()+len(a.newNodes)
	switch _, taken := a.find(node); {
	case !slices.Contains(a.names.types, node.Type):
		return errs.Argument("Type is %.100q, and the graph's types of node are %.100q", node.Type, a.names.types)
	case n.ID == "":
		return errs.Argument("the ID is empty")
	case taken:
		return errs.Argument("%s is there already", node.shown())
	case number == math.MaxInt32:
		return errs.Shape("the graph has %d nodes, which is the limit", number)
	}
	own, column := prepared.nodePart(node.Type)
	features, err := own.encode(n.Features, n.Matrix)
	if err != nil {
		return err
	}
	if a.newNodes, a.numbers[node] = append(a.newNodes, node), int32(number); a.inputs.x == nil {
		return nil
	}
	row := inputRow{}
	for j, v := range features {
		row[column+j] = v
	}
	if len(prepared.NodeTypes) > 1 {
		row[column+widthOf(own.Columns)] = 1
	}
	a.rows[int32(number)] = row
	return nil
}

func (a *addition) addEdge(n NewEdge) error {
	t, err := a.edgeType(n.Type)
	if err != nil {
		return err
	}
	var e recipe.Edge
	if e.Source, err = a.end(n.Source, t.From); err != nil {
		return err
	}
	if e.Target, err = a.end(n.Target, t.To); err != nil {
		return err
	}
	if e.Relation, err = a.relation(cmp.Or(n.Relation, n.Type, t.Name)); err != nil {
		return err
	}
	if e.Weight, err = a.weight(n.Weight, t); err != nil {
		return err
	}
	entries := []recipe.Edge{e}
	if !a.isDirected() && e.Source != e.Target {
		entries = append(entries, recipe.Edge{Source: e.Target, Target: e.Source, Relation: e.Relation, Weight: e.Weight})
	}
	if a.graph.Relations != nil && a.run.Relations != nil && (a.links == nil || t.From != t.To) { // Their inverses stand for the way back.
		a.newEdges = append(a.newEdges, e)
	} else {
		a.newEdges = append(a.newEdges, entries...)
	}
	if a.links != nil {
		a.countLink(t, e)
	}
	return a.addFeatures(n, t, entries)
}

// edgeType returns, for a graph that has none, one without a name that joins any nodes.
func (a *addition) edgeType(name string) (dataset.EdgeType, error) {
	types := a.graph.EdgeTypes
	if types == nil {
		return dataset.EdgeType{From: -1, To: -1}, nil
	}
	if name == "" && a.links != nil {
		return types[a.graph.On], nil
	}
	var names []string
	for _, t := range types {
		if names = append(names, t.Name); t.Name == name || name == "" && len(types) == 1 {
			return t, nil
		}
	}
	return dataset.EdgeType{}, errs.Argument("Type is %.100q, and the graph's types of edge are %.100q", name, names)
}

func (a *addition) end(node Node, nodeType int) (int32, error) {
	if nodeType < 0 || nodeType >= len(a.names.types) {
		return findNode(a.find, node, a.nodeType(), false)
	}
	return findNode(a.find, node, a.names.types[nodeType], true)
}

func (a *addition) relation(name string) (int32, error) {
	known := a.run.Relations
	if known == nil || a.graph.Relations == nil || name == "" && len(known) == 1 {
		return 0, nil
	}
	if k := slices.Index(known, name); k >= 0 {
		return int32(k), nil
	}
	return 0, errs.Argument("the model was not trained on the relation %.100q", name)
}

// weight returns one in the unit of training.
func (a *addition) weight(given float64, t dataset.EdgeType) (float32, error) {
	weighted := a.isWeighted() && (a.graph.EdgeTypes == nil || t.Weight != nil)
	scaled := float32(cmp.Or(given, 1) / a.run.Preparation.WeightUnit)
	switch {
	case a.links != nil:
		return 1, nil
	case weighted && given == 0:
		return 0, errs.Argument("the model was trained with weights on such edges, and this one has none")
	case !weighted && given != 0:
		return 0, errs.Argument("the model was trained without weights on such edges, and this one has %v", given)
	case !finite(float64(scaled)):
		return 0, errs.Argument("the weight is %v", given)
	}
	return scaled, nil
}

// addFeatures counts those of an edge in the means at its ends, as [preparation.join] does. The
// entries are those that it gives the adjacency matrix.
func (a *addition) addFeatures(n NewEdge, t dataset.EdgeType, entries []recipe.Edge) error {
	own, column, ok := a.run.Preparation.edgePart(t.Name)
	if !ok {
		return nil
	}
	features, err := own.encode(n.Features, n.Matrix)
	if err != nil {
		return err
	}
	if a.graph.EdgeTypes != nil {
		entries = entries[:1]
	}
	width := widthOf(own.Columns)
	for _, e := range entries {
		if ends := [2]int32{e.Source, e.Target}; a.graph.EdgeTypes == nil {
			if a.joined[ends] || a.edges.Joins(e.Source, e.Target, !a.isDirected()) { // The graph has kept only the mean of its lines.
				return errs.Argument("the edge from %s to %s is there already, with features", a.name(e.Source), a.name(e.Target))
			}
			a.joined[ends] = true
		}
		a.row(e.Target).count(features, column, width)
		a.row(e.Source).count(features, column+width+1, width)
	}
	return nil
}
