package score

import (
	"github.com/edgewise-go/edgewise/attention/internal/chunk"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
)

// GATv2 is weights·LeakyReLU(q + k) + bias.
func GATv2(slope float64) Score {
	return Score{Kind: kindGATv2, Name: "GATv2", Scale: 1, Slope: slope, Weighted: true, inFloat32: gatv2[float32]{}, inFloat64: gatv2[float64]{}}
}

type gatv2[F num.Native] struct{}

func (g gatv2[F]) Compare(ch *chunk.Chunk[F], x Operands[F], s []F) {
	if x.Width == 0 {
		clear(s)
	} else {
		simd.LeakyDots(s, g.pairs(ch, x), x.Weights)
	}
}

func (gatv2[F]) Activate(Operands[F], []F, []F) []F { return nil }

func (g gatv2[F]) AddGradient(ch *chunk.Chunk[F], x Operands[F], grad cpu.Dense[F], d []F) {
	g.addLeakySums(ch, x, grad, d, x.Weights)
}

func (g gatv2[F]) AddWeightsGradient(ch *chunk.Chunk[F], x Operands[F], shares cpu.Dense[F], d []F) {
	g.addLeakySums(ch, x, shares, d, nil)
}

// pairs describes q + k of each entry.
func (gatv2[F]) pairs(ch *chunk.Chunk[F], x Operands[F]) simd.Pairs[F] {
	own, other := ch.Sides(x.Q, x.K)
	return simd.Pairs[F]{A: own, B: other, RowIdx: ch.Rows, ColIdx: ch.ColsAhead, Width: x.Width, Slope: x.Slope}
}

// addLeakySums is [simd.LeakySums] over the entries that are not masked.
func (g gatv2[F]) addLeakySums(ch *chunk.Chunk[F], x Operands[F], sums cpu.Dense[F], d, weights []F) {
	if ch = ch.Unmasked(); len(ch.Rows) > 0 {
		simd.LeakySums(sums, ch.Pick(d), g.pairs(ch, x), weights)
	}
}
