package csr

import (
	"cmp"

	"github.com/edgewise-go/edgewise/dense"
)

// TypedEdges is [hostcsr.TypedEdges] on a device, with the same fields. Package sample gives a
// block in this form, and the relational layers of nn take it without a wait.
type TypedEdges[T dense.Float] struct {
	Sources, Targets, Relations        int
	Source, Target, Relation, NodeType *dense.Tensor[int32]
	Weight                             *dense.Tensor[T]
	Time                               *dense.Tensor[float64]
	Sum                                bool

	// The rest is what the host knows of the types of node, and is nil without NodeType.
	// SourcesByType and TargetsByType count the nodes of each, and Joins has every way in which
	// an edge may join two of them.
	SourcesByType, TargetsByType []int
	Joins                        []Join
}

// Join is a relation, with the types of the nodes that an edge of it goes from and to.
type Join struct{ Relation, From, To int }

// Close frees the tensors of e. It is safe twice, and on nil.
func (e *TypedEdges[T]) Close() error {
	if e == nil {
		return nil
	}
	return cmp.Or(e.Source.Close(), e.Target.Close(), e.Relation.Close(), e.NodeType.Close(), e.Weight.Close(), e.Time.Close())
}
