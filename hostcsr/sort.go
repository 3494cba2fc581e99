package hostcsr

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/num"
)

// rowSorter sorts rows one after another, and keeps its scratch between them.
type rowSorter[T Float] struct {
	keys   []uint64 // the column above the place in the row, so that the sort is stable
	values []T
}

// sort puts the entries of row i in order at the start of the row, merges those
// with the same column, and returns how many are left.
func (s *rowSorter[T]) sort(m *Matrix[T], i int) int {
	cols := m.columns(i)
	if increasing(cols) {
		return len(cols)
	}
	if !m.hasValues() {
		slices.Sort(cols)
		return len(slices.Compact(cols))
	}
	lo, hi := m.span(i)
	return s.sortValues(cols, m.values[lo:hi])
}

func (s *rowSorter[T]) sortValues(cols []int32, values []T) int {
	s.values = append(s.values[:0], values...)
	s.keys = s.keys[:0]
	for k, j := range cols {
		s.keys = append(s.keys, uint64(j)<<32|uint64(k))
	}
	slices.Sort(s.keys)

	n := 0
	for keys := s.keys; len(keys) > 0; n++ {
		run := 1
		for run < len(keys) && keys[run]>>32 == keys[0]>>32 {
			run++
		}
		cols[n], values[n] = int32(keys[0]>>32), s.sum(keys[:run])
		keys = keys[run:]
	}
	return n
}

func (s *rowSorter[T]) sum(keys []uint64) T {
	first := s.values[uint32(keys[0])]
	if len(keys) == 1 {
		return first
	}
	sum := num.Widen(first)
	for _, key := range keys[1:] {
		sum += num.Widen(s.values[uint32(key)])
	}
	return num.Round[T](sum)
}

func increasing(cols []int32) bool {
	for k := 1; k < len(cols); k++ {
		if cols[k] <= cols[k-1] {
			return false
		}
	}
	return true
}
