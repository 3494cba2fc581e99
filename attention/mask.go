package attention

import (
	"sync"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
	"github.com/edgewise-go/edgewise/internal/tiling"
)

// Mask says which keys each query attends to, in every batch and head. It is
// immutable, and the handles of its device can share it.
type Mask struct {
	queries, keys, entries int
	// anchor ties the mask to its device and its pool, and is closed with it.
	anchor core.Array

	mu      sync.Mutex
	pattern sparse.Pattern
	listed  bool // whether there is a pattern
	tiles   [2]*tiling.Tiles
	derived map[any][]core.Array
}

// FromPattern makes the mask that has the entries of p. It shares p's memory,
// and stays valid after p is closed. The caller closes it.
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
func (m *Mask) Dims() (queries, keys int) { return m.queries, m.keys }

// Entries returns the number of pairs that m allows.
func (m *Mask) Entries() int { return m.entries }

// Close frees m. It is safe twice, and on nil.
func (m *Mask) Close() error {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.anchor.Close()
	m.pattern.Close()
	for _, arrays := range m.derived {
		for _, a := range arrays {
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

// clustered tells whether the tiles of m are full enough for the tensor cores.
// It can be so of a mask that was made from a pattern.
func (m *Mask) clustered(*core.Call) bool { return false }

// tiled returns the tiles of a mask that is byTiles or clustered, or of its
// transpose. It returns nil if c has failed.
func (m *Mask) tiled(_ *core.Call, transposed bool) *tiling.Tiles {
	return m.tiles[sparse.Flag(transposed)]
}

// operand returns m entry by entry. A mask that is byTiles lists them at first use.
func (m *Mask) operand(c *core.Call) sparse.Operand { return sparse.InPattern(c, "mask", &m.pattern) }

// derive returns the device arrays that m keeps under key, held by the call. At
// first use build allocates and fills them, at once, even under capture. It must
// not call the methods of m. If c fails the result is nil.
func (m *Mask) derive(c *core.Call, key any, build func(c *core.Call) []core.Array) []core.View {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.hold(c)
	arrays, ok := m.derived[key]
	if !ok {
		c.Build(m.anchor, func(c *core.Call) error {
			arrays = build(c)
			return nil
		})
	}
	if c.Err() != nil {
		return nil
	}
	if m.derived == nil {
		m.derived = map[any][]core.Array{}
	}
	m.derived[key] = arrays
	views := make([]core.View, len(arrays))
	for i, a := range arrays {
		views[i] = c.In("mask", a)
	}
	return views
}
