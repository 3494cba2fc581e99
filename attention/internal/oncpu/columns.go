package oncpu

import (
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
)

// perColumn is a number for each column of a matrix, repeated for a run of rows. An element-wise
// loop can then take a run at once, which is long enough to repay a call, and stays in L1.
type perColumn[F num.Native] [1024]F

// run returns the elements of a run.
func (p *perColumn[F]) run(cols int) int { return len(p) / cols * cols }

// spread repeats the numbers of the first row.
func (p *perColumn[F]) spread(cols int) { repeat(p[:p.run(cols)], cols) }

// repeat fills x with copies of its first n elements.
func repeat[E any](x []E, n int) {
	for ; n < len(x); n *= 2 {
		copy(x[n:], x[:n])
	}
}

// fold combines the rows of x, which has so many columns, in a tree. It returns the one that is left.
func fold[F num.Native](room, x []F, cols int, combine func(dst, x, y []F)) []F {
	for rows := len(x) / cols; rows > 1; x, rows = room, rows-rows/2 {
		lower, upper := rows/2*cols, (rows-rows/2)*cols
		combine(room[:lower], x, x[upper:])
		copy(room[lower:upper], x[lower:])
	}
	return x[:cols]
}

// maxima sets dst to the greater of x and y. Beside a NaN it is either.
func maxima[F num.Native](dst, x, y, room []F) {
	simd.Map(simd.OpLess, room[:len(dst)], x, y, nil)
	simd.Map(simd.OpWhere, dst, room, y, x)
}
