package nn_test

import (
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
)

func TestGRUCell(t *testing.T) {
	inEachType(t, []form{{rows: sceneNodes, in: 3, target: 2}}, tryGRUCell[float64], tryGRUCell[float32], tryGRUCell[half.BFloat16], 2)
}

// The scene's targets are the state.
func tryGRUCell[T dense.Float](s *scene[T], variant int) {
	l, w := nn.NewGRUCell(s.m, "layer", s.in, s.target, nn.GRUCellOptions{NoBias: variant == 1}), s.target
	checkLayer(s.c, s.m, func(t *autograd.Tape) *autograd.Var[T] { return l.Forward(t, s.x.Var(t), s.targets.Var(t)) }, func() (want []float64) {
		for i, state := range tableOf(s.c, s.targets.Value) {
			x, h := affine(s.c, l.Input.Value, l.InputBias)(tableOf(s.c, s.x.Value)[i]), affine(s.c, l.State.Value, l.StateBias)(state)
			gate := func(k int) float64 { return 1 / (1 + math.Exp(-x[k]-h[k])) }
			for k, old := range state {
				want = append(want, gate(w+k)*old+(1-gate(w+k))*math.Tanh(x[2*w+k]+gate(k)*h[2*w+k]))
			}
		}
		return want
	})
}

func TestGRUCellGivesPyTorchsResultsAndGradients(t *testing.T) {
	comparePyG(t, "gru", func(m *nn.Model[float32]) pygPass {
		gru, bare := nn.NewGRUCell(m, "gru", 3, 2, nn.GRUCellOptions{}), nn.NewGRUCell(m, "bare", 3, 2, nn.GRUCellOptions{NoBias: true})
		return func(in pygInputs) map[string]var32 {
			x, h := in.watch("x"), in.watch("h")
			return map[string]var32{"gru": gru.Forward(in.t, x, h), "bare": bare.Forward(in.t, x, h)}
		}
	})
}

func TestGRUCellRefusesAStateThatWouldBroadcast(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		l, r := nn.NewGRUCell(newModel(c, 1), "l", 3, 2, nn.GRUCellOptions{}), &refuser{c: c}
		r.refused(handle.ErrShape, "nn.GRUCell: x is [5 3] and h [1 2]", func() var64 { return l.Forward(r.t, r.input(5, 3), r.input(1, 2)) })
	})
}
