package blas

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// squares is a sum of squares, kept apart for small, medium and large numbers as
// in Blue's algorithm. The small and the large are scaled towards 1 by a power of
// two before they are squared. Every float32 but 0 and Inf is medium, as is NaN.
type squares [3]float64

const (
	mediumBound = 0x1p450
	squareScale = 0x1p600
)

func (s *squares) add(values []float64) {
	small, medium, large := s[0], s[1], s[2]
	for _, v := range values {
		switch size := math.Abs(v); {
		case size > mediumBound:
			large += (v / squareScale) * (v / squareScale)
		case size < 1/mediumBound:
			small += (v * squareScale) * (v * squareScale)
		default:
			medium += v * v
		}
	}
	*s = squares{small, medium, large}
}

func (s *squares) root() float64 {
	switch small, medium, large := s[0], s[1], s[2]; {
	case large > 0:
		return math.Sqrt(large+medium/squareScale/squareScale) * squareScale
	case medium == 0:
		return math.Sqrt(small) / squareScale
	default:
		return math.Sqrt(medium + small/squareScale/squareScale)
	}
}

func normCPU[T num.Float](call *core.Call, p *norms) {
	vectors, length, step := p.dst.Len(), p.x.Size(-1), p.x.Step(-1)
	pieces := num.CeilDiv(length, hostDepth)
	call.Run(func() {
		dst, x := core.Slice[T](p.dst), core.Slice[T](p.x)
		parallel.For(vectors, threadWork/length, func(lo, hi int) {
			var vector []T
			parts := make([]squares, pieces)
			addPiece := func(piece, _ int) {
				var room [lineLength]float64
				parts[piece] = squares{}
				for i, end := piece*hostDepth, min((piece+1)*hostDepth, length); i < end; i += lineLength {
					parts[piece].add(widened(room[:min(lineLength, end-i)], vector[i*step:], step))
				}
			}
			for v := lo; v < hi; v++ {
				vector = x[p.xs.start(v):]
				parallel.For(pieces, 1, addPiece)
				var total squares
				for _, part := range parts {
					total = squares{total[0] + part[0], total[1] + part[1], total[2] + part[2]}
				}
				dst[p.dsts.start(v)] = num.Round[T](total.root())
			}
		})
	})
}
