package sample

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/num"
)

// adjacency is a graph on the host. A node's entries are sorted by relation, time and source.
type adjacency[T dense.Float] struct {
	offsets []int64 // of each node's entries, and then their number
	entries[T]
	relations int
	firsts    []int32 // the first node of each type, and then their number; nil without types
	sum       bool    // for the lists of blocks
	// listed tells that the graph was a list, in which a pair of nodes can repeat. In a
	// matrix an edge has the number of its entry.
	listed bool
}

// entries are edges without their targets. All the lists but source may be nil.
type entries[T dense.Float] struct {
	source, relation, edge []int32
	time                   []float64
	values                 []T
}

// mostNumbered is the most edges that have numbers.
var mostNumbered int64 = math.MaxInt32

func (a *adjacency[T]) nodes() int { return len(a.offsets) - 1 }

func (a *adjacency[T]) edges() int64 { return a.offsets[a.nodes()] }

// numbered tells whether the edges have numbers.
func (a *adjacency[T]) numbered() bool {
	return a.edge != nil || !a.listed && a.edges() <= mostNumbered
}

// offsetsOf returns the running sums of the degrees, from 0.
func offsetsOf(degrees []int32) []int64 {
	offsets := make([]int64, len(degrees)+1)
	for node, degree := range degrees {
		offsets[node+1] = offsets[node] + int64(degree)
	}
	return offsets
}

func (a *adjacency[T]) typeOf(node int32) int {
	return sort.Search(len(a.firsts), func(kind int) bool { return a.firsts[kind] > node }) - 1
}

func (e *entries[T]) value(entry int64) float64 {
	if e.values == nil {
		return 1
	}
	return num.Widen(e.values[entry])
}

// compare orders two entries of one node.
func (e *entries[T]) compare(i, j int64) int {
	switch {
	case e.relation != nil && e.relation[i] != e.relation[j]:
		return cmp.Compare(e.relation[i], e.relation[j])
	case e.time != nil && e.time[i] != e.time[j]:
		return cmp.Compare(e.time[i], e.time[j])
	case e.source[i] != e.source[j] || e.edge == nil:
		return cmp.Compare(e.source[i], e.source[j])
	}
	return cmp.Compare(e.edge[i], e.edge[j])
}

// relationAt returns that of entry lo, and where its entries end among those of a node, which end at hi.
func (e *entries[T]) relationAt(lo, hi int64) (relation int32, end int64) {
	if e.relation == nil {
		return 0, hi
	}
	relation = e.relation[lo]
	n, _ := slices.BinarySearch(e.relation[lo+1:hi], relation+1)
	return relation, lo + 1 + int64(n)
}

// before returns the end of those entries of one relation that are earlier than a time.
func (e *entries[T]) before(lo, hi int64, time float64) int64 {
	n, _ := slices.BinarySearch(e.time[lo:hi], time)
	return lo + int64(n)
}

// from appends those entries of one relation whose source is among some nodes, which rise.
func (e *entries[T]) from(dst []int64, lo, hi int64, nodes []int32) []int64 {
	if lo < hi && (e.time == nil || e.time[lo] == e.time[hi-1]) && int64(len(nodes)) <= hi-lo {
		for _, node := range nodes { // The sources rise too.
			n, _ := slices.BinarySearch(e.source[lo:hi], node)
			for lo += int64(n); lo < hi && e.source[lo] == node; lo++ {
				dst = append(dst, lo)
			}
		}
		return dst
	}
	for ; lo < hi; lo++ {
		if _, found := slices.BinarySearch(nodes, e.source[lo]); found {
			dst = append(dst, lo)
		}
	}
	return dst
}
