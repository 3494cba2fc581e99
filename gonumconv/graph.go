package gonumconv

import (
	"slices"

	"gonum.org/v1/gonum/graph"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// FromGraph returns the matrix that sends messages along the edges of g: the edge
// from u to v is the entry at v's row and u's column, and an undirected edge is
// both. Row and column i stand for the node ids[i], and ids rise.
//
// A [graph.Weighted] gives its weights as values, and any other graph a matrix
// without values. Parallel lines are one entry, with the weight that g gives their edge.
func FromGraph[T hostcsr.Float](g graph.Graph) (m *hostcsr.Matrix[T], ids []int64, err error) {
	m, err = guarded("gonumconv.FromGraph", "g", func() (*hostcsr.Matrix[T], error) {
		for nodes := g.Nodes(); nodes.Next(); {
			ids = append(ids, nodes.Node().ID())
		}
		slices.Sort(ids)
		return adjacency[T](g, ids)
	})
	if err != nil {
		return nil, nil, err
	}
	return m, ids, nil
}

func adjacency[T hostcsr.Float](g graph.Graph, ids []int64) (*hostcsr.Matrix[T], error) {
	var targets, sources []int
	var weights []float64
	weighted, hasWeights := g.(graph.Weighted)
	if hasWeights {
		weights = []float64{}
	}
	for source, u := range ids {
		for reached := g.From(u); reached.Next(); {
			v := reached.Node().ID()
			target, ok := slices.BinarySearch(ids, v)
			if !ok {
				return nil, errs.Argument("g has an edge from %d to %d, which is not one of its nodes", u, v)
			}
			targets, sources = append(targets, target), append(sources, source)
			if hasWeights { // For a loop, g.Weight may give a constant in place of the edge's.
				weights = append(weights, weighted.WeightedEdge(u, v).Weight())
			}
		}
	}
	return hostcsr.FromCOO(len(ids), len(ids), targets, sources, convert[T](weights))
}
