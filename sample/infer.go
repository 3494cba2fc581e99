package sample

import (
	"cmp"
	"math"
	"math/bits"
	"sort"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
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
}

// Infer applies one layer to every node of g with all its neighbours, and returns
// the results, of the given width. Going through a model layer by layer computes each
// row once, where batches of several hops would compute it many times.
//
// It calls layer for chunks of consecutive nodes, as batches of one block, with the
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
	}
	var y results[T]
	if err == nil {
		y, err = newResults[T](h, g.nodes(), width, options.Place)
	}
	if err != nil {
		return nil, errs.In(name, err)
	}
	complete := false
	defer func() { // Also when layer, or the reader of x, panics.
		if !complete {
			_ = y.Close() // The first error is the one to report.
		}
	}()
	// While at most a quarter of the limit is taken, by whomever, the chunks are the same.
	bytes := min(room(h), h.Info().MemoryLimit/4*3)
	starts := g.chunks(cmp.Or(options.Chunk, g.chunkFor(bytes, x, width)))
	p, err := newPipeline(name, h, g, x, 1, min(defaultAhead+1, len(starts)-1))
	if err != nil {
		return nil, err
	}
	defer p.close()
	var failure error
	done := 0
	err = p.run(len(starts)-1, func(i int) request {
		return request{ids.Range(starts[i], starts[i+1]), g.hops([]int{All}, 0), starts[i+1] - starts[i]}
	}, func(b *Batch[T]) bool {
		lo := done
		done += b.Total
		failure = y.fill(h, lo, done, func(rows *dense.Tensor[T]) error { return layer(rows, b) })
		return failure == nil
	})
	if err = cmp.Or(err, errs.In(name, failure), errs.In(name, p.close())); err != nil {
		return nil, err
	}
	complete = true
	return y.Features, nil
}

// chunkFor returns the size of the chunks that take at most half of so many bytes. It
// is the whole graph or a power of two, so that what else is held seldom changes the rounding.
func (g *Graph[T]) chunkFor(bytes int64, x *Features[T], out int) int {
	// An entry takes this much while it is sampled, and a layer may make two
	// results for each source. There are no more sources than nodes.
	entryBytes := 64
	_, in := x.Dims()
	if x != nil && x.matrix != nil { // A layer may list a source's entries for each of its edges.
		entryBytes, in = entryBytes+32*num.CeilDiv(x.matrix.Entries(), max(x.nodes, 1)), 0
	}
	rowBytes, budget := (in+2*out)*num.TypeOf[T]().Size(), int(bytes/2/(defaultAhead+1))
	if whole := g.nodes() + int(g.rowPtr[g.nodes()]); float64(whole)*float64(entryBytes)+float64(g.nodes())*float64(rowBytes) <= float64(bytes/2) {
		return whole // No other is made ahead.
	}
	most := max(budget/(entryBytes+rowBytes), (budget-min(budget/max(rowBytes, 1), g.nodes())*rowBytes)/entryBytes, 1)
	return 1 << (bits.Len(uint(most)) - 1)
}

// chunks returns the first node of each chunk, and then the number of nodes.
func (g *Graph[T]) chunks(size int) []int {
	starts := []int{0}
	for lo := 0; lo < g.nodes(); starts = append(starts, lo) {
		lo += max(1, sort.Search(g.nodes()-lo, func(n int) bool { return n+1+int(g.rowPtr[lo+n+1]-g.rowPtr[lo]) > size }))
	}
	return starts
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
	y.Features = inSlice(y.values, nodes, width)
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
