package nn

import (
	"cmp"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// EmbeddingOptions configure an embedding. The zero value is the common case.
type EmbeddingOptions struct {
	// Deviation is that of the normal distribution of the first weights. Zero stands
	// for 1, as in PyTorch.
	Deviation float64
	// Sparse gives the table a sparse gradient, as from [Model.NewSparseParam]. A step then costs by
	// the ids that were looked up, and leaves the other rows alone, with their moments and without decay.
	Sparse bool
}

// Embedding is a learned vector for each id. To take all of them in order, as for
// the nodes of a graph without features, use Weight.Var, which copies nothing.
type Embedding[T dense.Float] struct {
	Weight *Param[T] // ids×width, named NAME.weight
}

// NewEmbedding adds to m a vector of the given width for each of so many ids.
func NewEmbedding[T dense.Float](m *Model[T], name string, ids, width int, options EmbeddingOptions) *Embedding[T] {
	normal := func(h *handle.Handle, value *dense.Tensor[T], random *dense.Random) error {
		return dense.Normal(h, value, random, 0, cmp.Or(options.Deviation, 1))
	}
	l := new(Embedding[T])
	if options.Sparse {
		l.Weight = m.NewSparseParam(name+".weight", normal, ids, width)
	} else {
		l.Weight = m.NewParam(name+".weight", normal, ids, width)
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
		w, list := l.Weight.Var(t), autograd.Const(t, ids).Reshape(ids.Len())
		list.Keep() // It may be a copy, and the gradient reads it.
		return autograd.Gather(t, w, 0, list.Value()).Reshape(append(ids.Shape(), w.Size(1))...)
	})
}
