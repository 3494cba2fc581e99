package score

import (
	"github.com/edgewise-go/edgewise/attention/internal/chunk"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Dot is scale·q·k + bias.
func Dot(scale float64) Score {
	return Score{Kind: kindDot, Name: "Dot", Scale: scale, TensorCores: true, inFloat32: dot[float32]{}, inFloat64: dot[float64]{}}
}

type dot[F num.Native] struct{}

func (dot[F]) Compare(ch *chunk.Chunk[F], x Operands[F], s []F) {
	ch.Dots(s, x.Scale, x.Q, x.K, x.Width)
}

func (dot[F]) Activate(Operands[F], []F, []F) []F { return nil }

func (dot[F]) AddGradient(ch *chunk.Chunk[F], x Operands[F], grad cpu.Dense[F], d []F) {
	_, other := ch.Sides(x.Q, x.K)
	ch = ch.Unmasked()
	ch.AddProduct(grad, x.Scale, ch.Pick(d), other, x.Width)
}

func (dot[F]) AddWeightsGradient(*chunk.Chunk[F], Operands[F], cpu.Dense[F], []F) {}
