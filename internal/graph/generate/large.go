package generate

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// Papers has the size of ogbn-papers100M without direction, and the skew of the arxiv shape.
var Papers = Shape{Name: "papers", Nodes: 111_059_956, Entries: 3_228_124_712, Skew: 2.0}

// Lists is [Shape.Generate] for billions of entries, in seconds. Node i receives from
// sources[offsets[i]:offsets[i+1]], which rise, and are in room, which must hold one more than Entries.
// There are no communities, and the graph is not symmetric.
//
// The ranks are shuffled alike within each 65,536 ids, so that a small table gives the node of a
// quantile. A node has the degree that it would expect, and draws one source from each of so many strata.
func (s Shape) Lists(room []int32) (offsets []int64, sources []int32, err error) {
	const periodBits, cellBits = 16, 2 // The table has four cells for an id, on average.
	if s.Nodes < 1 || s.Nodes > math.MaxInt32 || s.Entries < 0 || len(room) <= s.Entries || !(s.Skew > 0) {
		return nil, nil, errs.Argument("cannot make a graph of %d nodes, %d entries and the skew %g", s.Nodes, s.Entries, s.Skew)
	}
	period := min(s.Nodes, 1<<periodBits)
	before, table := make([]float64, period+1), make([]uint16, 0, period<<cellBits) // The first has the shares of the earlier ids.
	for id, rank := range stream(s.Seed, 0).Perm(period) {
		before[id+1] = before[id] + math.Pow(float64(rank+1)/float64(period), 1/s.Skew) - math.Pow(float64(rank)/float64(period), 1/s.Skew)
		for len(table) < cap(table) && (float64(len(table))+0.5)/float64(cap(table)) < before[id+1] {
			table = append(table, uint16(id))
		}
	}
	perPeriod := float64(s.Entries) / (float64(s.Nodes/period) + before[s.Nodes%period])
	offsets = make([]int64, s.Nodes+1)
	for node, id, first := 0, 0, 0.0; node < s.Nodes; node++ {
		offsets[node+1] = offsets[node] + min(int64(first+perPeriod*before[id+1])-int64(first+perPeriod*before[id]), int64(s.Nodes))
		if id++; id == period {
			id, first = 0, first+perPeriod
		}
	}
	sources = room[:offsets[s.Nodes]]
	parallel.For(s.Nodes, 1<<12, func(lo, hi int) {
		state := stream(s.Seed, 1+lo).Uint64()
		for node := lo; node < hi; node++ {
			row := sources[offsets[node]:offsets[node+1]]
			stratum, last := float64(s.Nodes<<cellBits)/float64(len(row)), -1
			for k := range row {
				state = state*6364136223846793005 + 1442695040888963407 // Knuth's linear congruential generator
				cell := int((float64(k) + float64(int64(state>>32))/(1<<32)) * stratum)
				source := cell>>(periodBits+cellBits)<<periodBits + int(table[min(cell&(1<<(periodBits+cellBits)-1), len(table)-1)])
				last = min(max(source, last+1), s.Nodes-len(row)+k)
				row[k] = int32(last)
			}
		}
	})
	return offsets, sources, nil
}
