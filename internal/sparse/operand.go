package sparse

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Parts is a matrix without its element type.
type Parts struct {
	Pattern Pattern
	// Values is [heads…, entries], or absent if every entry is 1.
	Values core.Array
	// Frozen values never change. ByColumns then has them in the order of the stored
	// transpose, or is absent if the matrix is symmetric.
	Frozen    bool
	ByColumns core.Array
	// Freeze refuses writes to the frozen values. Only their matrix has it, and no view.
	Freeze *core.Guard
}

// Borrow returns a view of p, which owns nothing.
func (p Parts) Borrow() Parts {
	p.Pattern, p.Freeze = p.Pattern.Borrow(), nil
	p.Values, p.ByColumns = p.Values.Borrow(p.Values.Layout), p.ByColumns.Borrow(p.ByColumns.Layout)
	return p
}

// Matrix is what csr.Matrix is defined over.
type Matrix[T num.Float] struct {
	_     [0]T
	parts Parts
}

// MatrixOf matches csr.Matrix[T], which this package cannot name.
type MatrixOf[T num.Float] interface {
	~struct {
		_     [0]T
		parts Parts
	}
}

// Wrap makes a matrix of parts whose values are of type T.
func Wrap[T num.Float](parts Parts) *Matrix[T] { return &Matrix[T]{parts: parts} }

// Unwrap returns the parts of m, which may be nil.
func Unwrap[T num.Float, M MatrixOf[T]](m *M) Parts {
	if m == nil {
		return Parts{}
	}
	return Matrix[T](*m).parts
}

// Operand is a sparse matrix that a call has checked.
type Operand struct {
	Name                string
	Rows, Cols, Entries int
	// Padded tells that Entries is a capacity. The count is the last row pointer.
	Padded bool
	// Values is [heads…, entries], or absent if every entry is 1.
	Values  core.View
	pattern Pattern

	// As in Parts.
	frozen    bool
	byColumns core.View
	// inOrder tells that Values are in the order of a's rows, though it is transposed.
	inOrder bool
}

// In holds m for the call, as an operand.
func In[T num.Float, M MatrixOf[T]](c *core.Call, name string, m *M) Operand {
	parts := Unwrap(m)
	a := InPattern(c, name, &parts.Pattern)
	a.Values = c.In(name, parts.Values)
	a.frozen, a.byColumns = parts.Frozen, c.In(name, parts.ByColumns)
	return a
}

// Out is like In, for a matrix whose values the call writes.
func Out[T num.Float, M MatrixOf[T]](c *core.Call, name string, m *M) Operand {
	a := In(c, name, m)
	if !a.Values.Present() {
		c.Fail(errs.Argument("%s has no values to write", name))
	}
	if a.frozen {
		c.Fail(errs.Argument("%s is frozen", name))
	}
	return a
}

// InPattern is like In, for a pattern, which may be nil.
func InPattern(c *core.Call, name string, p *Pattern) Operand {
	a := Operand{Name: name}
	if p != nil {
		a.pattern = *p
	}
	a.Rows, a.Cols = a.pattern.Dims()
	a.Entries, a.Padded = a.pattern.Entries(), a.pattern.Padded()
	c.Fail(a.pattern.whileOpen(name, func() {
		c.In(name, a.pattern.count.direct.rowPtr)
		c.After(name, a.pattern.count.origin)
	}))
	return a
}

// Heads returns the leading axes of the values.
func (a Operand) Heads() []int { return a.Values.Shape[:max(a.Values.Rank-1, 0)] }

// String returns the shape, with the heads, as error messages show it.
func (a Operand) String() string { return layout.FormatShape(append(a.Heads(), a.Rows, a.Cols)) }

// Transposed tells whether a's rows are the columns of the stored structure.
func (a Operand) Transposed() bool { return a.pattern.transposed }

// T returns the transposed view.
func (a Operand) T() Operand {
	a.Rows, a.Cols, a.pattern = a.Cols, a.Rows, a.pattern.T()
	return a
}

