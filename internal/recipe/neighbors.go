package recipe

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/sample"
)

// NewLargeGraph is [NewGraph] for a graph that is too large for a matrix. It shares n, unless the model adds loops.
func NewLargeGraph[T dense.Float](h *handle.Handle, s Settings, n *dataset.Neighbors, place sample.Place) (*sample.Graph[T], error) {
	e := ModelNamed(s.Model).Edges
	var values []T
	if e.Form == Unused {
		n = &dataset.Neighbors{Offsets: make([]int64, len(n.Offsets))}
	} else if e.SelfLoops || e.Normalize {
		entries, entryBytes := int64(len(n.Sources)+n.Nodes()), 4
		if e.Normalize {
			entryBytes += num.TypeOf[T]().Size()
		}
		if err := memlimit.Check(entries*int64(entryBytes)+16*int64(n.Nodes()), 0, "preparing %d entries for %s", entries, s.Model); err != nil {
			return nil, err
		}
		if e.SelfLoops {
			n = withLoops(n)
		}
		if e.Normalize {
			values = normalized[T](n)
		}
	}
	return sample.FromCSR(h, n.Offsets, n.Sources, values, e.graphOptions(place))
}

func eachNode(n *dataset.Neighbors, visit func(node int)) {
	const nodesAtOnce = 1 << 12
	parallel.For(n.Nodes(), nodesAtOnce, func(lo, hi int) {
		for node := lo; node < hi; node++ {
			visit(node)
		}
	})
}

// withLoops is hostcsr's AddSelfLoops.
func withLoops(n *dataset.Neighbors) *dataset.Neighbors {
	looped := &dataset.Neighbors{Offsets: make([]int64, len(n.Offsets))}
	eachNode(n, func(node int) {
		looped.Offsets[node+1] = int64(len(n.Of(node)))
		if _, has := slices.BinarySearch(n.Of(node), int32(node)); !has {
			looped.Offsets[node+1]++
		}
	})
	for node := range n.Nodes() {
		looped.Offsets[node+1] += looped.Offsets[node]
	}
	looped.Sources = make([]int32, looped.Offsets[n.Nodes()])
	eachNode(n, func(node int) {
		from, to := n.Of(node), looped.Of(node)
		at, _ := slices.BinarySearch(from, int32(node))
		copy(to, from[:at])
		copy(to[at+len(to)-len(from):], from[at:])
		to[at] = int32(node)
	})
	return looped
}

// normalized returns the values that hostcsr's NormalizeSymmetric gives in float32, rounded to T.
func normalized[T dense.Float](n *dataset.Neighbors) []T {
	roots, values := make([]float64, n.Nodes()), make([]T, len(n.Sources))
	eachNode(n, func(node int) { roots[node] = math.Sqrt(float64(len(n.Of(node)))) })
	eachNode(n, func(node int) {
		for k, source := range n.Of(node) {
			if divisor := roots[node] * roots[source]; divisor != 0 {
				values[n.Offsets[node]+int64(k)] = num.Round[T](float64(float32(1 / divisor)))
			}
		}
	})
	return values
}
