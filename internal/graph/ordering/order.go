// Package ordering orders the nodes of a graph so that neighbours are close.
//
// It groups the nodes into clusters by modularity, as the Louvain method does,
// orders the graph of the clusters in the same way, and lists each cluster's
// nodes together, breadth first. Communities of every size then take up
// consecutive numbers, so the order suits a cache of any size.
package ordering

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/graph/tally"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// Order returns the nodes of a symmetric CSR pattern in their new order. The
// result does not depend on the number of threads.
func Order(rowPtr, colIdx []int32) ([]int32, error) {
	// The coarser graphs and the arrays of all levels come to about this much.
	const nodeBytes, entryBytes = 64, 16
	g := graph{ptr: rowPtr, adjacent: colIdx}
	bytes := nodeBytes*int64(g.nodes()) + entryBytes*int64(len(colIdx))
	if err := memlimit.Check(bytes, 0, "ordering %d nodes with %d entries", g.nodes(), len(colIdx)); err != nil {
		return nil, err
	}
	return g.order(), nil
}

// graph is undirected. The weight of a link counts the entries of the original
// pattern that it stands for, so no sum of weights passes an int32.
type graph struct {
	ptr, adjacent []int32
	weights       []int32 // nil if all are 1
}

func (g graph) nodes() int { return len(g.ptr) - 1 }

func (g graph) links(v int32) int { return int(g.ptr[v+1] - g.ptr[v]) }

func (g graph) weight(link int32) int32 {
	if g.weights == nil {
		return 1
	}
	return g.weights[link]
}

// tallyLinks adds the weight of each link of v to the cluster at its other end.
func (g graph) tallyLinks(t *tally.Table, v int32, cluster []int32) {
	for e := g.ptr[v]; e < g.ptr[v+1]; e++ {
		t.Add(cluster[g.adjacent[e]], float64(g.weight(e)))
	}
}

// grain returns how many of n items that share g's links make a piece of work.
func (g graph) grain(n int) int {
	const pieceLinks = 1 << 13
	return max(1, n/(1+len(g.adjacent)/pieceLinks))
}

func (g graph) order() []int32 {
	walk := g.breadthFirst()
	cluster, count := g.findClusters()
	if !g.shrinks(count) {
		return walk
	}
	members := groupBy(walk, cluster, count)
	order := make([]int32, 0, g.nodes())
	for _, c := range g.contract(cluster, members).order() {
		order = append(order, members[c]...)
	}
	return order
}

// shrinks reports whether count clusters are few enough to pay for another
// level. Isolated nodes can never merge, so they are left out of the measure.
func (g graph) shrinks(count int) bool {
	linked := 0
	for v := range int32(g.nodes()) {
		if g.links(v) > 1 || g.links(v) == 1 && g.adjacent[g.ptr[v]] != v {
			linked++
		}
	}
	return g.nodes()-count > linked/10
}

// breadthFirst lists the nodes, one component after another.
func (g graph) breadthFirst() []int32 {
	walk := make([]int32, 0, g.nodes())
	seen := make([]bool, g.nodes())
	visit := func(v int32) {
		if !seen[v] {
			seen[v], walk = true, append(walk, v)
		}
	}
	head := 0
	for root := range int32(g.nodes()) {
		for visit(root); head < len(walk); head++ {
			v := walk[head]
			for _, u := range g.adjacent[g.ptr[v]:g.ptr[v+1]] {
				visit(u)
			}
		}
	}
	return walk
}

// groupBy returns the nodes of each of count clusters, in the order of walk.
func groupBy(walk, cluster []int32, count int) [][]int32 {
	sizes := make([]int32, count)
	for _, c := range cluster {
		sizes[c]++
	}
	members := make([][]int32, count)
	room := make([]int32, len(walk))
	for c, size := range sizes {
		members[c], room = room[:0:size], room[size:]
	}
	for _, v := range walk {
		members[cluster[v]] = append(members[cluster[v]], v)
	}
	return members
}

// contract returns the graph with a node for each cluster. The links inside a
// cluster become a loop.
func (g graph) contract(cluster []int32, members [][]int32) graph {
	count := len(members)
	ptr := make([]int32, count+1)
	grain := g.grain(count)
	adjacent := make([][]int32, count/grain+1)
	weights := make([][]int32, count/grain+1)
	parallel.For(count, grain, func(lo, hi int) {
		var t tally.Table
		piece := lo / grain
		for c := lo; c < hi; c++ {
			links := 0
			for _, v := range members[c] {
				links += g.links(v)
			}
			t.Reset(min(links, count))
			for _, v := range members[c] {
				g.tallyLinks(&t, v, cluster)
			}
			ptr[c+1] = int32(len(t.Keys))
			adjacent[piece] = append(adjacent[piece], t.Keys...)
			for _, sum := range t.Sums {
				weights[piece] = append(weights[piece], int32(sum))
			}
		}
	})
	for c := range count {
		ptr[c+1] += ptr[c]
	}
	return graph{ptr, slices.Concat(adjacent...), slices.Concat(weights...)}
}