// Direct returns a or its transpose, whichever has its values in row order.
func (a Operand) Direct() Operand {
	if a.Transposed() {
		return a.T()
	}
	return a
}

// CheckSamePattern refuses another pattern than a's, even an equal one.
func (a Operand) CheckSamePattern(b Operand) error {
	if a.pattern.count.shared != b.pattern.count.shared || a.Transposed() != b.Transposed() {
		return errs.Shape("%s is %v, %s is %v, and they do not share one pattern", a.Name, a, b.Name, b)
	}
	return nil
}

// Structure is the CSR arrays of an operand, held by a call.
type Structure struct {
	Rows, Cols, Entries int
	// Padded is as in Operand. In the padding the columns are 0, and each number is the place itself.
	Padded         bool
	RowPtr, ColIdx core.View
	// Number is each entry's place among the values. It is absent where that is
	// the entry's own place, as in all but a transposed view.
	Number core.View

	// The plan, on a GPU.
	marks, order core.View
	facts
}

// Stored returns the arrays of a as it was made, whether or not it is a transposed
// view. Unlike [Operand.Structure] it builds nothing.
func (a Operand) Stored(c *core.Call) (rowPtr, colIdx core.View) {
	c.Fail(a.pattern.whileOpen(a.Name, func() {
		direct := &a.pattern.count.direct
		rowPtr, colIdx = c.In(a.Name, direct.rowPtr), c.In(a.Name, direct.colIdx)
	}))
	return rowPtr, colIdx
}

// Structure returns a by rows. It queues the making of the transpose, and on a GPU
// of the plan, the first time that they are needed.
func (a Operand) Structure(c *core.Call) Structure {
	if a.Transposed() {
		return a.Unplanned(c)
	}
	s := Structure{Rows: a.Rows, Cols: a.Cols, Entries: a.Entries}
	a.locked(c, func(shared *shared) { s = shared.planned(c, a.Name) })
	return s
}

// Unplanned is [Operand.Structure] for a kernel that needs no plan. A transpose comes with one all the same.
func (a Operand) Unplanned(c *core.Call) Structure {
	s := Structure{Rows: a.Rows, Cols: a.Cols, Entries: a.Entries}
	a.locked(c, func(shared *shared) {
		if s = shared.structure(a.Transposed()); !a.Transposed() {
			shared.direct.hold(c, a.Name, &s)
		} else if t := shared.transposed(c, a.Name); t != nil {
			t.hold(c, a.Name, &s)
		}
	})
	if a.inOrder {
		s.Number = core.View{}
	}
	return s
}

// locked runs f with a's structure locked, unless c has failed.
func (a Operand) locked(c *core.Call, f func(*shared)) {
	if c.Err() == nil {
		c.Fail(a.pattern.whileOpen(a.Name, func() { f(a.pattern.count.shared) }))
	}
}

// structure returns a side of s, without its arrays.
func (s *shared) structure(transposed bool) Structure {
	if transposed {
		return Structure{Rows: s.cols, Cols: s.rows, Entries: s.entries, Padded: s.padded, facts: s.facts[1]}
	}
	return Structure{Rows: s.rows, Cols: s.cols, Entries: s.entries, Padded: s.padded, facts: s.facts[0]}
}

// planned holds the direct side for the call, and on a GPU its plan.
func (s *shared) planned(c *core.Call, name string) Structure {
	held := s.structure(false)
	if s.direct.hold(c, name, &held); c.GPU() != nil {
		s.plan.Get(c, s.origin, s.direct.rowPtr, func(c *core.Call) *plan { return buildPlan(c, held) }).hold(c, name, &held)
	}
	return held
}

// hold holds the side's arrays and any plan for the call, as those of held.
func (s *side) hold(c *core.Call, name string, held *Structure) {
	held.RowPtr, held.ColIdx, held.Number = c.In(name, s.rowPtr), c.In(name, s.colIdx), c.In(name, s.number)
	s.plan.hold(c, name, held)
}
