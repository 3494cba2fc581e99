package sample

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/internal/core"
)

// listArrays has the drawn edges of a block. Without a source there is no list, and the last four may be absent.
type listArrays struct {
	source, target, relation, edges, values, time core.Array
}

// hasLists tells whether the blocks have lists.
func (a *adjacency[T]) hasLists() bool { return a.relation != nil || a.time != nil }

// listOf takes the type of each node of the batch.
func (g *Graph[T]) listOf(c *core.Call, b blockArrays, types []int32) *csr.TypedEdges[T] {
	if !g.hasLists() {
		return nil
	}
	a := b.list
	e := &csr.TypedEdges[T]{
		Sources: b.cols, Targets: b.rowPtr.Len() - 1, Relations: g.relations, Sum: g.sum,
		Source: tensor[int32](a.source), Target: tensor[int32](a.target), Relation: tensor[int32](a.relation), Weight: tensor[T](a.values), Time: tensor[float64](a.time),
	}
	if types == nil {
		return e
	}
	count := func(n int) []int {
		counts := make([]int, len(g.firsts)-1)
		for _, kind := range types[:n] {
			counts[kind]++
		}
		return counts
	}
	e.NodeType, e.SourcesByType, e.TargetsByType, e.Joins = tensor[int32](core.UploadNew(c, types[:e.Sources])), count(e.Sources), count(e.Targets), slices.Clone(g.joins)
	return e
}

// findJoins lists the ways in which the relations join types of node.
func (g *Graph[T]) findJoins() error {
	if g.firsts == nil || g.relation == nil {
		return nil
	}
	var mu sync.Mutex
	all := map[csr.Join]bool{}
	err := inPieces(g.nodes(), func(lo, hi int) error {
		own, last := map[csr.Join]bool{}, csr.Join{Relation: -1}
		for node := lo; node < hi; node++ {
			for e, to := g.offsets[node], g.typeOf(int32(node)); e < g.offsets[node+1]; e++ {
				if join := (csr.Join{Relation: int(g.relation[e]), From: g.typeOf(g.source[e]), To: to}); join != last {
					own[join], last = true, join
				}
			}
		}
		mu.Lock()
		defer mu.Unlock()
		maps.Copy(all, own)
		return nil
	})
	g.joins = slices.SortedFunc(maps.Keys(all), func(a, b csr.Join) int { return cmp.Or(a.Relation-b.Relation, a.From-b.From, a.To-b.To) })
	return err
}
