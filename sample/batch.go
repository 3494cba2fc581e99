package sample

import (
	"cmp"
	"slices"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// All is the fan-out that takes every neighbour.
const All = -1

// Batch is the part of a graph that a model needs for some seed nodes.
type Batch[T dense.Float] struct {
	// Blocks are in the order of the layers. The rows of one are the columns of the
	// next, and those of the last are the seeds.
	Blocks []Block[T]
	// Nodes has the id in the graph of each column of the first block. Seeds is a
	// view of its start.
	Nodes, Seeds *dense.Tensor[int32]
	// Features has a row for each of Nodes, or is nil if none were given. It is a
	// copy, which the caller may overwrite.
	Features *dense.Tensor[T]
	// SparseFeatures takes the place of Features if they come from [FromSparse].
	// FeatureEntries then has the number of each entry among those of all the features.
	SparseFeatures *csr.Matrix[T]
	FeatureEntries *dense.Tensor[int32]
	// Total is the number of seeds in this batch of all ranks together.
	Total int

	// Types divides Nodes among the types of node. It is nil if the graph has none.
	Types []NodeType[T]
	// Times has the time of each of Nodes, which is that of the seed that reached it, or is nil.
	Times []float64
	// Examples has the place of each seed, or of each link, in the loader's list. It is nil
	// unless the seeds may repeat.
	Examples *dense.Tensor[int32]
}

// Block is the edges that one layer uses.
type Block[T dense.Float] struct {
	// Matrix is targets×sources. It has values if the graph has, or rescales. Drawn edges that
	// join the same nodes are one entry, with the sum of any values and the highest number.
	Matrix *csr.Matrix[T]
	// Edges has the number of each entry among the entries or the edges of the graph. It is
	// nil if those are 2³¹ or more.
	Edges *dense.Tensor[int32]
	// List is nil unless the graph has relations or times. It has each drawn edge, by rising target,
	// for nn.BlockRelations and nn.BlockGraph. ListEdges is to it what Edges is to Matrix.
	List      *csr.TypedEdges[T]
	ListEdges *dense.Tensor[int32]
}

// Close frees b. It is safe twice, and on nil.
func (b *Batch[T]) Close() error {
	if b == nil {
		return nil
	}
	err := cmp.Or(b.Nodes.Close(), b.Features.Close(), b.SparseFeatures.Close(), b.FeatureEntries.Close(), b.Examples.Close())
	for _, block := range b.Blocks {
		err = cmp.Or(err, block.Matrix.Close(), block.Edges.Close(), block.List.Close(), block.ListEdges.Close())
	}
	for _, t := range b.Types {
		err = cmp.Or(err, t.close())
	}
	return err
}

// Sample draws the batch of some distinct nodes, without features. It waits for the
// device, so it cannot be captured. The caller closes the batch.
func (g *Graph[T]) Sample(h *handle.Handle, nodes []int32, fanout []int, seed uint64) (*Batch[T], error) {
	var b *Batch[T]
	err := core.Do((*core.Stream)(h), "Graph.Sample", func(c *core.Call) error {
		if err := g.checkRequest(nodes, fanout, false); err != nil {
			return err
		}
		b, _ = g.draw(c, &request{seeds: nodes, hops: g.hops(fanout, seed), total: len(nodes)})
		return nil
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

func (g *Graph[T]) checkRequest(seeds []int32, fanout []int, repeats bool) error {
	if err := g.check(); err != nil {
		return err
	}
	if len(fanout) == 0 || slices.Min(fanout) < All {
		return errs.Argument("the fan-out is %v, and needs for each layer a number from 0, or All", fanout)
	}
	if err := checkRange(seeds, g.nodes()); err != nil || repeats {
		return err
	}
	sorted := slices.Clone(seeds)
	slices.Sort(sorted)
	for i := 1; i < len(sorted); i++ {
		if sorted[i] == sorted[i-1] {
			return errs.Argument("node %d is listed twice", sorted[i])
		}
	}
	return nil
}

func checkRange(list []int32, nodes int) error {
	if i := slices.IndexFunc(list, func(node int32) bool { return node < 0 || int(node) >= nodes }); i >= 0 {
		return errs.Argument("nodes[%d] is %d, and there are %d nodes", i, list[i], nodes)
	}
	return nil
}

func (g *Graph[T]) hops(fanout []int, seed uint64) []hop {
	hops := make([]hop, len(fanout))
	for i, n := range fanout {
		hops[i] = hop{key: scramble(seed, uint64(i)), fanout: mostDrawn(n), keepLoops: g.options.KeepLoops, rescale: g.options.Rescale}
	}
	return hops
}

// request is a batch to make.
type request struct {
	seeds []int32
	hops  []hop
	total int

	// Any of the rest may be nil.
	fanoutOf map[int][]int
	examples []int32   // nil unless the seeds may repeat
	times    []float64 // of the seeds
	links    []int64   // rising: a node in the high half, and in the low one a node whose edges it does not see
	hidden   []int64   // the entries of those edges, rising, which draw finds
}

// blockArrays is a block as a sampler leaves it. All but its pattern may be absent.
type blockArrays struct {
	rowPtr, colIdx, edges, values core.Array
	cols                          int
	list                          listArrays
}

// draw trusts its arguments. It also returns the batch's nodes, if they are on the
// host. If c fails, that closes what was made.
func (g *Graph[T]) draw(c *core.Call, r *request) (b *Batch[T], onHost []int32) {
	c.Immediate("sampling")
	c.Fail(g.whileOpen(func() error {
		return fileio.ReadMapped(theGraph, func() error {
			g.hide(r)
			return nil
		})
	}))
	if c.Err() != nil {
		return nil, nil
	}
	var nodes core.Array
	var found reach
	var blocks []blockArrays
	if g.Place() == Device {
		nodes, found, blocks = g.drawCUDA(c, r)
	} else {
		found, blocks = g.drawCPU(c, r)
		nodes = core.UploadNew(c, found.nodes)
	}
	if c.Err() != nil {
		return nil, nil
	}
	types := g.typeOfEach(found.nodes)
	b = &Batch[T]{Nodes: tensor[int32](nodes), Total: r.total, Types: g.typesOf(c, found.nodes, types), Times: found.times, Examples: tensor[int32](uploadAny(c, r.examples))}
	b.Seeds = b.Nodes.Slice(0, 0, len(r.seeds))
	for _, a := range slices.Backward(blocks) {
		b.Blocks = append(b.Blocks, Block[T]{matrixOf[T](c, a), tensor[int32](a.edges), g.listOf(c, a, types), tensor[int32](a.list.edges)})
	}
	return b, found.nodes
}

func matrixOf[T dense.Float](c *core.Call, a blockArrays) *csr.Matrix[T] {
	pattern := sparse.NewExact(c, a.cols, func(*core.Call) (core.Array, core.Array) { return a.rowPtr, a.colIdx })
	return (*csr.Matrix[T])(sparse.Wrap[T](sparse.Parts{Pattern: pattern, Values: a.values}))
}

// matrices returns those of the blocks, and then the sparse features, if b has any.
func (b *Batch[T]) matrices() (all []*csr.Matrix[T]) {
	for _, block := range b.Blocks {
		all = append(all, block.Matrix)
	}
	if b.SparseFeatures != nil {
		all = append(all, b.SparseFeatures)
	}
	return all
}

// tensor returns nil for an absent array.
func tensor[T num.Elem](a core.Array) *dense.Tensor[T] {
	if !a.Present() {
		return nil
	}
	return (*dense.Tensor[T])(core.Wrap[T](a))
}
