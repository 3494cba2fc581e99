package tensorfile

import (
	"iter"
	"math"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
)

// All yields the exact elements of t, without a wide copy of them all.
func (t Tensor) All() iter.Seq[float64] {
	return func(yield func(float64) bool) {
		for _, block := range t.blocks {
			for _, v := range block {
				if !yield(v) {
					return
				}
			}
		}
	}
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// MayOverflow tells whether a finite number of one type can round to an infinity in another.
func MayOverflow(from, to num.Type) bool {
	return from != to && from != num.Float16 && to != num.Float64 && (from != num.BFloat16 || to != num.Float32)
}

// CheckRange refuses a finite element that would round to an infinity in another type.
func (t Tensor) CheckRange(name string, to num.Type) error {
	if !MayOverflow(t.Type, to) {
		return nil
	}
	var largest float64
	for v := range t.All() {
		if finite(v) && math.Abs(v) > math.Abs(largest) {
			largest = v
		}
	}
	if !finite(elements[to].round(largest)) {
		return errs.Argument("%s holds %v in the file, which is too large for %v", name, largest, to)
	}
	return nil
}
