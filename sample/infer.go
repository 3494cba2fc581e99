package sample

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/job"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/num"
)

// InferOptions configure [Infer]. The zero value is the common case.
type InferOptions struct {
	// Place is that of the result.
	Place Place
	// Chunk is the most nodes and edges together that a batch has, unless it is one
	// node. Zero stands for as many as fit the memory that is free. It changes the
	// result only by rounding.
	Chunk int
	// Nodes, unless nil, are the only ones to compute, in any order. The result takes memory
	// for these alone, and it is an error to ask it for another. [Graph.Neighborhood] gives
	// the nodes that the layer before must compute.
	Nodes []int32
	// Group divides the nodes among its ranks, which all make the call with the same Nodes. If they
	// are several, each keeps its rows on the host, and the result is like that of [FromShards].
	Group *dist.Group
}

// Infer applies one layer to every node of g with all its neighbours, and returns
// the results, of the given width. Going through a model layer by layer computes each
// row once, where batches of several hops would compute it many times.
//
// It calls layer for chunks of nodes in rising order, as batches of one block, with the
// features x, which may be nil. That must set y, which is seeds×width. The caller
// closes the result.
func Infer[T dense.Float](h *handle.Handle, g *Graph[T], x *Features[T], width int, layer func(y *dense.Tensor[T], b *Batch[T]) error, options InferOptions) (*Features[T], error) {
	const name = "sample.Infer"
	err := g.check()
	switch {
	case err != nil:
	case layer == nil:
		err = errs.Argument("layer is nil")
	case width < 0 || width > math.MaxInt32 || options.Chunk < 0:
		err = errs.Argument("width is %d, and Chunk is %d", width, options.Chunk)
	case options.Group.Size() > 1 && options.Place != Auto && options.Place != Host:
		err = errs.Argument("Place is %d, and the result of several ranks stays on the host", options.Place)
	default:
		err = checkRange(options.Nodes, g.nodes())
	}
	if err != nil {
		return nil, errs.In(name, err)
	}
	var wanted subset
	var nodes []int32
	if options.Nodes == nil {
		nodes = ids.Range(0, g.nodes())
	} else {
		wanted = newSubset(g.nodes())
		wanted.add(options.Nodes)
		nodes = wanted.list()
	}
	if group := options.Group; group.Size() > 1 {
		if err := (*job.Group)(group).Meet(fmt.Sprintf("Infer of %d nodes with the checksum %x", len(nodes), wanted.checksum())); err != nil {
			return nil, errs.In(name, err)
		}
		nodes, options.Place = g.share(nodes, group.Rank(), group.Size()), Host
	}
	y, err := g.inferRows(name, h, nodes, x, width, layer, options)
	if err != nil {
		return nil, err
	}
	if own := y; options.Group.Size() > 1 {
		if y, err = FromShards(own, options.Group); err != nil {
			return nil, errs.In(name, err)
		}
		y.owned = own
	}
	if options.Nodes != nil {
		y = spread(y, wanted, g.nodes())
	}
	return y, nil
}

// inferRows returns a row for each of some distinct nodes.
func (g *Graph[T]) inferRows(name string, h *handle.Handle, nodes []int32, x *Features[T], width int, layer func(y *dense.Tensor[T], b *Batch[T]) error, options InferOptions) (*Features[T], error) {
	y, err := newResults[T](h, len(nodes), width, options.Place)
	if err != nil {
		return nil, errs.In(name, err)
	}
	complete := false
	defer func() { // Also when layer, or the reader of x, panics.
		if !complete {
			_ = y.Close() // The first error is the one to report.
		}
	}()
	var failure error
	done := 0
	err = g.eachChunk(name, h, x, g.chunks(nodes, cmp.Or(options.Chunk, g.chunkFor(h, nodes, x, width))), func(b *Batch[T]) bool {
		lo := done
		done += b.Total
		failure = y.fill(h, lo, done, func(rows *dense.Tensor[T]) error { return layer(rows, b) })
		return failure == nil
	})
	if err = cmp.Or(err, errs.In(name, failure)); err != nil {
		return nil, err
	}
	complete = true
	return y.Features, nil
}

// eachChunk passes each chunk with all its neighbours to use, until that returns false.
func (g *Graph[T]) eachChunk(name string, h *handle.Handle, x *Features[T], chunks [][]int32, use func(*Batch[T]) bool) error {
	if x != nil && x.group != nil { // A rank that is done must go on serving its rows.
		counts, err := job.AllGather(x.group, "counting the chunks of Infer", int64(len(chunks)))
		if err != nil {
			return errs.In(name, err)
		}
		chunks = append(chunks, make([][]int32, int(slices.Max(slices.Concat(counts...)))-len(chunks))...)
	}
	p, err := newPipeline(name, h, g, x, 1, min(defaultAhead+1, len(chunks)))
	if err != nil {
		return err
	}
	defer p.close()
	reads := 0
	for _, chunk := range chunks {
		reads += min(g.size(chunk...), g.nodes())
	}
	if err := p.pin(reads); err != nil {
		return err
	}
	err = p.run(len(chunks), func(i int) request {
		return request{seeds: chunks[i], hops: g.hops([]int{All}, 0), total: len(chunks[i])}
	}, func(b *Batch[T]) bool { return b.Total == 0 || use(b) })
	return cmp.Or(err, errs.In(name, p.close()))
}

