// Package aggregate is the start of a sampled step on a GPU. It gathers the features of a
// block's sources, drops them out and joins them for each target, in one pass over memory.
package aggregate

import (
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/kernel/divisor"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/activate"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

var aggregateKernels cuda.Module

// run is the columns of a thread, which share a block of random words.
//
//cuda:shared
const run = 4

// Suits tells whether [Join] takes a block, and is faster than a pass for each of its steps. A thread goes
// through a whole row, of at most the fan-out, and a source's dropout is drawn again for each of its entries.
func Suits[T dense.Float](h *handle.Handle, a *csr.Matrix[T], fanout, width int) bool {
	const longestRow, mostEntriesPerSource = 64, 4
	_, sources := a.Dims()
	return h.Backend() == handle.CUDA && width > 0 && width%run == 0 && fanout >= 0 && fanout <= longestRow && a.Entries() <= mostEntriesPerSource*sources
}

// Sources are the features of a block's columns, in float32 or bfloat16.
type Sources[T dense.Float] struct {
	// X is contiguous. It has a row for each of Nodes, or if it is Whole, for each node of the graph.
	X     *dense.Tensor[T]
	Whole bool
	Nodes *dense.Tensor[int32]
	// Rate is that of the dropout, by which a node drops what it would in the whole graph's matrix.
	Rate   float64
	Random *dense.Random
}

//cuda:shared
type aggregateArgs struct {
	y, x, nodes, ptr, col, values, state cuda.Ptr
	runs                                 divisor.Int64
	targets                              int64
	threshold                            uint64
	scale                                float32
	whole, beside                        bool
}

// Join returns a·x, where x is the sources after their dropout. With beside, each row has the target's own
// features, and beside them the mean over its entries. It trusts its arguments. The caller closes the result.
func Join[T dense.Float](h *handle.Handle, a *csr.Matrix[T], from Sources[T], beside bool) (*dense.Tensor[T], error) {
	var result core.Array
	err := core.Do((*core.Stream)(h), "aggregating the features", func(c *core.Call) error {
		a, x := sparse.In(c, "the block", a), core.In(c, "the features", from.X)
		ptr, col := a.Stored(c)
		var y, used core.View
		if from.Rate > 0 {
			used = c.Scratch(num.Int32, philox.StateLen)
			philox.Take(c, used, core.In(c, "the generator", from.Random.State()))
		}
		if c.Err() != nil {
			return nil
		}
		runs := x.Size(1) / run
		result, y = c.Alloc(x.Type, a.Rows, x.Size(1)<<sparse.Flag(beside))
		core.Launch(c, &aggregateKernels, "aggregate_"+x.Type.String(), sparse.EachOf(a.Rows*runs), aggregateArgs{
			y: y.Ptr(), x: x.Ptr(), nodes: core.In(c, "the nodes", from.Nodes).Ptr(), ptr: ptr.Ptr(), col: col.Ptr(), values: a.Values.Ptr(),
			state: used.Ptr(), runs: divisor.NewInt64(runs), targets: int64(a.Rows), threshold: philox.Threshold(from.Rate),
			scale: float32(activate.Pass{Rate: from.Rate}.Scale()), whole: from.Whole, beside: beside,
		})
		return nil
	})
	if err != nil {
		return nil, err
	}
	return (*dense.Tensor[T])(core.Wrap[T](result)), nil
}
