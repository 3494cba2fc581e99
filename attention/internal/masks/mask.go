// Package masks stores an attention mask. One that the host knows is made as tiles or as a CSR
// pattern, is converted to the other form on demand, and caches what the engines derive from it.
// One that is made on the device has [Arrays].
package masks

import (
	"sync"

	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Mask is what an attention.Mask is defined over.
type Mask struct {
	queries, keys, entries int
	// anchor ties the mask to its device and its pool, and is closed with it.
	anchor      core.Array
	fromPattern bool
	padded      bool // whether entries is the capacity of that pattern
	firstQuery  int
	disputed    bool // whether firstQuery is unknown, as when the rules disagree on it

	// A mask on the device has its ranges as its anchor.
	onDevice          bool
	choice            Choice
	blocks, positions core.Array // either may be absent

	// mu guards what is made at first use. It is taken after a handle's lock.
	mu       sync.Mutex
	pattern  sparse.Pattern
	tiles    [2]*tiling.Tiles // of the mask, and of its transpose
	examined bool             // whether the pattern has been tiled, or found scattered
	derived  map[any]derivation
	plans    map[any]*Plan
}

// FromTiles returns the mask that has the entries of t, and whose first query is at the given
// position, unless its rules dispute that.
func FromTiles(c *core.Call, t *tiling.Tiles, firstQuery int, disputed bool) *Mask {
	m := &Mask{queries: t.Rows, keys: t.Cols, entries: int(t.Entries), tiles: [2]*tiling.Tiles{t}, firstQuery: firstQuery, disputed: disputed}
	m.anchor, _ = c.Alloc(num.Int32, 1)
	return m
}

// FromPattern returns the mask that has the entries of p, and shares its memory.
func FromPattern(c *core.Call, p *sparse.Pattern) (m *Mask, err error) {
	a := sparse.InPattern(c, "p", p)
	m = &Mask{queries: a.Rows, keys: a.Cols, entries: a.Entries, fromPattern: true, padded: a.Padded}
	m.anchor, _ = c.Alloc(num.Int32, 1)
	if c.Err() == nil {
		m.pattern, err = p.Share("p")
	}
	return m, err
}

// Dims returns the numbers of queries and keys.
func (m *Mask) Dims() (queries, keys int) { return m.queries, m.keys }

// FirstQuery returns the position of query 0, and whether that is known. Any [Mask.Positions] replace it.
func (m *Mask) FirstQuery() (position int, agreed bool) { return m.firstQuery, !m.disputed }

// Entries returns the number of pairs that m allows. For a mask on the device it is the most that a
// plane can, and for one of a padded pattern its capacity.
func (m *Mask) Entries() int { return m.entries }

// Padded tells whether m was made from a padded pattern, whose entries the host does not know.
func (m *Mask) Padded() bool { return m.padded }

// MadeAsTiles tells whether m was made as tiles, and so has a pattern only on demand.
func (m *Mask) MadeAsTiles() bool { return !m.fromPattern }

// Source returns a view of the pattern that m was made from.
func (m *Mask) Source() sparse.Pattern { return m.pattern.Borrow() }

// Hold fails the call unless m is open and on its device.
func (m *Mask) Hold(c *core.Call) {
	if m == nil || !m.anchor.Present() {
		c.Fail(errs.Argument("mask is nil, or was not made by this package"))
		return
	}
	c.In("mask", m.anchor)
}

// Close frees m, with all that was derived from it.
func (m *Mask) Close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.anchor.Close()
	m.blocks.Close()
	m.positions.Close()
	m.pattern.Close()
	m.tiles = [2]*tiling.Tiles{}
	for _, d := range m.derived {
		d.arrays.Close()
	}
	for _, p := range m.plans {
		p.arrays.Close()
	}
}
