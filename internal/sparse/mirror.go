package sparse

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// Symmetric tells whether a's pattern is known to be its own transpose. It waits for nothing,
// so on a GPU that takes a survey when the pattern was made.
func (a Operand) Symmetric(c *core.Call) (symmetric bool) {
	if a.Rows != a.Cols || a.Padded {
		return false
	}
	a.locked(c, func(s *shared) {
		if c.GPU() == nil && !s.symmetryKnown {
			held := s.planned(c, a.Name)
			s.symmetric, s.symmetryKnown = c.Err() == nil && mirroredCPU(held.Host(), core.View{}), c.Err() == nil
		}
		symmetric = s.symmetric
	})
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

// OwnTranspose tells whether a is its own transpose, to the bits of the values. It waits for the device.
func (a Operand) OwnTranspose(c *core.Call) bool {
	if a.Rows != a.Cols || a.Padded || a.Values.Len() != a.Entries {
		return false
	}
	s, values := a.Direct().Structure(c), pointwise.Packed(c, a.Values)
	if c.GPU() == nil {
		return c.Err() == nil && mirroredCPU(s.Host(), values)
	}
	v := newSurvey(c)
	v.queueMirrors(c, s, values)
	return v.read(c).lopsided == 0 && c.Err() == nil
}

// wordsOf returns the 16-bit words in an element of values, or 0 if they are absent.
func wordsOf(values core.View) int {
	if !values.Present() {
		return 0
	}
	return values.Type.Size() / 2
}

// mirroredCPU tells whether the square s has (j, i) for each (i, j), and if the
// contiguous values are present, with the same bits.
func mirroredCPU(s HostRows, values core.View) bool {
	words := wordsOf(values)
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
