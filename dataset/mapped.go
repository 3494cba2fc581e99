package dataset

import (
	"errors"
	"unsafe"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/npy"
)

// mapFeatures returns nil if path cannot be mapped. Reading it then tells whether
// anything is wrong with it.
func mapFeatures(path string, options Options) *Features { return options.asMapped(npy.Map(path)) }

// asMapped returns nil after an error, and for an array that cannot stay in its file, which it closes.
func (o Options) asMapped(m *npy.Mapped, err error) (x *Features) {
	if err != nil {
		return nil
	}
	if len(m.Shape) == 2 && m.Len() > 0 {
		x = viewRows(m, 0, m.Shape[0], o)
	}
	if x == nil {
		_ = m.Close() // Nothing was written.
	}
	return x
}

// viewRows returns features that own m and lie in some of its rows, or nil if there are
// none or their type does not allow it.
func viewRows(m *npy.Mapped, lo, hi int, options Options) *Features {
	if lo == hi {
		return nil
	}
	rows, cols := hi-lo, m.Shape[1]
	switch start := unsafe.Pointer(&m.Data[lo*cols*m.Size]); {
	case m.Kind == 'f' && m.Size == 4:
		return &Features{Dense: &Dense{rows, cols, unsafe.Slice((*float32)(start), rows*cols)}, file: m}
	case options.keepsHalf(m):
		return &Features{Half: &Half{rows, cols, unsafe.Slice((*half.Float16)(start), rows*cols)}, file: m}
	}
	return nil
}

func (o Options) keepsHalf(m *npy.Mapped) bool { return o.HalfFeatures && m.Kind == 'f' && m.Size == 2 }

// Mapped tells whether the values of f are still in their file: see
// [Options.MapFeatures].
func (f *Features) Mapped() bool { return f != nil && f.file != nil }

// Close unmaps g's features if they are [Features.Mapped], and its Neighbors, which leaves them
// without values. Any other graph needs no Close. It is safe twice, and on nil.
func (g *Graph) Close() error {
	if g == nil {
		return nil
	}
	err := errors.Join(g.Features.unmap(), g.Neighbors.unmap())
	for _, t := range g.NodeTypes {
		err = errors.Join(err, t.Features.unmap())
	}
	return errs.In("Graph.Close", err)
}

func (f *Features) unmap() error {
	if !f.Mapped() {
		return nil
	}
	file := f.file
	if f.file = nil; f.Dense != nil {
		f.Dense.Values = nil
	}
	if f.Half != nil {
		f.Half.Values = nil
	}
	return file.Close()
}
