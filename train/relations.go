package train

import (
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/nn"
)

// relationNames counts the edges of a graph without relations as one, with no name.
func relationNames(g *dataset.Graph) []string {
	if g.Relations == nil {
		return []string{""}
	}
	return g.Relations.Names
}

// symmetricRelations lists those of an undirected graph that are types of edge within one type
// of node. A file has each such edge in either order, often that of the ids, which means nothing.
func symmetricRelations(g *dataset.Graph) (symmetric []int32) {
	for relation, name := range relationNames(g) {
		isIt := func(e dataset.EdgeType) bool { return e.Name == name && e.From == e.To }
		if !g.Directed && slices.ContainsFunc(g.EdgeTypes, isIt) {
			symmetric = append(symmetric, int32(relation))
		}
	}
	return symmetric
}

// typedEdges returns g's edges, with their relations numbered as they are in known.
func typedEdges(g *dataset.Graph, known []string) (nn.TypedEdges, error) {
	nodes, _ := g.Adjacency.Dims()
	e := nn.TypedEdges{Sources: nodes, Targets: nodes, Relations: len(known)}
	if (g.Relations == nil) != slices.Equal(known, []string{""}) {
		return e, errs.Argument("of this graph and the model's own, only one has relations")
	}
	if g.Relations == nil {
		_, _, values := g.Adjacency.Raw()
		e.Source, e.Target = endsOf(g.Adjacency)
		e.Relation = make([]int32, len(e.Source))
		for _, v := range values {
			e.Weight = append(e.Weight, float64(v))
		}
		return e, nil
	}
	if g.Relations.Weight != nil || g.Relations.Sum {
		return e, errs.Argument("Relations has Weight or Sum, which the model does not take")
	}
	numbers, err := numberAs(known, g.Relations.Names, "relation")
	if err != nil {
		return e, err
	}
	e.Source, e.Target = g.Relations.Source, g.Relations.Target
	for k, relation := range g.Relations.Relation {
		if relation < 0 || int(relation) >= len(numbers) {
			return e, errs.Argument("edge %d has relation %d, and there are %d Names", k, relation, len(numbers))
		}
		e.Relation = append(e.Relation, int32(numbers[relation]))
	}
	return e, nil
}

// relations returns the edges of g, whose adjacency is a, as a relational model takes them.
func (d description) relations(g *dataset.Graph, a *hostcsr.Matrix[float32]) (nn.TypedEdges, error) {
	e, err := typedEdges(&dataset.Graph{Adjacency: a, Relations: g.Relations}, d.Relations)
	return recipe.WithInverses(e, d.Symmetric), err
}

// numberAs returns the index in known of each of the names.
func numberAs(known, names []string, what string) ([]int, error) {
	index := make(map[string]int, len(known))
	for i, name := range known {
		index[name] = i
	}
	numbers := make([]int, len(names))
	for i, name := range names {
		var ok bool
		if numbers[i], ok = index[name]; !ok {
			return nil, errs.Argument("the model was not trained on the %s %.100q", what, name)
		}
	}
	return numbers, nil
}
