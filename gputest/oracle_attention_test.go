package gputest_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mat"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
)

// randomHead has the entries that allows does, from the last to the first.
func randomHead(c *gputest.Case, queries, keys, width, valueWidth int, allows func(i, j int) bool) gputest.Head {
	h := gputest.Head{
		Queries: queries, Keys: keys, Width: width, ValueWidth: valueWidth, Scale: 0.4, Slope: 0.2,
		Q: c.Random(queries * width), K: c.Random(keys * width), V: c.Random(keys * valueWidth), DOut: c.Random(queries * valueWidth),
	}
	for at := queries*keys - 1; at >= 0; at-- {
		if allows(at/keys, at%keys) {
			h.Row, h.Col = append(h.Row, int32(at/keys)), append(h.Col, int32(at%keys))
		}
	}
	return h
}

// denseAttention goes through a whole matrix of probabilities.
func denseAttention(h gputest.Head) []float64 {
	leaky := func(z float64) float64 { return max(z, h.Slope*z) }
	p, keep := mat.NewDense(h.Queries, h.Keys, nil), mat.NewDense(h.Queries, h.Keys, nil)
	for e, bias := range h.Bias {
		i, j, score := int(h.Row[e]), int(h.Col[e]), bias
		for d := range h.Width {
			switch q, k := h.Q[i*h.Width+d], h.K[j*h.Width+d]; {
			case h.Weights != nil:
				score += h.Weights[d] * leaky(q+k)
			case h.Additive:
				score = leaky(q + k + bias)
			default:
				score += h.Scale * q * k
			}
		}
		p.Set(i, j, math.Exp(score))
		keep.Set(i, j, h.Keep[e])
	}
	for i := range h.Queries {
		if sum := floats.Sum(p.RawRowView(i)); sum > 0 {
			floats.Scale(1/sum, p.RawRowView(i))
		}
	}
	p.MulElem(p, keep)
	var out mat.Dense
	out.Mul(p, mat.NewDense(h.Keys, h.ValueWidth, h.V))
	return out.RawMatrix().Data
}

func TestAttentionOracle(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for form, width := range map[string]int{"dot": 3, "gat": 1, "gatv2": 3} {
			c.Run(form, func(c *gputest.Case) {
				h := randomHead(c, 5, 6, width, 2, func(i, j int) bool { return i != 2 && j != 4 && (i+j)%4 != 0 })
				h.Additive, h.Bias, h.Keep = form != "dot", c.Random(len(h.Row)), slices.Repeat([]float64{1.5, 0, 1.5}, len(h.Row))
				if h.Bias[3] = math.Inf(-1); form == "gatv2" {
					h.Weights = c.Random(width)
				}
				got := gputest.Attention[float64](h)
				if want := denseAttention(h); !floats.EqualApprox(got.Out.Values, want, 1e-14) {
					c.Errorf("out is %v, want %v", got.Out.Values, want)
				}
				for name, of := range map[string][2][]float64{
					"q": {h.Q, got.DQ.Values}, "k": {h.K, got.DK.Values}, "v": {h.V, got.DV.Values},
					"bias": {h.Bias, got.DBias.Values}, "weights": {h.Weights, got.DWeights.Values},
				} {
					for i, x := range of[0] {
						loss := func(step float64) float64 {
							defer func() { of[0][i] = x }()
							of[0][i] = x + step
							return floats.Dot(h.DOut, denseAttention(h))
						}
						if slope := (loss(1e-6) - loss(-1e-6)) / 2e-6; !scalar.EqualWithinAbs(of[1][i], slope, 1e-8) {
							c.Errorf("the gradient of %s[%d] is %v, and finite differences give %v", name, i, of[1][i], slope)
						}
					}
				}
			})
		}
	})
}

// Even in bfloat16, the slack must not hide the loss of any one key of 300.
func TestAttentionSlackIsTight(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const queries, keys = 32, 300
		h := randomHead(c, queries, keys, 64, 64, func(_, _ int) bool { return true })
		right := gputest.Attention[half.BFloat16](h)
		for key := 0; key < keys; key += 37 {
			h.Bias = make([]float64, len(h.Col))
			for e, col := range h.Col {
				if int(col) == key {
					h.Bias[e] = math.Inf(-1)
				}
			}
			wrong := gputest.Attention[half.BFloat16](h)
			for name, pair := range map[string][2]gputest.Want{
				"out": {right.Out, wrong.Out}, "lse": {right.LogSumExp, wrong.LogSumExp},
				"dQ": {right.DQ, wrong.DQ}, "dK": {right.DK, wrong.DK}, "dV": {right.DV, wrong.DV},
			} {
				seen, rounding := false, 0x1p-8
				if name == "lse" { // It is a float64.
					rounding = 0
				}
				for i, v := range pair[0].Values {
					seen = seen || math.Abs(pair[1].Values[i]-v) > pair[0].Slack[i]+rounding*math.Abs(v)
				}
				if !seen {
					c.Errorf("%s is within its slack without key %d", name, key)
				}
			}
		}
	})
}
