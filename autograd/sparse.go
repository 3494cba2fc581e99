package autograd

import (
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Sparse is a sparse matrix on a tape.
type Sparse[T dense.Float] struct {
	matrix *csr.Matrix[T]
	// values stands for the matrix on the tape, even where it has no values.
	// It is then a constant without a tensor.
	values *Var[T]
}

func (a *Sparse[T]) node() *node { return a.variable().node() }

func (a *Sparse[T]) variable() *Var[T] {
	if a == nil {
		return nil
	}
	return a.values
}

// ConstSparse brings in a matrix whose gradient is not wanted. If its values
// never change, [csr.Matrix.Freeze] makes the gradients of its products faster.
func ConstSparse[T dense.Float](t *Tape, m *csr.Matrix[T]) *Sparse[T] {
	const name = "autograd.ConstSparse"
	if m == nil {
		t.check(name, errs.Argument("the matrix is nil"))
		return nil
	}
	if m.Values() == nil {
		return newSparse[T](t, name, m.Pattern(), nil)
	}
	a := newSparse(t, name, m.Pattern(), Const(t, m.Values()))
	if a != nil && sparse.Unwrap(m).Frozen {
		a.matrix = viewOf(m)
	}
	return a
}

// NewSparse puts values, [heads…, entries], on a pattern. With nil values every
// entry is 1. For a matrix whose gradient is wanted, [Watch] its values.
func NewSparse[T dense.Float](t *Tape, p *csr.Pattern, values *Var[T]) *Sparse[T] {
	return newSparse(t, "autograd.NewSparse", p, values)
}

func newSparse[T dense.Float](t *Tape, name string, p *csr.Pattern, values *Var[T]) *Sparse[T] {
	var v *dense.Tensor[T]
	switch {
	case !t.accepts(name):
		return nil
	case values == nil:
		values = &Var[T]{n: t.newNode(name, share{})}
	case t.accepts(name, values):
		v = values.Value()
	default:
		return nil
	}
	m, err := csr.New(p, v)
	if !t.check(name, err) {
		return nil
	}
	t.matrices = append(t.matrices, m)
	t.guardPattern(name, p)
	return &Sparse[T]{m, values}
}

// guardPattern has Backward refuse to run if a replay makes p again from now on.
func (t *Tape) guardPattern(reader string, p *csr.Pattern) {
	if s := structure(p); s.Recorded() && !t.options.Inference {
		t.guard(reader, s.Count())
	}
}

// applySparse is Apply for a result on the pattern p. inner has the names of the inputs' axes that follow their heads.
func applySparse[T dense.Float](t *Tape, name, inner string, p *csr.Pattern, heads []int, forward func(h *handle.Handle, s *csr.Matrix[T]) error, inputs ...Variable) *Sparse[T] {
	padding := onEntries(p, "e,"+inner+"=e").of(t, name, inputs...)
	s := newSparse(t, name, p, Apply[T](t, name, batched(heads, p.Entries()), nil))
	if s == nil || !t.check(name, forward(t.h, s.matrix)) || padEntries(padding, s.values, 0) == nil {
		return nil
	}
	return s
}

// on returns a matrix of values on a's pattern, for a gradient to pass to a call.
// If that fails the tape has the error, and the call refuses the nil.
func (a *Sparse[T]) on(values *dense.Tensor[T]) *csr.Matrix[T] {
	t := a.node().tape
	m, err := csr.New(a.Pattern(), values)
	t.check(backward, err)
	t.matrices = append(t.matrices, m)
	return m
}

// heads returns the leading axes of a's values.
func (a *Sparse[T]) heads() []int { return leading(a.variable().Shape(), 1) }

func viewOf[T dense.Float](m *csr.Matrix[T]) *csr.Matrix[T] {
	return (*csr.Matrix[T])(sparse.Wrap[T](sparse.Unwrap(m).Borrow()))
}

// Value returns a view of a's matrix, which must not be written, or nil if a is.
func (a *Sparse[T]) Value() *csr.Matrix[T] {
	if a.node() == nil {
		return nil
	}
	return viewOf(a.matrix) // Unlike the matrix itself, a view cannot be closed.
}

// own is [Sparse.Value] for a call that neither keeps nor closes the matrix.
func (a *Sparse[T]) own() *csr.Matrix[T] {
	if a.node() == nil {
		return nil
	}
	return a.matrix
}

// Pattern returns a view of a's pattern.
func (a *Sparse[T]) Pattern() *csr.Pattern { return a.own().Pattern() }

// Values returns a's values, [heads…, entries]. If a has none they are a constant
// of ones. Keeping or closing them does the same to a.
func (a *Sparse[T]) Values() *Var[T] {
	values := a.variable()
	if n := a.node(); n != nil && !n.value.Present() {
		values = Full[T](n.tape, 1).Broadcast(a.matrix.Entries())
	}
	if p := a.Pattern(); p.Padded() && p.Entries() == 1 { // An axis of length 1 cannot be padded, but it can be cleared.
		t := a.node().tape
		return Scope(t, func() *Var[T] { return Select(t, Convert[T](t, Const(t, p.Count())), values, Full[T](t, 0)) })
	}
	return values.paddedAlong("Sparse.Values", -1, structure(a.Pattern()).EntryCount())
}

// T returns the transposed view, which has the same values.
func (a *Sparse[T]) T() *Sparse[T] {
	if a.node() == nil {
		return nil
	}
	return &Sparse[T]{a.matrix.T(), a.values}
}
