package recipe

import (
	"slices"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/sample"
)

// Edges says how a model prepares the edges of a graph.
type Edges struct {
	Form Form
	// SelfLoops gives one, of weight 1, to each node that has none.
	SelfLoops bool
	// Normalize then makes the matrix D^-½·A·D^-½, for which no degree may be negative.
	Normalize bool
}

// Form is the type in which a model's layers take the edges.
type Form int

const (
	// AsMatrix is an adjacency matrix, with the weights of the edges.
	AsMatrix Form = iota + 1
	// AsMask is an attention mask, which has no weights.
	AsMask
	// AsRelations is the edges by their relation, and each of them reversed.
	AsRelations
	// Unused is no edges at all.
	Unused
)

// prepare returns the adjacency matrix with the self-loops and the values that e asks for.
func (e Edges) prepare(a *hostcsr.Matrix[float32]) (_ *hostcsr.Matrix[float32], err error) {
	if rows, cols := a.Dims(); e.Form == Unused {
		return hostcsr.FromCOO[float32, int32](rows, cols, nil, nil, nil)
	}
	if e.SelfLoops {
		a, err = a.AddSelfLoops()
	}
	if err != nil || !e.Normalize {
		return a, err
	}
	return a.NormalizeSymmetric()
}

// UploadEdges gives b, which has its features, the edges of a graph that serves many passes.
// For a model that takes relations, see [WithInverses].
func (b *Batch[T]) UploadEdges(h *handle.Handle, s Settings, a *hostcsr.Matrix[float32]) error {
	if err := b.uploadEdges(h, ModelNamed(s.Model).Edges, a); err != nil || b.Adjacency == nil {
		return err
	}
	if err := b.Adjacency.Freeze(h); err != nil {
		return err
	}
	return b.planMaximum(h, s)
}

func (b *Batch[T]) uploadEdges(h *handle.Handle, e Edges, a *hostcsr.Matrix[float32]) error {
	if e.Form == Unused {
		return nil
	}
	a, err := e.prepare(a)
	if err != nil {
		return err
	}
	edges, err := upload[T](h, a)
	if err != nil {
		return err
	}
	if e.Form == AsMatrix {
		b.Adjacency = edges
		return nil
	}
	defer edges.Close()
	if e.Form != AsMask {
		return errs.Argument("the model takes its edges neither as a matrix nor as a mask")
	}
	b.Mask, err = attention.FromPattern(h, edges.Pattern())
	return err
}

// WithInverses returns the edges of e, and each of them reversed. The reverse is in a relation
// of its own, or in the same if that is one of the symmetric ones.
func WithInverses(e nn.TypedEdges, symmetric []int32) nn.TypedEdges {
	inverse := slices.Clone(e.Relation)
	for k, relation := range inverse {
		inverse[k] = Inverse(relation, e.Relations, symmetric)
	}
	e.Source, e.Target = slices.Concat(e.Source, e.Target), slices.Concat(e.Target, e.Source)
	e.Relation, e.Relations = slices.Concat(e.Relation, inverse), 2*e.Relations
	if e.Weight != nil {
		e.Weight = slices.Concat(e.Weight, e.Weight)
	}
	return e
}

// Inverse returns the relation of a reversed edge. The symmetric ones are in rising order.
func Inverse(relation int32, relations int, symmetric []int32) int32 {
	if _, is := slices.BinarySearch(symmetric, relation); is {
		return relation
	}
	return relation + int32(relations)
}

// NewGraph returns the graph that a model samples its batches from, unless it takes relations. The caller closes it.
func NewGraph[T dense.Float](h *handle.Handle, s Settings, a *hostcsr.Matrix[float32], place sample.Place) (*sample.Graph[T], error) {
	e := ModelNamed(s.Model).Edges
	a, err := e.prepare(a)
	if err != nil {
		return nil, err
	}
	edges, err := converted[T](a)
	if err != nil {
		return nil, err
	}
	return sample.NewGraph(h, edges, e.graphOptions(place))
}

func (e Edges) graphOptions(place sample.Place) sample.GraphOptions {
	return sample.GraphOptions{Place: place, KeepLoops: e.SelfLoops, Rescale: e.Normalize}
}
