package dataset

import (
	"errors"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/npy"
)

// mapFeatures returns nil if path cannot be mapped. Reading it then tells whether
// anything is wrong with it.
func mapFeatures(path string) *Features { return asMapped(npy.Map(path)) }

// asMapped returns nil after an error, and for an array that is no matrix of float32, which it closes.
func asMapped(m *npy.Mapped, err error) *Features {
	if err != nil {
		return nil
	}
	if m.Kind != 'f' || m.Size != 4 || len(m.Shape) != 2 || m.Len() == 0 {
		_ = m.Close() // Nothing was written.
		return nil
	}
	values := unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(m.Data))), m.Len())
	return &Features{Dense: &Dense{m.Shape[0], m.Shape[1], values}, file: m}
}

// Mapped tells whether the values of f are still in their file: see
// [Options.MapFeatures].
func (f *Features) Mapped() bool { return f != nil && f.file != nil }

// Close unmaps g's features if they are [Features.Mapped], which leaves them without
// values. Any other graph needs no Close. It is safe twice, and on nil.
func (g *Graph) Close() error {
	if g == nil {
		return nil
	}
	err := g.Features.unmap()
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
	return file.Close()
}
