package hostcsr

import (
	"cmp"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
)

// Incidence returns the two incidence matrices of the edges source[e] →
// target[e]. They have no values, and they keep parallel edges apart and in the
// order given, so each can have features of its own.
//
// The matrix gather is edges×nodes, with the entries (e, source[e]): gather·x
// gives each edge the features of its source. The matrix scatter is nodes×edges,
// with the entries (target[e], e): scatter·y sums the edges' messages at their
// targets. Their product scatter·gather is the adjacency matrix.
func Incidence[T Float, I Index](nodes int, source, target []I) (gather, scatter *Matrix[T], err error) {
	const call = "hostcsr.Incidence"
	edges := len(source)
	if len(target) != edges {
		return nil, nil, errs.In(call, errs.Shape("source has %d elements, target has %d", edges, len(target)))
	}
	if err := cmp.Or(
		checkSize[T](nodes, edges, edges, false),
		checkSize[T](edges, nodes, edges, false),
		checkIndices("source", source, nodes, "nodes"),
		checkIndices("target", target, nodes, "nodes"),
	); err != nil {
		return nil, nil, errs.In(call, err)
	}
	rowPtr := ids.Range(0, edges+1)
	ends := func(end []I) *Matrix[T] {
		return &Matrix[T]{rows: edges, cols: nodes, rowPtr: rowPtr, colIdx: narrow(end)}
	}
	return ends(source), ends(target).transpose(), nil
}
