package nn

import (
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Extras are what a graph layer may take besides its graph and the features of the
// columns. A layer's With method gives a copy of the layer that uses them:
//
//	y := layer.With(nn.Extras[float32]{Edges: e}).Forward(t, graph, x)
//
// One that the layer's formula has no place for is an error.
type Extras[T dense.Float] struct {
	// Targets are the features of the rows of a bipartite graph. If they are nil
	// the targets are the first rows of x, as in a sampled block.
	Targets *autograd.Var[T]
	// Edges are [entries, features], in the order of the graph's entries, which is
	// not that of an edge list. hostcsr.FromEdges gives the graph and them together.
	Edges *autograd.Var[T]
	// Attention, [heads, entries], receives the attention weights before dropout.
	Attention *dense.Tensor[T]
}

// nodeFeatures are a matrix of features in one of its two forms.
type nodeFeatures[T dense.Float] struct {
	dense  *autograd.Var[T]
	sparse *autograd.Sparse[T]
}

func (x nodeFeatures[T]) shape() []int {
	if x.sparse == nil {
		return x.dense.Shape()
	}
	rows, cols := x.sparse.Value().Dims()
	return []int{rows, cols}
}

// times returns the first rows of x·w.
func (x nodeFeatures[T]) times(t *autograd.Tape, rows int, w *autograd.Var[T]) *autograd.Var[T] {
	return x.mapped(rows,
		func(x *autograd.Var[T]) *autograd.Var[T] { return autograd.MatMul(t, x, w) },
		func(x *autograd.Sparse[T]) *autograd.Var[T] { return autograd.SpMM(t, x, w) })
}

// through returns the first rows of what l makes of x.
func (x nodeFeatures[T]) through(t *autograd.Tape, rows int, l *Linear[T]) *autograd.Var[T] {
	return x.mapped(rows,
		func(x *autograd.Var[T]) *autograd.Var[T] { return l.Forward(t, x) },
		func(x *autograd.Sparse[T]) *autograd.Var[T] { return l.ForwardSparse(t, x) })
}

func (x nodeFeatures[T]) mapped(rows int, ofDense func(*autograd.Var[T]) *autograd.Var[T], ofSparse func(*autograd.Sparse[T]) *autograd.Var[T]) *autograd.Var[T] {
	switch {
	case x.sparse != nil:
		return firstRows(ofSparse(x.sparse), rows)
	case x.dense.Size(0) == rows: // Even a view would keep the gradient from being added in place.
		return ofDense(x.dense)
	default:
		return ofDense(x.dense.Slice(0, 0, rows))
	}
}

// toDense returns x as a dense matrix.
func (x nodeFeatures[T]) toDense(t *autograd.Tape) *autograd.Var[T] {
	if x.sparse != nil {
		return autograd.ToDense(t, x.sparse)
	}
	return x.dense
}

// firstRows returns a new view of the first rows of x.
func firstRows[T dense.Float](x *autograd.Var[T], rows int) *autograd.Var[T] {
	if x.Size(0) == rows {
		return x.Reshape(x.Shape()...) // Unlike that of a slice, its gradient needs no copy.
	}
	return x.Slice(0, 0, rows)
}

// targets returns the features whose first rows are those of the targets.
func (e Extras[T]) targets(x nodeFeatures[T]) nodeFeatures[T] {
	if e.Targets == nil {
		return x
	}
	return nodeFeatures[T]{dense: e.Targets}
}

// sourcesOf returns x for a product with a, whose rows are no nodes. If a happens to be
// square, they would otherwise take the count of x.
func sourcesOf[T dense.Float](a *autograd.Sparse[T], x *autograd.Var[T]) *autograd.Var[T] {
	if rows, cols := a.Value().Dims(); rows == cols && x.Count() != nil {
		return x.Unpadded()
	}
	return x
}

// graphShape is what a layer checks of a graph in any form.
type graphShape struct{ rows, cols, entries int }

func shapeOf(g interface {
	Dims() (rows, cols int)
	Entries() int
}) graphShape {
	rows, cols := g.Dims()
	return graphShape{rows, cols, g.Entries()}
}

// widths are the numbers of features that a layer takes.
type widths struct {
	source, target int
	edge           int  // 0 if it takes none
	attends        bool // it has attention weights
}

// fit tells whether the inputs of the named layer fit the graph and the layer.
// If they do not, t has the error.
func (e Extras[T]) fit(t *autograd.Tape, layer string, g graphShape, x nodeFeatures[T], want widths) bool {
	if t.Err() != nil {
		return false
	}
	rows, cols := g.rows, g.cols
	matches := func(shape []int, rows, cols int) bool { return len(shape) == 2 && shape[0] == rows && shape[1] == cols }
	var err error
	switch {
	case x.dense == nil && x.sparse == nil:
		err = errs.Argument("x is nil")
	case !matches(x.shape(), cols, want.source):
		err = errs.Shape("x is %v, and must be [%d %d] on a graph of %dx%d", x.shape(), cols, want.source, rows, cols)
	case e.Targets != nil && !matches(e.Targets.Shape(), rows, want.target):
		err = errs.Shape("Targets is %v, and must be [%d %d]", e.Targets.Shape(), rows, want.target)
	case e.Targets == nil && (rows > cols || want.target != want.source):
		err = errs.Shape("x is %v and cannot hold the targets, which are [%d %d]: give Targets", x.shape(), rows, want.target)
	case e.Edges != nil && want.edge == 0:
		err = errs.Argument("Edges is given, and the layer takes no edge features")
	case want.edge > 0 && !matches(e.Edges.Shape(), g.entries, want.edge):
		err = errs.Shape("Edges is %v, and must be [%d %d]", e.Edges.Shape(), g.entries, want.edge)
	case e.Attention != nil && !want.attends:
		err = errs.Argument("Attention is given, and the layer has no attention weights")
	}
	t.Fail(errs.In(layer, err))
	return err == nil
}

// present tells whether the named layer and its graph are not nil, and t is free of
// errors. If they are nil, t has the error.
func present[L, G any](t *autograd.Tape, layer string, l *L, graph *G) bool {
	if usable(t, layer, l) && graph == nil {
		t.Fail(errs.In(layer, errs.Argument("the graph is nil")))
	}
	return t.Err() == nil
}

// weightsOf returns the values of a as an operand of a message. Their heads stay leading axes.
func weightsOf[T dense.Float](a *autograd.Sparse[T]) autograd.Operand[T] {
	values := a.Values()
	return autograd.OnEdges(values.Reshape(slices.Concat(values.Shape(), []int{1})...))
}

// filled returns a constant of the given shape that holds v, in one row of memory.
func filled[T dense.Float](t *autograd.Tape, v float64, rows, width int) *autograd.Var[T] {
	return autograd.Full[T](t, v, width).Broadcast(rows, width)
}
