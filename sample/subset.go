package sample

import (
	"math/bits"
	"sync"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Neighborhood returns some nodes and all their neighbours, once each and in rising order. They
// are the nodes whose rows a layer reads to compute those of the first, and so the
// [InferOptions.Nodes] of the layer before. It waits for the device.
func (g *Graph[T]) Neighborhood(h *handle.Handle, nodes []int32) ([]int32, error) {
	const name = "Graph.Neighborhood"
	err := g.check()
	if err == nil {
		err = checkRange(nodes, g.nodes())
	}
	if err != nil {
		return nil, errs.In(name, err)
	}
	reached := newSubset(g.nodes())
	reached.add(nodes)
	targets := reached.list()
	var failure error
	err = g.eachChunk(name, h, nil, g.chunks(targets, g.chunkFor(h, targets, nil, 0)), func(b *Batch[T]) bool {
		var sources []int32
		sources, failure = b.Nodes.ToSlice(h)
		reached.add(sources)
		return failure == nil
	})
	if err != nil {
		return nil, err
	}
	if failure != nil {
		return nil, errs.In(name, failure)
	}
	return reached.list(), nil
}

// subset has a bit for each node of a graph.
type subset []uint64

func newSubset(nodes int) subset { return make(subset, num.CeilDiv(nodes, 64)) }

func (s subset) add(nodes []int32) {
	for _, node := range nodes {
		s[node>>6] |= 1 << (node & 63)
	}
}

// list is never nil.
func (s subset) list() []int32 {
	nodes := []int32{}
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			nodes = append(nodes, int32(i<<6+bits.TrailingZeros64(word)))
		}
	}
	return nodes
}

func (s subset) checksum() (sum uint64) {
	for _, word := range s {
		sum = scramble(sum, word)
	}
	return sum
}

// numbering gives the nodes of a subset their places in its list.
type numbering struct {
	subset subset
	before []int32 // each word
	nodes  func() []int32
}

func newNumbering(s subset) *numbering {
	n := &numbering{subset: s, before: make([]int32, len(s)+1), nodes: sync.OnceValue(s.list)}
	for i, word := range s {
		n.before[i+1] = n.before[i] + int32(bits.OnesCount64(word))
	}
	return n
}

func (n *numbering) rowOf(node int32) (int32, error) {
	word, bit := n.subset[node>>6], uint64(1)<<(node&63)
	if word&bit == 0 {
		return 0, errs.Argument("node %d has no row, since it was not among the Nodes of Infer", node)
	}
	return n.before[node>>6] + int32(bits.OnesCount64(word&(bit-1))), nil
}

func (n *numbering) rowsOf(c *core.Call, nodes []int32) []int32 {
	rows := make([]int32, len(nodes))
	for i := 0; i < len(nodes) && c.Err() == nil; i++ {
		var err error
		rows[i], err = n.rowOf(nodes[i])
		c.Fail(err)
	}
	return rows
}

// spread returns features of so many nodes, in which those of s have the rows of x. They own x.
func spread[T dense.Float](x *Features[T], s subset, nodes int) *Features[T] {
	n := newNumbering(s)
	all := &Features[T]{nodes: nodes, width: x.width, group: x.group, table: x.table, subset: n, owned: x}
	if x.read == nil {
		all.bring = func(c *core.Call, nodes []int32) core.Array { return x.take(c, n.rowsOf(c, nodes)) }
		return all
	}
	all.read = func(row []T, node int) error {
		at, err := n.rowOf(int32(node))
		if err != nil {
			return err
		}
		return x.read(row, int(at))
	}
	return all
}
