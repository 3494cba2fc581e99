package sample

import (
	"iter"
	"math"
	"slices"
	"sort"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// NewTypedGraph prepares a list of edges for sampling. They can have relations and
// times. Sources and Targets must be equal, and NodeType must rise, so that the nodes of a type
// follow each other. It adds no reverse edges. The caller closes the graph.
func NewTypedGraph[T dense.Float](h *handle.Handle, e hostcsr.TypedEdges, options GraphOptions) (*Graph[T], error) {
	return buildGraph[T](h, "sample.NewTypedGraph", func(yield func(hostcsr.TypedEdges, error) bool) { yield(e, nil) }, options)
}

// BuildGraph is [NewTypedGraph] for edges that come in pieces, so that only the graph and one
// piece are in memory. They may be more than 2³¹−1, and each then takes 4 bytes beside its weight,
// relation and time. It goes through the pieces twice, and must get the same ones. They must agree
// in their nodes and relations, and in whether they have weights and times. Only the first needs NodeType.
func BuildGraph[T dense.Float](h *handle.Handle, pieces iter.Seq2[hostcsr.TypedEdges, error], options GraphOptions) (*Graph[T], error) {
	return buildGraph[T](h, "sample.BuildGraph", pieces, options)
}

func buildGraph[T dense.Float](h *handle.Handle, name string, pieces iter.Seq2[hostcsr.TypedEdges, error], options GraphOptions) (*Graph[T], error) {
	return newGraph(h, name, options, func(g *Graph[T]) error {
		if pieces == nil {
			return errs.Argument("pieces is nil")
		}
		b := builder[T]{adjacency: &g.adjacency}
		for _, pass := range []struct {
			each func(hostcsr.TypedEdges) error
			then func() error
		}{{b.count, b.allocate}, {b.scatter, b.sort}} {
			for e, err := range pieces {
				if err == nil {
					err = b.check(e)
				}
				if err == nil {
					err = pass.each(e)
				}
				if err != nil {
					return err
				}
			}
			if err := pass.then(); err != nil {
				return err
			}
		}
		return nil
	})
}

// builder sorts a list by counting: one pass finds the degrees, and another puts each edge in its row.
type builder[T dense.Float] struct {
	*adjacency[T]
	left           []int32 // the entries of each node that have no edge yet
	counted, added int64
	weights, times bool
}

// check also takes from the first piece what all must have.
func (b *builder[T]) check(e hostcsr.TypedEdges) error {
	if err := e.Check(); err != nil {
		return err
	}
	switch {
	case e.Sources != e.Targets:
		return errs.Shape("Sources is %d and Targets %d: number the nodes of both types together, as hostcsr.Bipartite does", e.Sources, e.Targets)
	case b.left == nil:
		return b.start(e)
	case e.Sources != len(b.left) || e.Relations != b.relations || e.Sum != b.sum || e.NodeType != nil && !slices.Equal(firstsOf(e.NodeType), b.firsts),
		b.counted > 0 && len(e.Source) > 0 && (b.weights != (e.Weight != nil) || b.times != (e.Time != nil)):
		return errs.Argument("the pieces differ in their nodes or relations, in Sum, or in having weights or times")
	}
	return nil
}

func (b *builder[T]) start(e hostcsr.TypedEdges) error {
	if !slices.IsSorted(e.NodeType) {
		return errs.Argument("NodeType does not rise: the nodes of each type must follow each other")
	}
	if err := memlimit.Check(12*int64(e.Sources), 0, "a graph of %d nodes", e.Sources); err != nil {
		return err
	}
	b.left, b.listed, b.relations, b.sum, b.firsts = make([]int32, e.Sources), true, e.Relations, e.Sum, firstsOf(e.NodeType)
	return nil
}

// firstsOf returns where each of some rising types starts, and then their number.
func firstsOf(types []int32) (firsts []int32) {
	for kind := int32(0); len(types) > 0 && kind <= types[len(types)-1]+1; kind++ {
		first, _ := slices.BinarySearch(types, kind)
		firsts = append(firsts, int32(first))
	}
	return firsts
}

func (b *builder[T]) count(e hostcsr.TypedEdges) error {
	if b.counted == 0 {
		b.weights, b.times = e.Weight != nil, e.Time != nil
	}
	for _, target := range e.Target {
		if b.left[target] == math.MaxInt32 {
			return errs.Shape("node %d receives over %d edges", target, math.MaxInt32)
		}
		b.left[target]++
	}
	b.counted += int64(len(e.Target))
	return nil
}

func (b *builder[T]) allocate() error {
	if b.left == nil {
		return errs.Argument("there is no piece, so the number of nodes is not known")
	}
	n, entryBytes := b.counted, 0
	var lists []func()
	add := func(needed bool, bytes int, allocate func()) {
		if needed {
			entryBytes, lists = entryBytes+bytes, append(lists, allocate)
		}
	}
	add(true, 4, func() { b.source = make([]int32, n) })
	add(b.relations > 0, 4, func() { b.relation = make([]int32, n) })
	add(n <= mostNumbered, 4, func() { b.edge = make([]int32, n) })
	add(b.times, 8, func() { b.time = make([]float64, n) })
	add(b.weights, num.TypeOf[T]().Size(), func() { b.values = make([]T, n) })
	if err := memlimit.Check(n*int64(entryBytes)+12*int64(len(b.left)), 0, "a graph of %d edges", n); err != nil {
		return err
	}
	for _, allocate := range lists {
		allocate()
	}
	b.offsets = offsetsOf(b.left)
	return nil
}

var errOtherPieces = errs.Argument("the pieces had other edges the second time")

func (b *builder[T]) scatter(e hostcsr.TypedEdges) error {
	for k, target := range e.Target {
		if b.left[target] == 0 {
			return errOtherPieces
		}
		at := b.offsets[target+1] - int64(b.left[target])
		b.left[target]--
		if b.source[at] = e.Source[k]; b.relation != nil {
			b.relation[at] = e.Relation[k]
		}
		if b.edge != nil {
			b.edge[at] = int32(b.added) + int32(k)
		}
		if b.times {
			b.time[at] = e.Time[k]
		}
		if b.weights {
			b.values[at] = num.Round[T](e.Weight[k])
		}
	}
	b.added += int64(len(e.Target))
	return nil
}

func (b *builder[T]) sort() error {
	const rowsAtOnce = 256
	if b.added != b.counted {
		return errOtherPieces
	}
	bare := b.relation == nil && b.edge == nil && !b.times && !b.weights
	parallel.For(b.nodes(), rowsAtOnce, func(lo, hi int) {
		r := &row[T]{entries: &b.entries}
		for node := lo; node < hi; node++ {
			if r.lo, r.hi = b.offsets[node], b.offsets[node+1]; bare {
				slices.Sort(b.source[r.lo:r.hi])
			} else {
				sort.Sort(r)
			}
		}
	})
	return nil
}

// row sorts the entries of a node in place.
type row[T dense.Float] struct {
	*entries[T]
	lo, hi int64
}

func (r *row[T]) Len() int { return int(r.hi - r.lo) }

func (r *row[T]) Less(i, j int) bool { return r.compare(r.lo+int64(i), r.lo+int64(j)) < 0 }

func (r *row[T]) Swap(i, j int) {
	a, b := r.lo+int64(i), r.lo+int64(j)
	swap(r.source, a, b)
	swap(r.relation, a, b)
	swap(r.edge, a, b)
	swap(r.time, a, b)
	swap(r.values, a, b)
}

func swap[E any](list []E, i, j int64) {
	if list != nil {
		list[i], list[j] = list[j], list[i]
	}
}
