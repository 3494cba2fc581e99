package hostcsr

import (
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ordering"
)

// LocalityOrder returns an order of the nodes of the square matrix m in which
// neighbours tend to be close, so that a product finds more of its dense operand
// in cache. Pass it to [Matrix.Permute], and take row order[i] of the features
// and labels as row i.
//
// It finds communities within communities and lays each out in one piece, which
// suits social graphs as well as meshes and roads. It ignores values and the
// direction of edges, and its time grows about as the entries do.
func (m *Matrix[T]) LocalityOrder() ([]int32, error) {
	const call = "hostcsr.LocalityOrder"
	if err := m.checkSquare(); err != nil {
		return nil, errs.In(call, err)
	}
	pattern := *m
	pattern.values = nil
	graph, err := pattern.symmetrize()
	if err != nil {
		return nil, errs.In(call, err)
	}
	order, err := ordering.Order(graph.rowPtr, graph.colIdx)
	return order, errs.In(call, err)
}
