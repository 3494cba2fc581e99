package ordering

import (
	"github.com/edgewise-go/edgewise/internal/graph/tally"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

const (
	// maxRounds bounds the passes over one level. The next level mends what
	// they leave undone.
	maxRounds = 8

	// A round ends a level if it moves under one node in this many.
	settled = 50

	// batches is how many turns make a round. The nodes of a turn choose at once,
	// blind to each other. Node v is in turn v mod batches: with a prime, the
	// neighbours in a mesh seldom share a turn.
	batches = 61
)

// clustering is a partition of a graph, on its way to a greater modularity.
type clustering struct {
	graph
	cluster []int32 // of each node
	degree  []int32 // of each node: the sum of its links' weights
	loop    []int32 // of each node: the weight of its link to itself
	volume  []int32 // of each cluster: the sum of its nodes' degrees
	total   float64 // the sum of all degrees
}

// findClusters returns the cluster of each node, numbered from 0, and their count.
func (g graph) findClusters() (cluster []int32, count int) {
	c := newClustering(g)
	for range maxRounds {
		if c.round() <= g.nodes()/settled {
			break
		}
	}
	number := make([]int32, g.nodes()) // one more than the cluster's new number
	for v, old := range c.cluster {
		if number[old] == 0 {
			count++
			number[old] = int32(count)
		}
		c.cluster[v] = number[old] - 1
	}
	return c.cluster, count
}

// newClustering puts each node in a cluster of its own.
func newClustering(g graph) *clustering {
	perNode := func() []int32 { return make([]int32, g.nodes()) }
	c := &clustering{graph: g, cluster: perNode(), degree: perNode(), loop: perNode(), volume: perNode()}
	for v := range int32(g.nodes()) {
		for e := g.ptr[v]; e < g.ptr[v+1]; e++ {
			c.degree[v] += g.weight(e)
			if g.adjacent[e] == v {
				c.loop[v] = g.weight(e)
			}
		}
		c.cluster[v], c.volume[v] = v, c.degree[v]
		c.total += float64(c.degree[v])
	}
	return c
}

// round lets every node move once, and returns how many did.
func (c *clustering) round() (moved int) {
	choices := make([]int32, c.nodes()/batches+1)
	for first := range min(batches, c.nodes()) {
		size := (c.nodes() - first + batches - 1) / batches
		parallel.For(size, c.grain(c.nodes()), func(lo, hi int) {
			var t tally.Table
			for k := lo; k < hi; k++ {
				choices[k] = c.choose(&t, int32(first+k*batches))
			}
		})
		for k, to := range choices[:size] {
			v := first + k*batches
			// A cluster that has just emptied is no gain: two nodes would only
			// trade places.
			if from := c.cluster[v]; to != from && c.volume[to] > 0 {
				c.volume[from] -= c.degree[v]
				c.volume[to] += c.degree[v]
				c.cluster[v] = to
				moved++
			}
		}
	}
	return moved
}

// choose returns the cluster where v has the most links beyond those that chance
// would give it. That allowance keeps the hubs from gathering the whole graph.
func (c *clustering) choose(t *tally.Table, v int32) int32 {
	t.Reset(c.links(v))
	c.tallyLinks(t, v, c.cluster)
	share := float64(c.degree[v]) / c.total
	gain := func(links float64, volume int32) float64 {
		// The conversion forbids a fused multiply-add, so all processors agree.
		return links - float64(share*float64(volume))
	}
	own := c.cluster[v]
	best, most := own, gain(t.Sum(own)-float64(c.loop[v]), c.volume[own]-c.degree[v])
	for k, other := range t.Keys {
		// The gain is under the links, so most clusters need no look at their volume.
		if other == own || t.Sums[k] <= most {
			continue
		}
		if g := gain(t.Sums[k], c.volume[other]); g > most {
			best, most = other, g
		}
	}
	return best
}
