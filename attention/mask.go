package attention

import (
	"math"
	"sync"

	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Mask says which keys each query attends to, in every batch and head. It is
// immutable, and the handles of its device can share it.
type Mask struct {
	queries, keys, entries int
	// anchor ties the mask to its device and its pool, and is closed with it.
	anchor core.Array
	// listed tells that the mask was made from a pattern, and not as tiles.
	listed bool

	// mu guards what is made at first use. It is taken after a handle's lock.
	mu       sync.Mutex
	pattern  sparse.Pattern
	tiles    [2]*tiling.Tiles // of the mask, and of its transpose
	examined bool             // whether a listed mask has been tiled, or found scattered
	derived  map[any]derivation
}

// NewMask makes the mask of a rule. The caller closes it.
//
// The mask is built and kept in tiles of 32×32, of which equal ones are stored
// once. It costs time, and 8 bytes, for each tile that the rule can reach. More
// than 2³¹−1 tiles are refused, and so is more than half of the machine's memory,
// or GOMEMLIMIT.
func NewMask(h *handle.Handle, queries, keys int, rule Rule) (*Mask, error) {
	const name = "attention.NewMask"
	if min(queries, keys) < 0 || max(queries, keys) > math.MaxInt32 {
		return nil, errs.In(name, errs.Shape("the mask is %dx%d, and each side must be from 0 to %d", queries, keys, math.MaxInt32))
	}
	set, err := rule.in(frame{h: h, queries: queries, keys: keys, first: keys - queries})
	if err != nil {
		return nil, errs.In(name, err)
	}
	tiles, err := tiling.Build(queries, keys, set)
	if err != nil {
		return nil, errs.In(name, err)
	}
	m := &Mask{queries: queries, keys: keys, entries: int(tiles.Entries), tiles: [2]*tiling.Tiles{tiles}}
	err = core.Do((*core.Stream)(h), name, func(c *core.Call) error {
		m.anchor, _ = c.Alloc(num.Int32, 1)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

// FromPattern makes the mask that has the entries of p. It shares p's memory,
// and stays valid after p is closed. The caller closes it.
//
// If p is a transposed view, Bias and Probabilities are in the order of the values
// of a matrix on p, which is that of the pattern that p is a view of.
func FromPattern(h *handle.Handle, p *csr.Pattern) (*Mask, error) {
	m := &Mask{listed: true}
	err := core.Do((*core.Stream)(h), "attention.FromPattern", func(c *core.Call) (err error) {
		a := sparse.InPattern(c, "p", (*sparse.Pattern)(p))
		m.queries, m.keys, m.entries = a.Rows, a.Cols, a.Entries
		if m.anchor, _ = c.Alloc(num.Int32, 1); c.Err() == nil {
			m.pattern, err = sparse.Pattern(*p).Share("p")
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

// Dims returns the numbers of queries and keys.
func (m *Mask) Dims() (queries, keys int) {
	if m == nil {
		return 0, 0
	}
	return m.queries, m.keys
}

// Entries returns the number of pairs that m allows.
func (m *Mask) Entries() int {
	if m == nil {
		return 0
	}
	return m.entries
}

// Density returns the share of all pairs that m allows, or 0 if there are none.
func (m *Mask) Density() float64 {
	if m.Entries() == 0 {
		return 0
	}
	return float64(m.entries) / (float64(m.queries) * float64(m.keys))
}

// Pattern returns the entries of m, which give Bias and Probabilities their order.
// For a mask of a rule that is row by row, and they are listed at first use, in 4
// bytes each; more than 2³¹−1 are refused. The caller closes the pattern, which
// stays valid after m is closed.
func (m *Mask) Pattern(h *handle.Handle) (*csr.Pattern, error) {
	var p sparse.Pattern
	err := core.Do((*core.Stream)(h), "attention.Mask.Pattern", func(c *core.Call) (err error) {
		if m.hold(c); c.Err() == nil {
			m.operand(c)
		}
		if c.Err() == nil {
			p, err = m.pattern.Share("mask")
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return (*csr.Pattern)(&p), nil
}

// Close frees m. It is safe twice, and on nil.
func (m *Mask) Close() error {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.anchor.Close()
	m.pattern.Close()
	m.tiles = [2]*tiling.Tiles{}
	for _, d := range m.derived {
		for _, a := range d.arrays {
			a.Close()
		}
	}
	return nil
}

// hold fails the call unless m is open and on its device.
func (m *Mask) hold(c *core.Call) {
	if m == nil || !m.anchor.Present() {
		c.Fail(errs.Argument("mask is nil, or was not made by this package"))
		return
	}
	c.In("mask", m.anchor)
}

// byTiles tells whether m was made as tiles, and lists its entries only on demand.
func (m *Mask) byTiles() bool { return !m.listed }

// derive returns the device arrays that m keeps under key, held by the call. At
// first use build allocates and fills them, at once, even under capture. It must
// not call the methods of m. If c fails the result is nil.
func (m *Mask) derive(c *core.Call, key any, build func(c *core.Call) []core.Array) []core.View {
	_, views := deriveWith(c, m, key, func(c *core.Call) (struct{}, []core.Array) { return struct{}{}, build(c) })
	return views
}

// derivation is what a mask keeps for a kernel: on the device, and in Go memory.
type derivation struct {
	arrays []core.Array
	facts  any
}

// deriveWith is derive for arrays that come with facts for the launch.
func deriveWith[F any](c *core.Call, m *Mask, key any, build func(c *core.Call) (F, []core.Array)) (facts F, views []core.View) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.hold(c)
	d, ok := m.derived[key]
	if !ok {
		c.Build(m.anchor, func(c *core.Call) error {
			d.facts, d.arrays = build(c)
			return nil
		})
	}
	if c.Err() != nil {
		return facts, nil
	}
	if m.derived == nil {
		m.derived = map[any]derivation{}
	}
	m.derived[key] = d
	for _, a := range d.arrays {
		views = append(views, c.In("mask", a))
	}
	return d.facts.(F), views
}
