package sample

import (
	"math/bits"
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// labels numbers the nodes of a batch.
type labels struct {
	reached, labelled []uint64 // a bit for each node of the graph
	of                []int32  // of the labelled
	nodes             []int32  // by label
}

func (l *labels) start(seeds []int32) {
	clear(l.reached)
	clear(l.labelled)
	l.nodes = slices.Clone(seeds)
	for label, node := range seeds {
		l.of[node] = int32(label)
		l.labelled[node>>6] |= 1 << (node & 63)
	}
}

// add labels those of the nodes that are new, by rising id.
func (l *labels) add(nodes []int32) {
	for _, node := range nodes {
		l.reached[node>>6] |= 1 << (node & 63)
	}
	for word, reached := range l.reached {
		for fresh := reached &^ l.labelled[word]; fresh != 0; fresh &= fresh - 1 {
			node := word<<6 + bits.TrailingZeros64(fresh)
			l.of[node], l.nodes = int32(len(l.nodes)), append(l.nodes, int32(node))
		}
		l.labelled[word] |= reached
	}
}

func (g *Graph[T]) drawCPU(c *core.Call, seeds []int32, hops []hop) (nodes []int32, blocks []blockArrays) {
	l, ok := g.labels.Get().(*labels)
	if !ok {
		words := num.CeilDiv(g.nodes(), 64)
		l = &labels{reached: make([]uint64, words), labelled: make([]uint64, words), of: make([]int32, g.nodes())}
	}
	defer g.labels.Put(l)
	l.start(seeds)
	for i := 0; i < len(hops) && c.Err() == nil; i++ {
		blocks = append(blocks, g.hopCPU(c, l, hops[i]))
	}
	return l.nodes, blocks
}

func (g *Graph[T]) hopCPU(c *core.Call, l *labels, h hop) blockArrays {
	// An entry costs a miss of the cache, which is about the work of a row this wide.
	const entryWork, targetsAtOnce = 128, 1024
	choices, ptr := make([]choice, len(l.nodes)), make([]int32, len(l.nodes)+1)
	parallel.For(len(choices), targetsAtOnce, func(lo, hi int) {
		for row := lo; row < hi; row++ {
			choices[row] = h.choiceOf(l.nodes[row], g.rowPtr, g.colIdx)
		}
	})
	for row, choice := range choices {
		ptr[row+1] = ptr[row] + choice.length()
	}

	entries := ptr[len(choices)]
	col, edges := make([]int32, entries), make([]int32, entries)
	cpu.ForRows(ptr, entryWork, func(lo, hi int) {
		var work []int32
		for row := lo; row < hi; row++ {
			work = choices[row].pick(edges[ptr[row]:], work)
		}
		for e := ptr[lo]; e < ptr[hi]; e++ {
			col[e] = g.colIdx[edges[e]]
		}
	})
	l.add(col)

	var values []T
	if g.weighted {
		values = make([]T, entries)
	}
	cpu.ForRows(ptr, entryWork, func(lo, hi int) {
		pairs := make([]int64, ptr[hi]-ptr[lo]) // of a column and an edge, for sorting
		for i := range pairs {
			e := ptr[lo] + int32(i)
			pairs[i] = int64(l.of[col[e]])<<32 | int64(edges[e])
		}
		for row := lo; row < hi; row++ {
			own := pairs[ptr[row]-ptr[lo] : ptr[row+1]-ptr[lo]]
			slices.Sort(own)
			for i, pair := range own {
				e := ptr[row] + int32(i)
				if col[e], edges[e] = int32(pair>>32), int32(pair); g.weighted {
					values[e] = num.Round[T](g.value(edges[e]) * h.scale(choices[row], edges[e]))
				}
			}
		}
	})

	b := blockArrays{rowPtr: core.UploadNew(c, ptr), colIdx: core.UploadNew(c, col), edges: core.UploadNew(c, edges), cols: len(l.nodes)}
	if g.weighted {
		b.values = core.UploadNew(c, values)
	}
	return b
}

func (g *Graph[T]) value(entry int32) float64 {
	if g.values == nil {
		return 1
	}
	return num.Widen(g.values[entry])
}
