package sample

import (
	"math/bits"
	"slices"

	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// reach is the nodes of a batch by their labels, with their times if the seeds have any.
type reach struct {
	nodes []int32
	times []float64
}

// labeller numbers the nodes of a batch. A seed that repeats is found under its first label.
type labeller interface {
	// relabel replaces the sources that the rows of a block have drawn by their labels.
	// Those that are new get the next ones, by rising id, and are added to r.
	relabel(r *reach, rowPtr, sources []int32)
}

// labels has a place for each node of the graph.
type labels struct {
	reached, labelled []uint64 // a bit for each
	of                []int32  // of the labelled
}

func newLabels(nodes int) *labels {
	words := num.CeilDiv(nodes, 64)
	return &labels{reached: make([]uint64, words), labelled: make([]uint64, words), of: make([]int32, nodes)}
}

func (l *labels) start(seeds []int32) {
	clear(l.reached)
	clear(l.labelled)
	for label, node := range slices.Backward(seeds) {
		l.of[node] = int32(label)
		l.labelled[node>>6] |= 1 << (node & 63)
	}
}

func (l *labels) relabel(r *reach, _, sources []int32) {
	const sourcesAtOnce = 1 << 13
	for _, node := range sources {
		l.reached[node>>6] |= 1 << (node & 63)
	}
	for word, reached := range l.reached {
		for fresh := reached &^ l.labelled[word]; fresh != 0; fresh &= fresh - 1 {
			node := word<<6 + bits.TrailingZeros64(fresh)
			l.of[node], r.nodes = int32(len(r.nodes)), append(r.nodes, int32(node))
		}
		l.labelled[word] |= reached
	}
	parallel.For(len(sources), sourcesAtOnce, func(lo, hi int) {
		for e, node := range sources[lo:hi] {
			sources[lo+e] = l.of[node]
		}
	})
}

// moments are the distinct times of some seeds, rising.
type moments []float64

func momentsOf(times []float64) moments { return slices.Compact(slices.Sorted(slices.Values(times))) }

func (m moments) of(time float64) int64 {
	moment, _ := slices.BinarySearch(m, time)
	return int64(moment)
}

// timedLabels labels a node once for each time at which it is reached, earlier ones first.
type timedLabels struct {
	moments moments
	of      map[int64]int32
}

func newTimedLabels(seeds reach) *timedLabels {
	l := &timedLabels{momentsOf(seeds.times), map[int64]int32{}}
	for label, node := range slices.Backward(seeds.nodes) {
		l.of[int64(node)<<32|l.moments.of(seeds.times[label])] = int32(label)
	}
	return l
}

func (l *timedLabels) relabel(r *reach, rowPtr, sources []int32) {
	keys := make([]int64, len(sources))
	for row, time := range r.times {
		for e, moment := rowPtr[row], l.moments.of(time); e < rowPtr[row+1]; e++ {
			keys[e] = int64(sources[e])<<32 | moment
		}
	}
	distinct := slices.Clone(keys)
	slices.Sort(distinct)
	for _, key := range slices.Compact(distinct) {
		if _, known := l.of[key]; !known {
			l.of[key], r.nodes, r.times = int32(len(r.nodes)), append(r.nodes, int32(key>>32)), append(r.times, l.moments[int32(key)])
		}
	}
	for e, key := range keys {
		sources[e] = l.of[key]
	}
}
