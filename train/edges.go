package train

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// isDirected also knows a matrix that was built by hand, by an edge that lacks its reverse.
func isDirected(g *dataset.Graph) bool {
	if g.Directed || g.Neighbors != nil {
		return g.Directed
	}
	// Taken in order, the rows of a symmetric matrix meet each row's entries in order.
	rowPtr, colIdx, _ := g.Adjacency.Raw()
	next := slices.Clone(rowPtr)
	for i := range len(rowPtr) - 1 {
		for _, j := range colIdx[rowPtr[i]:rowPtr[i+1]] {
			if next[j] == rowPtr[j+1] || int(colIdx[next[j]]) != i {
				return true
			}
			next[j]++
		}
	}
	return false
}

// endsOf returns those of each entry of an adjacency matrix.
func endsOf(a *hostcsr.Matrix[float32]) (sources, targets []int32) {
	rowPtr, colIdx, _ := a.Raw()
	targets = make([]int32, 0, len(colIdx))
	for i := range int32(len(rowPtr) - 1) {
		for range rowPtr[i+1] - rowPtr[i] {
			targets = append(targets, i)
		}
	}
	return colIdx, targets
}

func isWeighted(a *hostcsr.Matrix[float32]) bool {
	_, _, weights := a.Raw()
	return slices.ContainsFunc(weights, func(w float32) bool { return w != 1 })
}

// meanWeight returns the mean absolute weight, or 1 if that is not above 0.
func meanWeight(a *hostcsr.Matrix[float32]) float64 {
	_, _, weights := a.Raw()
	var sum float64
	for _, w := range weights {
		sum += math.Abs(float64(w))
	}
	return cmp.Or(sum/float64(max(len(weights), 1)), 1)
}

// checkEdges refuses edges of another sort than those of training.
func (p preparation) checkEdges(g *dataset.Graph) error {
	_, _, weights := g.Adjacency.Raw()
	switch otherDirection := p.Directed != nil && *p.Directed != isDirected(g); {
	case g.Entries() == 0:
	case otherDirection && *p.Directed:
		return errs.Argument("the model was trained on a directed graph, and this one is undirected: load it with Options.Directed, " +
			"as Preparation.LoadOptions does, or set Graph.Directed if you built it")
	case otherDirection:
		return errs.Argument("the model was trained on an undirected graph, and this one is directed: load it without Options.Directed, " +
			"as Preparation.LoadOptions does, or Symmetrize its Adjacency if you built it")
	case p.Weighted == nil || p.Links != nil:
	case *p.Weighted && weights == nil:
		return errs.Argument("the model was trained with weights on the edges, and these have none: " +
			"give the edges a column named weight, or name theirs in graph.yaml with `weight: NAME`")
	case !*p.Weighted && isWeighted(g.Adjacency):
		name := "NAME"
		if k := slices.IndexFunc(g.Columns, func(c dataset.Column) bool { return c.Role == dataset.Weight }); k >= 0 {
			name = shown(g.Columns[k].Name)
		}
		return errs.Argument("the model was trained without weights on the edges, and these have some: "+
			"remove them, or leave their column out in graph.yaml with `ignore: [%s]`", name)
	}
	return nil
}

// weigh returns a with its weights in the unit of training.
func (p preparation) weigh(a *hostcsr.Matrix[float32]) (*hostcsr.Matrix[float32], error) {
	rowPtr, colIdx, weights := a.Raw()
	if weights == nil || p.WeightUnit == 1 {
		return a, nil
	}
	scaled := make([]float32, len(weights))
	for e, w := range weights {
		scaled[e] = float32(float64(w) / p.WeightUnit)
	}
	rows, cols := a.Dims()
	return hostcsr.New(rows, cols, rowPtr, colIdx, scaled)
}

// usesWeights is false for the models with attention, and for a relational model on a graph that has relations.
func (d *description) usesWeights(g *dataset.Graph) bool {
	form := d.model().Edges.Form
	return form == recipe.AsMatrix || form == recipe.AsRelations && g.Relations == nil
}

// takesNeighbors tells whether g is too large for a matrix, and the model needs none.
func (d *description) takesNeighbors(g *dataset.Graph) bool {
	return g.Neighbors != nil && d.model().Edges.Form != recipe.AsRelations
}

// sourcesOf returns those of the edges that reach a node.
func sourcesOf(g *dataset.Graph, node int) []int32 {
	if g.Neighbors != nil {
		return g.Neighbors.Of(node)
	}
	rowPtr, colIdx, _ := g.Adjacency.Raw()
	return colIdx[rowPtr[node]:rowPtr[node+1]]
}

// adjacency returns that of g, as the model takes it. The self-loops that some models
// then add have the weight 1, which is the mean.
func (d *description) adjacency(g *dataset.Graph) (*hostcsr.Matrix[float32], error) {
	if g.Neighbors != nil {
		return nil, errs.Argument("a graph that is too large for a matrix needs a fanout, and a model without relations")
	}
	if !d.usesWeights(g) {
		return g.Adjacency, nil
	}
	if d.model().Edges.Normalize {
		if err := d.checkDegrees(g); err != nil {
			return nil, err
		}
	}
	return d.Preparation.weigh(g.Adjacency)
}

// checkDegrees refuses a degree that has no square root. Only a run of version 1 counts the
// self-loop that a node will get, which would otherwise hide a negative degree at some scales.
func (d *description) checkDegrees(g *dataset.Graph) error {
	rowPtr, colIdx, weights := g.Adjacency.Raw()
	for node := 0; weights != nil && node < len(rowPtr)-1; node++ {
		var degree float64
		for _, w := range weights[rowPtr[node]:rowPtr[node+1]] {
			degree += float64(w)
		}
		if d.beganInVersion1() && !slices.Contains(colIdx[rowPtr[node]:rowPtr[node+1]], int32(node)) {
			degree++
		}
		if degree < 0 {
			others := recipe.Names(func(m *recipe.Model) bool {
				return m.Takes(recipe.Nodes) && m.Edges.Form == recipe.AsMatrix && !m.Edges.Normalize
			})
			return errs.Argument("node %s has the negative degree %.6g, whose square root %s would take; such weights are allowed in %s",
				nodeName(g, node), degree, d.Settings.Model, strings.Join(others, ", "))
		}
	}
	return nil
}
