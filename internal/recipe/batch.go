package recipe

import (
	"errors"
	"slices"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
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
	// Members has the nodes of each graph, where graphs are classified.
	Members *csr.Matrix[T]

	// The features are in one of two forms, or in neither if there are none.
	Features       *dense.Tensor[T]
	SparseFeatures *csr.Matrix[T]
	maximum        maximumPlan[T] // may be empty

	// Labels has the class of each node or graph. Rows lists those that the loss
	// counts, or is nil for all.
	Labels, Rows *dense.Tensor[int32]
	// Total is the number of rows that the loss counts on all ranks together, of which
	// this batch may have none. Zero means that it has them all.
	Total int

	// A sampled batch takes the place of the edges and the features. It is borrowed.
	sampled *sample.Batch[T]
	masks   []*attention.Mask // of its blocks, if the model attends
}

func (b *Batch[T]) adjacency(t *autograd.Tape, block int) *autograd.Sparse[T] {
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

func (b *Batch[T]) relations(*autograd.Tape, int) *nn.Relations[T] { return b.Relations }

func hasLoops(model string) bool { return model == "gcn" || model == "gat" || model == "gatv2" }

// edgesFor returns the adjacency matrix with the loops and the values that a model needs.
func edgesFor(model string, a *hostcsr.Matrix[float32]) (_ *hostcsr.Matrix[float32], err error) {
	if hasLoops(model) {
		a, err = a.AddSelfLoops()
	}
	if err != nil || model != "gcn" {
		return a, err
	}
	return a.NormalizeSymmetric()
}

// UploadEdges gives b the form of an adjacency matrix that a model takes. For "rgcn"
// see [Batch.UploadRelations].
func (b *Batch[T]) UploadEdges(h *handle.Handle, model string, a *hostcsr.Matrix[float32]) (err error) {
	if a, err = edgesFor(model, a); err != nil {
		return err
	}
	edges, err := upload[T](h, a)
	if err != nil {
		return err
	}
	if !Applies(model, "heads") {
		b.Adjacency = edges
		return edges.Freeze(h)
	}
	defer edges.Close()
	b.Mask, err = attention.FromPattern(h, edges.Pattern())
	return err
}

// UploadRelations gives b the edges of e, and each of them reversed, in a relation
// of its own.
func (b *Batch[T]) UploadRelations(h *handle.Handle, e nn.TypedEdges) (err error) {
	inverse := slices.Clone(e.Relation)
	for k := range inverse {
		inverse[k] += int32(e.Relations)
	}
	e.Source, e.Target = slices.Concat(e.Source, e.Target), slices.Concat(e.Target, e.Source)
	e.Relation, e.Relations = slices.Concat(e.Relation, inverse), 2*e.Relations
	if e.Weight != nil {
		e.Weight = slices.Concat(e.Weight, e.Weight)
	}
	b.Relations, err = nn.NewRelations[T](h, e)
	return err
}

// UploadFeatures gives b the features x, in the form that they have.
func (b *Batch[T]) UploadFeatures(h *handle.Handle, x *dataset.Features) (err error) {
	switch {
	case x == nil:
	case x.Sparse != nil:
		b.SparseFeatures, err = upload[T](h, x.Sparse)
	default:
		b.Features, err = dense.FromSlice(h, Rounded[T](x.Dense.Values), x.Dense.Rows, x.Dense.Cols)
	}
	return err
}

// UploadGraphs gives b the edges, the members and the features of a collection.
func (b *Batch[T]) UploadGraphs(h *handle.Handle, c *dataset.Collection) error {
	sizes := make([]int, c.Graphs())
	for _, graph := range c.GraphOf {
		sizes[graph]++
	}
	members, err := nn.Membership[T](sizes)
	if err != nil {
		return err
	}
	if b.Members, err = csr.Upload(h, members); err != nil {
		return err
	}
	if b.Adjacency, err = upload[T](h, c.Adjacency); err != nil {
		return err
	}
	x := c.Features
	if nodes := len(c.GraphOf); x == nil {
		x = &dataset.Dense{Rows: nodes, Cols: 1, Values: slices.Repeat([]float32{1}, nodes)}
	}
	return b.UploadFeatures(h, &dataset.Features{Dense: x})
}

// Close frees b's parts.
func (b *Batch[T]) Close() (err error) {
	for _, mask := range b.masks {
		err = errors.Join(err, mask.Close())
	}
	return errors.Join(err, b.Adjacency.Close(), b.Mask.Close(), b.Relations.Close(), b.Members.Close(),
		b.Features.Close(), b.SparseFeatures.Close(), b.maximum.close(), b.Labels.Close(), b.Rows.Close())
}

// upload is [csr.Upload] with the values rounded to T.
func upload[T dense.Float](h *handle.Handle, m *hostcsr.Matrix[float32]) (*csr.Matrix[T], error) {
	rounded, err := converted[T](m)
	if err != nil {
		return nil, err
	}
	return csr.Upload(h, rounded)
}

func converted[T dense.Float](m *hostcsr.Matrix[float32]) (*hostcsr.Matrix[T], error) {
	if same, ok := any(m).(*hostcsr.Matrix[T]); ok {
		return same, nil
	}
	rows, cols := m.Dims()
	rowPtr, colIdx, values := m.Raw()
	return hostcsr.New(rows, cols, rowPtr, colIdx, Rounded[T](values))
}

// Rounded returns the values in the type T, which for float32 is no copy.
func Rounded[T dense.Float](values []float32) []T {
	if same, ok := any(values).([]T); ok || values == nil {
		return same
	}
	result := make([]T, len(values))
	num.Store(result, 1, values)
	return result
}