// size counts some nodes and their edges together.
func (g *Graph[T]) size(nodes ...int32) int {
	size := len(nodes)
	for _, node := range nodes {
		size += int(g.offsets[node+1] - g.offsets[node])
	}
	return size
}

// share returns the run of nodes that one of so many ranks takes. They have about the same size.
func (g *Graph[T]) share(nodes []int32, rank, ranks int) []int32 {
	whole, before, next := g.size(nodes...), 0, 0
	startOf := func(rank int) int {
		for ; before < whole*rank/ranks; next++ {
			before += g.size(nodes[next])
		}
		return next
	}
	lo := startOf(rank)
	return nodes[lo:startOf(rank+1)]
}

// chunkFor returns the size of the chunks that take at most half of the free memory. It is that
// of all the nodes or a power of two, so that what else is held seldom changes the rounding.
func (g *Graph[T]) chunkFor(h *handle.Handle, nodes []int32, x *Features[T], out int) int {
	// While at most a quarter of the limit is taken, by whomever, the chunks are the same.
	bytes := min(room(h), h.Info().MemoryLimit/4*3)
	// An entry takes this much while it is sampled, and a layer may make two
	// results for each source. There are no more sources than nodes.
	entryBytes := 64
	_, in := x.Dims()
	if x != nil && x.matrix != nil { // A layer may list a source's entries for each of its edges.
		entryBytes, in = entryBytes+32*num.CeilDiv(x.matrix.Entries(), max(x.nodes, 1)), 0
	}
	if g.relations > 0 { // A relational layer has five matrices, and may have two messages for each edge.
		_, width := x.Dims()
		entryBytes += 128 + 2*(width+out)*num.TypeOf[T]().Size()
	}
	rowBytes, budget := (in+2*out)*num.TypeOf[T]().Size(), int(bytes/2/(defaultAhead+1))
	if whole := g.size(nodes...); float64(whole)*float64(entryBytes)+float64(min(whole, g.nodes()))*float64(rowBytes) <= float64(bytes/2) {
		return whole // No other is made ahead.
	}
	most := max(budget/(entryBytes+rowBytes), (budget-min(budget/max(rowBytes, 1), g.nodes())*rowBytes)/entryBytes, 1)
	return 1 << (bits.Len(uint(most)) - 1)
}

// chunks cuts a list of nodes into runs of at most the given size, or of one node.
func (g *Graph[T]) chunks(nodes []int32, size int) (chunks [][]int32) {
	for len(nodes) > 0 {
		n, taken := 1, g.size(nodes[0])
		for ; n < len(nodes) && taken+g.size(nodes[n]) <= size; n++ {
			taken += g.size(nodes[n])
		}
		chunks, nodes = append(chunks, nodes[:n]), nodes[n:]
	}
	return chunks
}

// results are features that are being computed.
type results[T dense.Float] struct {
	*Features[T]
	values []T // if they are on the host
}

func newResults[T dense.Float](h *handle.Handle, nodes, width int, place Place) (y results[T], err error) {
	if err := layout.CheckShape([]int{nodes, width}); err != nil {
		return y, err
	}
	bytes := nodes * width * num.TypeOf[T]().Size()
	var t *dense.Tensor[T]
	onDevice, err := place.put(h, bytes, func() (err error) {
		t, err = dense.Zeros[T](h, nodes, width)
		return err
	})
	if onDevice {
		return results[T]{Features: owning(t)}, nil
	}
	if err := cmp.Or(err, memlimit.Check(int64(bytes), 0, "a result of %dx%d on the host", nodes, width)); err != nil {
		return y, err
	}
	y.values = make([]T, nodes*width)
	y.Features = inSlice[T](y.values, nodes, width, num.Scaling{}, true)
	return y, nil
}

// fill has compute set the rows from lo to hi.
func (y results[T]) fill(h *handle.Handle, lo, hi int, compute func(rows *dense.Tensor[T]) error) error {
	if y.tensor != nil {
		return compute(y.tensor.Slice(0, lo, hi))
	}
	rows, err := dense.Zeros[T](h, hi-lo, y.width)
	if err != nil {
		return err
	}
	defer rows.Close()
	if err := compute(rows); err != nil {
		return err
	}
	return core.Do((*core.Stream)(h), "keeping the result", func(c *core.Call) error {
		core.Download(c, y.values[lo*y.width:hi*y.width], core.In(c, "y", rows))
		return nil
	})
}
