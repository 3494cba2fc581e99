package nn

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// BlockRelations is [NewRelations] for the List of a sampled block. It waits for nothing, so an edge that is out
// of range is reported as a bad index is. The caller closes the result, which does not need e any more.
func BlockRelations[T dense.Float](h *handle.Handle, e *csr.TypedEdges[T]) (*Relations[T], error) {
	b := newBlock(h, e)
	r, to := b.relations(), b.pairUp(b.Targets, b.Target)
	// A block has few targets, and most of its sources have one edge, so the other route is no cheaper.
	r.byTarget = route[T]{b.matrix(to.pairs, b.Sources, to.ofEdge, b.Source, b.shares(to)), b.matrix(b.Targets, to.pairs, b.Target, to.ofEdge, nil), b.segments(to)}
	return finish(b, "nn.BlockRelations", r)
}

// NodeRelations is [BlockRelations] for [RGCN.ForwardNodes]. Source j of e is the node nodes[j] of a graph that
// has total nodes.
func NodeRelations[T dense.Float](h *handle.Handle, e *csr.TypedEdges[T], nodes *dense.Tensor[int32], total int) (*Relations[T], error) {
	b := newBlock(h, e)
	b.Sources, b.Source = total, b.gather(nodes, b.Source)
	r, from, shares := b.relations(), b.pairUp(total, b.Source), b.shares(b.pairUp(b.Targets, b.Target))
	r.bySource = route[T]{b.matrix(from.pairs, total, from.ofEdge, b.Source, nil), b.matrix(b.Targets, from.pairs, b.Target, from.ofEdge, shares), b.segments(from)}
	if b.err == nil && total <= math.MaxInt32/b.Relations {
		columns := scratch[int32](b, b.Source.Len())
		b.fail(dense.Fill(h, columns, float64(total)))
		b.fail(dense.Mul(h, columns, columns, b.Relation))
		b.fail(dense.Add(h, columns, columns, b.gather(from.nodes, from.ofEdge))) // Unlike Source, those have been checked.
		r.byBoth = b.matrix(b.Targets, b.Relations*total, b.Target, columns, shares)
	}
	return finish(b, "nn.NodeRelations", r)
}

// BlockGraph is [NewTypedGraph] for the List of a sampled block, and is otherwise like [BlockRelations].
func BlockGraph[T dense.Float](h *handle.Handle, schema Schema, e *csr.TypedEdges[T]) (*TypedGraph[T], error) {
	const name = "nn.BlockGraph"
	b, g := newBlock(h, e), &TypedGraph[T]{schema: schema.clone()}
	if b.fail(b.suits(schema)); b.err != nil {
		return finish(b, name, g)
	}
	g.nodes, b.Source = b.byType(schema, b.Sources, b.SourcesByType, b.Source)
	g.targets, b.Target = b.byType(schema, b.Targets, b.TargetsByType, b.Target)
	from := b.pairUp(b.Sources, b.Source)
	// The heads' senders follow each other, so the padding between them must belong to a segment.
	b.fail(dense.Fill(h, from.starts.Slice(0, b.Relations, b.Relations+1), float64(from.pairs)))
	g.senders, g.sizes = b.matrix(from.pairs, b.Sources, from.ofEdge, b.Source, nil), b.segments(from)

	pattern, entries := b.pattern(b.Targets, from.pairs, b.Target, from.ofEdge)
	g.mask = result(b, func() (*attention.Mask, error) { return attention.FromPattern(h, pattern) })
	counts := scratch[int32](b, pattern.Entries())
	b.fail(dense.Bincount(h, counts, entries))
	logs := widened(b, counts)
	b.fail(dense.Log(h, logs, logs))
	g.repeats = result(b, func() (*dense.Tensor[T], error) { return dense.Zeros[T](h, pattern.Entries()) })
	b.fail(dense.Convert(h, g.repeats, logs))
	return finish(b, name, g)
}

type indices = *dense.Tensor[int32]

// block is a list of edges from which padded matrices are being made. It keeps its first error,
// and then makes only nil, which every call refuses.
type block[T dense.Float] struct {
	csr.TypedEdges[T] // borrowed
	h                 *handle.Handle
	err               error
	spent             []io.Closer
}

func newBlock[T dense.Float](h *handle.Handle, e *csr.TypedEdges[T]) *block[T] {
	if e == nil {
		return &block[T]{h: h, err: errs.Argument("the list is nil, as a block's is in a graph without relations")}
	}
	return &block[T]{TypedEdges: *e, h: h, err: checkRelations(e.Relations)}
}

func (b *block[T]) fail(err error) { b.err = cmp.Or(b.err, err) }

// finish frees what b has used, and also its result if it has failed.
func finish[T dense.Float, R io.Closer](b *block[T], name string, result R) (none R, err error) {
	for _, spent := range b.spent {
		b.fail(spent.Close())
	}
	if b.err != nil {
		return none, errs.In(name, errors.Join(b.err, result.Close()))
	}
	return result, nil
}

// result calls create unless b has failed.
func result[R any, T dense.Float](b *block[T], create func() (*R, error)) (r *R) {
	if b.err == nil {
		r, b.err = create()
	}
	return r
}

