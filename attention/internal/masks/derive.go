package masks

import (
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Derive returns the device arrays that m keeps under key, held by the call. At
// first use build allocates and fills them, at once, even under capture. It must
// not call the methods of m. If c fails the result is nil.
func (m *Mask) Derive(c *core.Call, key any, build func(c *core.Call) []core.Array) []core.View {
	_, views := DeriveWith(c, m, key, func(c *core.Call) (struct{}, []core.Array) { return struct{}{}, build(c) })
	return views
}

// derivation is what a mask keeps for a kernel: on the device, and in Go memory.
type derivation struct {
	arrays arrays
	facts  any
}

// DeriveWith is [Mask.Derive] for arrays that come with facts in Go memory, such as the size of a launch.
func DeriveWith[F any](c *core.Call, m *Mask, key any, build func(c *core.Call) (F, []core.Array)) (facts F, views []core.View) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.Hold(c)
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
	return d.facts.(F), hold(c, d.arrays)
}

func hold(c *core.Call, list arrays) []core.View {
	views := make([]core.View, len(list))
	for i, a := range list {
		views[i] = c.In("mask", a)
	}
	return views
}

// UploadWords returns a matrix with a row for each element of list. E is made of 32-bit words.
func UploadWords[E any](c *core.Call, list []E) core.Array {
	var element E
	words := int(unsafe.Sizeof(element)) / 4
	array, view := c.Alloc(num.Int32, len(list), words)
	core.Upload(c, view, unsafe.Slice((*int32)(unsafe.Pointer(unsafe.SliceData(list))), len(list)*words))
	return array
}
