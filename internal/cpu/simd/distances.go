package simd

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/num"
)

// DistanceGroup is the number of points that [Distances] takes at once.
const DistanceGroup = 32

// Distances sets out, which is one or more whole groups, to the squared distances from the first column
// of query to the columns of points. Both have width > 0 rows, whose differences are summed in order by
// [AddSquare]. So here the loop and its twin give the same bits.
func Distances[F num.Native](out []F, query, points Dense[F], width int) {
	if hasVectors {
		distancesVectors(out, query, points, width)
	} else {
		distancesGo(out, query, points, width)
	}
}

func distancesGo[F num.Native](out []F, query, points Dense[F], width int) {
	clear(out)
	for f := range width {
		at := query.Data[f*query.Stride]
		for j, x := range points.From(f, 0).Data[:len(out)] {
			out[j] = AddSquare(out[j], at-x)
		}
	}
}

// AddSquare returns sum + x², rounded once.
func AddSquare[F num.Native](sum, x F) F {
	if SizeOf[F]() == 8 {
		return F(math.FMA(float64(x), float64(x), float64(sum)))
	}
	square := float64(x) * float64(x) // It is exact.
	total := square + float64(sum)
	// A second rounding errs only if the first has made a tie, which has these bits clear.
	if bits := math.Float64bits(total); bits&(1<<28-1) == 0 {
		if lost := min(square, float64(sum)) - (total - max(square, float64(sum))); lost > 0 {
			return F(math.Float64frombits(bits + 1))
		} else if lost < 0 {
			return F(math.Float64frombits(bits - 1))
		}
	}
	return F(total)
}