// scratch returns a vector of zeros that finish frees.
func scratch[E dense.Elem, T dense.Float](b *block[T], n int) *dense.Tensor[E] {
	x := result(b, func() (*dense.Tensor[E], error) { return dense.Zeros[E](b.h, n) })
	b.spent = append(b.spent, x)
	return x
}

func (b *block[T]) gather(x, index indices) indices {
	picked := scratch[int32](b, index.Len())
	b.fail(dense.Gather(b.h, picked, x, 0, index))
	return picked
}

func widened[E dense.Elem, T dense.Float](b *block[T], x *dense.Tensor[E]) *dense.Tensor[float64] {
	wide := scratch[float64](b, x.Len())
	b.fail(dense.Convert(b.h, wide, x))
	return wide
}

// pattern has an entry (i[k], j[k]) for each edge k. It also returns the number of that entry.
func (b *block[T]) pattern(rows, cols int, i, j indices) (*csr.Pattern, indices) {
	entries := scratch[int32](b, i.Len())
	p := result(b, func() (*csr.Pattern, error) { return csr.FromPaddedEdges(b.h, entries, rows, cols, i, j) })
	b.spent = append(b.spent, p)
	return p, entries
}

// matrix has that pattern, with the sums of the edges' shares unless those are nil. The caller closes it.
func (b *block[T]) matrix(rows, cols int, i, j indices, shares *dense.Tensor[float64]) *csr.Matrix[T] {
	p, entries := b.pattern(rows, cols, i, j)
	if shares == nil {
		return result(b, func() (*csr.Matrix[T], error) { return csr.New[T](p, nil) })
	}
	sums := scratch[float64](b, p.Entries())
	b.fail(dense.ScatterAdd(b.h, sums, 0, entries, shares))
	a := result(b, func() (*csr.Matrix[T], error) { return csr.Zeros[T](b.h, p) })
	b.fail(dense.Convert(b.h, a.Values(), sums))
	return a
}

// paddedPairing is a [pairing] on the device, with room for so many pairs.
type paddedPairing struct {
	pairs         int
	ofEdge, nodes indices
	starts        indices // the first pair of each relation, and then their number
}

// pairUp finds the pairs as the entries of a pattern of relations×nodes.
func (b *block[T]) pairUp(nodes int, ends indices) paddedPairing {
	p, entries := b.pattern(b.Relations, nodes, b.Relation, ends)
	starts := scratch[int32](b, b.Relations+1)
	b.fail(dense.Copy(b.h, starts, p.RowPtr()))
	return paddedPairing{min(p.Entries(), b.Relations*nodes), entries, p.ColIdx(), starts}
}

// segments returns those of some pairs. The caller closes them.
func (b *block[T]) segments(of paddedPairing) segments {
	sizes := result(b, func() (indices, error) { return dense.Zeros[int32](b.h, b.Relations) })
	b.fail(dense.Sub(b.h, sizes, of.starts.Slice(0, 1, b.Relations+1), of.starts.Slice(0, 0, b.Relations)))
	return segments{onDevice: sizes}
}

func (b *block[T]) relations() *Relations[T] {
	return &Relations[T]{sources: b.Sources, targets: b.Targets, count: b.Relations}
}

// shares returns what each edge's message is multiplied by.
func (b *block[T]) shares(to paddedPairing) *dense.Tensor[float64] {
	shares := scratch[float64](b, b.Source.Len())
	if b.Weight != nil {
		b.fail(dense.Convert(b.h, shares, b.Weight))
	} else {
		b.fail(dense.Fill(b.h, shares, 1))
	}
	if !b.Sum {
		degrees := scratch[int32](b, to.pairs)
		b.fail(dense.Bincount(b.h, degrees, to.ofEdge))
		b.fail(dense.Div(b.h, shares, shares, widened(b, b.gather(degrees, to.ofEdge))))
	}
	return shares
}

func (b *block[T]) suits(s Schema) error {
	types := 0
	if b.NodeType != nil {
		types = max(len(b.SourcesByType), len(b.TargetsByType), 1)
	}
	if err := cmp.Or(s.check(), s.fits(b.Relations, b.Sources, b.Targets, types, b.Weight != nil)); err != nil {
		return err
	}
	for _, j := range b.Joins {
		if uint(j.Relation) >= uint(b.Relations) || max(uint(j.From), uint(j.To)) >= uint(types) {
			return errs.Argument("the join %+v is out of range", j)
		} else if err := s.allows(j); err != nil {
			return fmt.Errorf("an edge %w", err)
		}
	}
	return nil
}

// byType is [Schema.byType] with the counts given.
func (b *block[T]) byType(s Schema, n int, counts []int, ends indices) ([]int, indices) {
	if b.NodeType == nil {
		return []int{n}, ends
	}
	order, places, numbers := scratch[int32](b, n), scratch[int32](b, n), scratch[int32](b, n)
	b.fail(dense.ArgSort(b.h, order, b.NodeType.Slice(0, 0, n), 0, dense.Ascending))
	b.fail(dense.Arange(b.h, places, 0, 1))
	b.fail(dense.Scatter(b.h, numbers, 0, order, places))
	return slices.Concat(counts, make([]int, len(s.Nodes)-len(counts))), b.gather(numbers, ends)
}
