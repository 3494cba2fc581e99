package dataset

import (
	"io"
	"math"
	"slices"
	"sync/atomic"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// Neighbors is an adjacency matrix without weights that may have 2³¹ entries or more. Node i
// receives from Sources[Offsets[i]:Offsets[i+1]], which rise. sample.FromCSR takes the two lists.
type Neighbors struct {
	Offsets []int64
	Sources []int32

	file io.Closer // that has the sources, or nil
}

// Nodes returns their number.
func (n *Neighbors) Nodes() int { return len(n.Offsets) - 1 }

// Of returns the sources of a node's edges.
func (n *Neighbors) Of(node int) []int32 { return n.Sources[n.Offsets[node]:n.Offsets[node+1]] }

const nodesAtOnce, edgesAtOnce = 1 << 12, 1 << 16

// Check returns an error unless n is as its type describes it.
func (n *Neighbors) Check() error {
	nodes := n.Nodes()
	if nodes < 0 || nodes > math.MaxInt32 || n.Offsets[0] != 0 || n.Offsets[nodes] != int64(len(n.Sources)) || !slices.IsSorted(n.Offsets) {
		return errs.Argument("the Offsets of Neighbors must go from 0 to its %d Sources, and never fall", len(n.Sources))
	}
	var bad atomic.Bool
	parallel.For(nodes, nodesAtOnce, func(lo, hi int) {
		for node := lo; node < hi; node++ {
			last := int32(-1)
			for _, source := range n.Of(node) {
				if source <= last || int(source) >= nodes {
					bad.Store(true)
				}
				last = source
			}
		}
	})
	if bad.Load() {
		return errs.Argument("the Sources of each node of Neighbors must rise, within the %d nodes", nodes)
	}
	return nil
}

// connectNeighbors is [connect] for any number of edges, which have no weights. It sorts them by counting.
func connectNeighbors(nodes int, source, target []int32, directed bool) *Neighbors {
	next := make([]atomic.Int64, nodes)
	eachEntry := func(visit func(source, target int32)) {
		parallel.For(len(source), edgesAtOnce, func(lo, hi int) {
			for k := lo; k < hi; k++ {
				if visit(source[k], target[k]); !directed {
					visit(target[k], source[k])
				}
			}
		})
	}
	eachEntry(func(_, target int32) { next[target].Add(1) })
	n := &Neighbors{Offsets: make([]int64, nodes+1)}
	for node := range nodes {
		n.Offsets[node+1] = n.Offsets[node] + next[node].Swap(n.Offsets[node])
	}
	n.Sources = make([]int32, n.Offsets[nodes])
	eachEntry(func(source, target int32) { n.Sources[next[target].Add(1)-1] = source })
	degrees := make([]int32, nodes)
	parallel.For(nodes, nodesAtOnce, func(lo, hi int) {
		for node := lo; node < hi; node++ {
			slices.Sort(n.Of(node))
			degrees[node] = int32(len(slices.Compact(n.Of(node))))
		}
	})
	distinct := n.Sources[:0]
	for node, degree := range degrees {
		distinct = append(distinct, n.Of(node)[:degree]...)
	}
	return neighborsOf(degrees, distinct)
}

func neighborsOf(degrees, sources []int32) *Neighbors {
	n := &Neighbors{Offsets: make([]int64, len(degrees)+1), Sources: sources}
	for node, degree := range degrees {
		n.Offsets[node+1] = n.Offsets[node] + int64(degree)
	}
	return n
}

func (n *Neighbors) unmap() error {
	if n == nil || n.file == nil {
		return nil
	}
	n.Sources = nil
	return n.file.Close()
}
