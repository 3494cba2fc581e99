package recipe

import (
	"cmp"
	"errors"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/sample"
)

// Batch is what a pass takes, on a device: a whole graph, or several side by side.
// It owns its parts, and must be closed even if filling it fails.
type Batch[T dense.Float] struct {
	// The edges are in the one form that the model takes.
	Adjacency *csr.Matrix[T]
	Mask      *attention.Mask
	Relations *nn.Relations[T]
	// Members has the nodes of each graph, and EdgeFeatures a row for each entry. Only a collection has them.
	Members      *csr.Matrix[T]
	EdgeFeatures *dense.Tensor[T]

	// The features are in one of two forms, or in neither if there are none.
	Features       *dense.Tensor[T]
	SparseFeatures *csr.Matrix[T]
	maximum        maximumPlan[T] // may be empty
	picks          *csr.Matrix[T] // of learned vectors, for a part of a graph without features

	// Truth is that of each node or graph. Rows lists those that the loss counts, or is nil for all.
	Truth
	Rows *dense.Tensor[int32]
	// Pairs take the place of those for links.
	Pairs Pairs
	// Total is the number of rows that the loss counts on all ranks together, of which
	// this batch may have none. Zero means that it has them all.
	Total int

	// A sampled batch takes the place of the edges and the features. It is borrowed.
	sampled *sample.Batch[T]
	table   *dense.Tensor[T]   // unless nil, the features of all the nodes, of which the batch has no copy
	joined  bool               // the sampled batch is what [SampledSteps.join] leaves
	masks   []*attention.Mask  // of its blocks, if the model takes masks
	typed   []*nn.Relations[T] // of those that its layers have taken as relations
}

func (b *Batch[T]) adjacency(t *autograd.Tape, block int) *autograd.Sparse[T] {
	if b.joined {
		block--
	}
	if b.sampled != nil {
		return autograd.ConstSparse(t, b.sampled.Blocks[block].Matrix)
	}
	return autograd.ConstSparse(t, b.Adjacency)
}

func (b *Batch[T]) mask(_ *autograd.Tape, block int) *attention.Mask {
	if b.sampled != nil {
		return b.masks[block]
	}
	return b.Mask
}

func (b *Batch[T]) relations(t *autograd.Tape, block int) *nn.Relations[T] {
	if b.sampled != nil {
		relations, err := nn.BlockRelations(t.Handle(), b.sampled.Blocks[block].List)
		return b.own(t, relations, err)
	}
	return b.Relations
}

// own has b close the relations of a block.
func (b *Batch[T]) own(t *autograd.Tape, relations *nn.Relations[T], err error) *nn.Relations[T] {
	t.Fail(err)
	b.typed = append(b.typed, relations)
	return relations
}

// counted returns the number of rows that the loss counts.
func (b *Batch[T]) counted() int {
	if b.Pairs.Ends != nil {
		return b.Pairs.Ends.Size(1) / (1 + Negatives(b.Pairs.Ranked))
	}
	if b.Rows == nil && b.Targets != nil {
		return b.Targets.Size(0)
	}
	return cmp.Or(b.Rows, b.Labels).Len()
}

// UploadFeatures gives b the features x, in the form that they have.
func (b *Batch[T]) UploadFeatures(h *handle.Handle, x *dataset.Features) (err error) {
	switch {
	case x == nil:
	case x.Sparse != nil:
		b.SparseFeatures, err = upload[T](h, x.Sparse)
	default:
		b.Features, err = dense.FromSlice(h, num.Rounded[T](x.Dense.Values), x.Dense.Rows, x.Dense.Cols)
	}
	return err
}

// Close frees b's parts.
func (b *Batch[T]) Close() (err error) {
	for _, mask := range b.masks {
		err = errors.Join(err, mask.Close())
	}
	for _, relations := range b.typed {
		err = errors.Join(err, relations.Close())
	}
	return errors.Join(err, b.Adjacency.Close(), b.Mask.Close(), b.Relations.Close(), b.Members.Close(), b.EdgeFeatures.Close(),
		b.Features.Close(), b.SparseFeatures.Close(), b.maximum.close(), b.picks.Close(), b.Truth.Close(), b.Rows.Close(), b.Pairs.Ends.Close())
}
