package nn

import (
	"cmp"
	"math"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// EmbeddingOptions configure an embedding. The zero value is the common case.
type EmbeddingOptions struct {
	// Deviation is that of the normal distribution of the first weights. Zero stands
	// for 1, as in PyTorch.
	Deviation float64
	// Bound, unless it is zero, draws the first weights uniformly from ±Bound instead.
	Bound float64
	// Sparse gives the table a sparse gradient, as from [Model.NewSparseParam]. A step then costs by
	// the ids that were looked up, and leaves the other rows alone, with their moments and without decay.
	Sparse bool
	// ShardOver divides the table among the ranks of a group: with n ids, rank r of R has the rows from r·n/R up
	// to (r+1)·n/R as its Weight, and the optimiser has state for those alone. It implies Sparse.
	//
	// All ranks then call Forward together, each with any number of ids, and likewise Backward, the
	// optimiser's Step, and what saves or loads the model. Forward waits for the ids, so it cannot be captured,
	// and one that is out of range is an error on all ranks. A row's gradient is the sum over all of
	// them, so give each rank's loss its weight before Backward. Rank 0 reads and writes the files, which have the whole table.
	ShardOver *dist.Group
}

// Embedding is a learned vector for each id. To take all of them in order, as for
// the nodes of a graph without features, use Weight.Var, which copies nothing.
type Embedding[T dense.Float] struct {
	Weight *Param[T] // ids×width, named NAME.weight
}

// NewEmbedding adds to m a vector of the given width for each of so many ids.
func NewEmbedding[T dense.Float](m *Model[T], name string, ids, width int, options EmbeddingOptions) *Embedding[T] {
	if min(options.Deviation, options.Bound) < 0 || !(options.Deviation+options.Bound <= math.MaxFloat64) {
		m.Fail(errs.In("nn.NewEmbedding: "+name, errs.Argument("Deviation is %v, and Bound is %v", options.Deviation, options.Bound)))
	}
	draw := func(h *handle.Handle, value *dense.Tensor[T], random *dense.Random) error {
		if options.Bound != 0 {
			return dense.Uniform(h, value, random, -options.Bound, options.Bound)
		}
		return dense.Normal(h, value, random, 0, cmp.Or(options.Deviation, 1))
	}
	l := new(Embedding[T])
	switch {
	case options.ShardOver.Size() > 1:
		l.Weight = m.newShard(name+".weight", ids, width, options)
	case options.Sparse || options.ShardOver != nil:
		l.Weight = m.NewSparseParam(name+".weight", draw, ids, width)
	default:
		l.Weight = m.NewParam(name+".weight", draw, ids, width)
	}
	m.AddPyGNames(name, l, func(d *StateDict) { l.Weight.Bind(d, "weight") })
	return built(m, l)
}

// Forward returns the vectors of ids, of any shape, along a new last axis. An id that is
// out of range gives zeros, and is an error of the call that reads what is computed from them.
//
// The gradient of a repeated id is summed in a fixed order, and costs no more than
// that of distinct ones.
func (l *Embedding[T]) Forward(t *autograd.Tape, ids *dense.Tensor[int32]) *autograd.Var[T] {
	t.Fail(errs.In("nn.Embedding: ids", ids.Err()))
	if !usable(t, "nn.Embedding", l) {
		return nil
	}
	return autograd.Scope(t, func() *autograd.Var[T] {
		list := autograd.Const(t, ids).Reshape(ids.Len())
		list.Keep() // It may be a copy, and the gradient reads it.
		rows := l.Weight.gather(t, list.Value())
		return rows.Reshape(append(ids.Shape(), rows.Size(1))...)
	})
}
