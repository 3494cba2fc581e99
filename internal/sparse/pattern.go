// Package sparse is what package csr is defined over: patterns with their cached
// plan and transpose, and the ways in which kernels walk them.
package sparse

import (
	"sync"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// shared is the immutable structure that all counts and views of a pattern share.
type shared struct {
	rows, cols, entries int

	mu     sync.Mutex
	counts int
	// The structure as it was made, and its transpose once that was needed.
	direct, transpose side
	// Whether those two are the same, once that was asked.
	symmetric, symmetryKnown bool
}

// side is a structure by rows, or by columns.
type side struct {
	rowPtr, colIdx core.Array
	// number is each entry's place in the direct side, which has none.
	number  core.Array
	plan    *plan
	sample  Census // zero until it is taken
	windows *tiling
	frozen  []*core.Guard // on arrays that are the caller's
}

func (s *side) close() {
	for _, a := range []core.Array{s.rowPtr, s.colIdx, s.number} {
		a.Close()
	}
	for _, g := range s.frozen {
		g.Release()
	}
	if s.plan != nil {
		s.plan.marks.Close()
		s.plan.order.Close()
	}
	if s.windows != nil {
		s.windows.close()
	}
}

// count is one owner's claim on a structure, which its views depend on.
type count struct {
	*shared
	closed bool // guarded by shared.mu
}

// Pattern is what csr.Pattern is defined over.
type Pattern struct {
	count      *count
	transposed bool
	owner      bool
}

// BuildPattern makes a pattern of the valid structure that build allocates and
// fills. That is done at once, even under capture, as plans are made from it.
func BuildPattern(c *core.Call, cols int, build func(c *core.Call) (rowPtr, colIdx core.Array)) Pattern {
	s := &shared{cols: cols, counts: 1}
	c.Build(core.Array{}, func(c *core.Call) error {
		s.direct.rowPtr, s.direct.colIdx = build(c)
		return nil
	})
	if c.Err() != nil {
		return Pattern{}
	}
	s.rows, s.entries = s.direct.rowPtr.Len()-1, s.direct.colIdx.Len()
	return Pattern{count: &count{shared: s}, owner: true}
}

// Freeze has calls refuse to write the caller's arrays that the new p is made of, until
// the last count of it is closed.
func (p Pattern) Freeze(c *core.Call, rowPtr, colIdx core.View) {
	if c.Err() == nil {
		p.count.direct.frozen = []*core.Guard{c.Freeze(rowPtr), c.Freeze(colIdx)}
	}
}

// Dims returns the rows and the columns.
func (p Pattern) Dims() (rows, cols int) {
	switch {
	case p.count == nil:
		return 0, 0
	case p.transposed:
		return p.count.cols, p.count.rows
	default:
		return p.count.rows, p.count.cols
	}
}

// Entries returns the number of entries.
func (p Pattern) Entries() int {
	if p.count == nil {
		return 0
	}
	return p.count.entries
}

// Borrow returns a view of p, on which Close does nothing.
func (p Pattern) Borrow() Pattern {
	p.owner = false
	return p
}

// Owner tells whether p has a count of its own, unlike a view.
func (p Pattern) Owner() bool { return p.owner }

// T returns the transposed view.
func (p Pattern) T() Pattern {
	p.transposed = !p.transposed
	return p.Borrow()
}

// HasTranspose tells whether a call has needed the transpose of p's structure.
func (p Pattern) HasTranspose() (has bool) {
	_ = p.whileOpen("", func() { has = p.count.transpose.rowPtr.Present() }) // A closed one has none.
	return has
}

// Share returns p with a count of its own.
func (p Pattern) Share(name string) (shared Pattern, err error) {
	err = p.whileOpen(name, func() {
		p.count.counts++
		shared = Pattern{count: &count{shared: p.count.shared}, transposed: p.transposed, owner: true}
	})
	return shared, err
}

// whileOpen runs f with the structure locked, unless p is closed.
func (p Pattern) whileOpen(name string, f func()) error {
	if p.count == nil {
		return errs.Argument("%s is nil, or was not made by package csr", name)
	}
	p.count.mu.Lock()
	defer p.count.mu.Unlock()
	if p.count.closed {
		return errs.Closed("%s is closed", name)
	}
	f()
	return nil
}

// Close drops p's count, if it owns one. The last one frees the structure.
func (p Pattern) Close() {
	if p.owner {
		_ = p.whileOpen("", func() { // A second Close is no error.
			p.count.closed = true
			if p.count.counts--; p.count.counts == 0 {
				p.count.direct.close()
				p.count.transpose.close()
			}
		})
	}
}
