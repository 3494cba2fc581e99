package sparse

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

var mirrorKernels cuda.Module

// Symmetric tells whether a's pattern is its own transpose. The first time, it
// waits for the device.
func (a Operand) Symmetric(c *core.Call) (symmetric bool) {
	if c.Err() != nil || a.Rows != a.Cols || a.Padded {
		return false
	}
	c.Fail(a.pattern.whileOpen(a.Name, func() {
		s := a.pattern.count.shared
		if !s.symmetryKnown {
			s.symmetric = mirrored(c, s.planned(c, a.Name), core.View{})
			s.symmetryKnown = c.Err() == nil
		}
		symmetric = s.symmetric
	}))
	return symmetric
}

// Unnumbered returns a for a call that reads its values row by row, and has no
// other use for the numbers of the entries. Where it can, that needs no transpose,
// or at least has the values in its order.
func (a Operand) Unnumbered(c *core.Call) Operand {
	switch {
	case !a.Transposed():
	case a.byColumns.Present():
		a.Values, a.inOrder = a.byColumns, true
	case a.frozen && !a.Padded || !a.Values.Present() && a.Symmetric(c):
		return a.T()
	}
	return a
}

// OwnTranspose is like Symmetric, for the bits of the values too. It waits each time.
func (a Operand) OwnTranspose(c *core.Call) bool {
	return a.Rows == a.Cols && !a.Padded && a.Values.Len() == a.Entries && mirrored(c, a.Direct().Structure(c), pointwise.Packed(c, a.Values))
}

//cuda:shared
type mirrorArgs struct {
	rows             Rows
	values, lopsided cuda.Ptr
	words            int64
}

// mirrored tells whether the square s has (j, i) for each (i, j), and if the
// contiguous values are present, with the same bits.
func mirrored(c *core.Call, s Structure, values core.View) bool {
	var lopsided [1]int32
	words := 0
	if values.Present() {
		words = values.Type.Size() / 2
	}
	c.Build(core.Array{}, func(c *core.Call) error {
		if c.GPU() == nil {
			lopsided[0] = Flag(!mirroredCPU(s.Host(), values, words))
			return nil
		}
		flag := c.Scratch(num.Int32, 1)
		c.Clear(flag)
		core.Launch(c, &mirrorKernels, "find_mirrors", EachOf(s.Entries), mirrorArgs{s.Device(), values.Ptr(), flag.Ptr(), int64(words)})
		core.Download(c, lopsided[:], flag)
		return nil
	})
	return c.Err() == nil && lopsided[0] == 0
}

func mirroredCPU(s HostRows, values core.View, words int) bool {
	bits := core.Slice[half.Float16](values) // It compares as its bits do.
	value := func(e int) []half.Float16 { return bits[e*words:][:words] }
	// If each entry above the diagonal has its mirror, and as many lie below, so has each of those.
	var lopsided atomic.Bool
	var surplus atomic.Int64
	cpu.ForRows(s.RowPtr, 1, func(lo, hi int) {
		above := 0
		for i := int32(lo); i < int32(hi) && !lopsided.Load(); i++ {
			for e := s.RowPtr[i]; e < s.RowPtr[i+1]; e++ {
				j := s.ColIdx[e]
				if above += cmp.Compare(j, i); j <= i {
					continue
				}
				start := s.RowPtr[j]
				at, found := slices.BinarySearch(s.ColIdx[start:s.RowPtr[j+1]], i)
				if !found || words > 0 && !slices.Equal(value(int(e)), value(int(start)+at)) {
					lopsided.Store(true)
					return
				}
			}
		}
		surplus.Add(int64(above))
	})
	return !lopsided.Load() && surplus.Load() == 0
}
