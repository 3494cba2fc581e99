package score

import (
	"math"

	"github.com/edgewise-go/edgewise/attention/internal/chunk"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
)

// GAT is LeakyReLU(q + k + bias), for scalars q and k.
func GAT(slope float64) Score {
	return Score{Kind: kindGAT, Name: "GAT", Scale: 1, Slope: slope, Scalar: true, inFloat32: gat[float32]{}, inFloat64: gat[float64]{}}
}

type gat[F num.Native] struct{}

func (gat[F]) Compare(ch *chunk.Chunk[F], x Operands[F], s []F) {
	queries, keys := ch.Pairs()
	for e := range s {
		s[e] = x.Q.Data[int(queries[e])*x.Q.Stride] + x.K.Data[int(keys[e])*x.K.Stride]
	}
}

func (gat[F]) Activate(x Operands[F], s, slopes []F) []F {
	if simd.Leaks(slopes, s, x.Slope); x.Slope > 0 {
		simd.Map(simd.OpMul, s, s, slopes, nil)
		return slopes
	}
	for e, z := range s {
		if !math.IsInf(float64(z), -1) {
			s[e] *= slopes[e]
		}
	}
	return slopes
}

func (gat[F]) AddGradient(ch *chunk.Chunk[F], _ Operands[F], grad cpu.Dense[F], d []F) {
	for i, end := range ch.RowPtr[1:] {
		grad.Data[(ch.First+i)*grad.Stride] += chunk.Sum(d[ch.RowPtr[i]:end])
	}
}

func (gat[F]) AddWeightsGradient(*chunk.Chunk[F], Operands[F], cpu.Dense[F], []F) {}
