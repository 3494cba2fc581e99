// Package sparse is what package csr is defined over: patterns with their cached
// plan and transpose, and the ways in which kernels walk them.
package sparse

import (
	"sync"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
)

// maxCount is the most rows, columns and entries that int32 indices describe.
const maxCount = coo.MaxCount

// CheckSize refuses a pattern that int32 indices cannot describe.
func CheckSize(rows, cols, entries int) error {
	if min(rows, cols, entries) < 0 || max(rows, cols, entries) > maxCount {
		return errs.Shape("the matrix is %dx%d with %d entries, and each must be in [0, %d]", rows, cols, entries, maxCount)
	}
	return nil
}

// shared is the immutable structure that all counts and views of a pattern share.
type shared struct {
	rows, cols, entries int
	padded              bool // entries is a capacity
	origin              *core.Origin
	direct              side          // the structure as it was made
	memory              core.Array    // if present, it owns the arrays of both sides and of their plans
	facts               [2]facts      // by rows and by columns
	frozen              []*core.Guard // on arrays that are the caller's
	trueRows, trueCols  *core.Count   // nil unless they are padded

	mu     sync.Mutex
	counts int
	// What is derived from the structure, once that was needed.
	plan      core.Derived[*plan]
	transpose core.Derived[*side]
	tiles     [2]tiles // by rows and by columns
	// Whether it is its own transpose. The CPU finds out when it is first asked.
	symmetric, symmetryKnown bool
}

func newShared(rows, cols, entries int, padded bool) *shared {
	return &shared{rows: rows, cols: cols, entries: entries, padded: padded, facts: [2]facts{presumed(cols), presumed(rows)}}
}

// own returns the first count of s, or the zero Pattern if c has failed.
func (s *shared) own(c *core.Call, origin *core.Origin) Pattern {
	if c.Err() != nil {
		return Pattern{}
	}
	s.origin, s.counts = origin, 1
	return Pattern{count: &count{shared: s}, owner: true}
}

func (s *shared) close() {
	s.memory.Close()
	s.direct.Close()
	for _, g := range s.frozen {
		g.Release()
	}
	s.plan.Close()
	s.transpose.Close()
	for _, t := range s.tiles {
		t.windows.close()
	}
}

// side is a structure by rows, or by columns.
type side struct {
	rowPtr, colIdx core.Array
	// number is each entry's place in the direct side, which has none.
	number core.Array
	// plan is nil on the CPU, and in the direct side, whose plan is derived.
	plan *plan
}

// Close frees the arrays.
func (s *side) Close() {
	s.rowPtr.Close()
	s.colIdx.Close()
	s.number.Close()
	s.plan.Close()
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

// Freeze has calls refuse to write the caller's arrays that the new p is made of, until
// the last count of it is closed.
func (p Pattern) Freeze(c *core.Call, rowPtr, colIdx core.View) {
	if c.Err() == nil {
		p.count.frozen = []*core.Guard{c.Freeze(rowPtr), c.Freeze(colIdx)}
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

// Transposed tells whether p's rows are the columns of the stored structure.
func (p Pattern) Transposed() bool { return p.transposed }

// T returns the transposed view.
func (p Pattern) T() Pattern {
	p.transposed = !p.transposed
	return p.Borrow()
}

// HasTranspose tells whether a call has needed the transpose of p's structure.
func (p Pattern) HasTranspose() (has bool) {
	_ = p.whileOpen("", func() { has = p.count.transpose.Known() }) // A closed one has none.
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
				p.count.close()
			}
		})
	}
}
