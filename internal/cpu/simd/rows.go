package simd

import (
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/num"
)

// The loops of this file take whole rows without gaps, at least one of them, and a
// destination may be x.

// rowLoop is the number of a loop in the generator's rowLoops.
type rowLoop int

const (
	loopAddToRows rowLoop = iota
	loopSumRows
	loopScale
	loopGate
	loopDivideRows
	loopAdam
	loopRowSums
	// These are for the statistics of rows, and normLoops further on are those of columns.
	loopMoments
	loopNormalize
	loopColumnSums
	loopGradient

	normLoops = loopGradient + 1 - loopMoments
	loopDrop  = loopMoments + 2*normLoops
)

// AddToRows sets each row of dst to that of x plus row.
func AddToRows[F num.Native](dst, x, row []F) {
	if runRows(loopAddToRows, len(x), len(row), dst, x, row) {
		return
	}
	for at := 0; at < len(x); at += len(row) {
		Add(dst[at:][:len(row)], x[at:], row)
	}
}

// SumRows adds the rows of x to sums.
func SumRows[F num.Native](sums, x []F) {
	if runRows(loopSumRows, len(x), len(sums), sums, x) {
		return
	}
	for at := 0; at < len(x); at += len(sums) {
		Add(sums, sums, x[at:])
	}
}

// DivideRows divides each row of x by its divisor.
func DivideRows[F num.Native](x, divisors []F) {
	width := len(x) / len(divisors)
	if runRows(loopDivideRows, len(x), width, x, divisors) {
		return
	}
	for i, divisor := range divisors {
		row := x[i*width:][:width]
		for j := range row {
			row[j] /= divisor
		}
	}
}

// Scale sets dst = factor·x.
func Scale[F num.Native](dst, x []F, factor F) {
	if runRows(loopScale, len(x), len(x), dst, x, []F{factor}) {
		return
	}
	for i, v := range x {
		dst[i] = factor * v
	}
}

// Gate sets dst = factor·x, and to 0 where gate ≤ 0. That is a ReLU, or its gradient.
func Gate[F num.Native](dst, x []F, factor F, gate []F) {
	if runRows(loopGate, len(x), len(x), dst, x, gate, []F{factor}) {
		return
	}
	for i, v := range x {
		dst[i] = num.Choose(gate[i] <= 0, 0, factor*v)
	}
}

// Drop sets dst = factor·x, and to 0 where a word is under the threshold.
func Drop[F num.Native](dst, x []F, factor F, words []uint32, threshold uint32) {
	if SizeOf[F]() == 4 {
		numbers := []F{factor, asFloats[F]([]uint32{threshold})[0]}
		if runRows(loopDrop, len(x), len(x), dst, x, asFloats[F](words), numbers) {
			return
		}
	}
	for i, v := range x {
		dst[i] = num.Choose(words[i] < threshold, 0, factor*v)
	}
}

func asFloats[F num.Native](words []uint32) []F {
	return unsafe.Slice((*F)(unsafe.Pointer(&words[0])), 4*len(words)/SizeOf[F]())
}
