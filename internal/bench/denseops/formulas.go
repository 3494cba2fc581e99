package denseops

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/pytorch"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

// written is a formula, whose name is that of its twin in dense_peer.py.
type written[T dense.Float] struct {
	name, text string
	inputs     [][]int
	// sums, unless it is nil, is the shape that the terms are summed to.
	sums []int
	// separate computes the terms with one call for each step.
	separate func(s steps[T], x []*autograd.Var[T]) *autograd.Var[T]
}

func allFormulas[T dense.Float](size shrink) []written[T] {
	type v = *autograd.Var[T]
	large, wide, odd := size(2_315_598, 128), size(65_536, 1024), size(2_449_029, 47)
	gate := func(s steps[T], x []v) v {
		g := autograd.Exp(s.t, autograd.Scale(s.t, -1, s.mul(x[1], x[1])))
		return s.mix(g, autograd.Sin(s.t, x[0]), x[1])
	}
	return []written[T]{
		{"swiglu", `func(a, b) { return a*sigmoid(a)*b }`, [][]int{wide, wide}, nil, func(s steps[T], x []v) v {
			return s.mul(autograd.SiLU(s.t, x[0]), x[1])
		}},
		{"gated", `func(a, b) { g := exp(-b*b); return g*sin(a) + (1-g)*b }`, [][]int{large, large}, nil, gate},
		{"gated_loss", `func(a, b) { g := exp(-b*b); z := g*sin(a) + (1-g)*b; return z*z }`, [][]int{large, large}, []int{}, func(s steps[T], x []v) v {
			z := gate(s, x)
			return s.mul(z, z)
		}},
		{"film", `func(x, scale, shift, gate) { return tanh(x*scale + shift)*gate }`, [][]int{wide, wide[1:], wide[1:], {wide[0], 1}}, nil, func(s steps[T], x []v) v {
			return s.mul(autograd.Tanh(s.t, s.add(s.mul(x[0], x[1]), x[2])), x[3])
		}},
		{"distance", `func(a, b) { d := a - b; return log1p(d*d) }`, [][]int{odd, odd}, []int{odd[0], 1}, func(s steps[T], x []v) v {
			d := autograd.Sub(s.t, x[0], x[1])
			return autograd.Log1p(s.t, s.mul(d, d))
		}},
		{"gru", `func(xr, hr, xz, hz, xn, hn, h) {
			z := sigmoid(xz + hz)
			return z*h + (1 - z)*tanh(xn + sigmoid(xr + hr)*hn)
		}`, slices.Repeat([][]int{size(169_343, 256)}, 7), nil, func(s steps[T], x []v) v {
			r, z := autograd.Sigmoid(s.t, s.add(x[0], x[1])), autograd.Sigmoid(s.t, s.add(x[2], x[3]))
			return s.mix(z, x[6], autograd.Tanh(s.t, s.add(x[4], s.mul(r, x[5]))))
		}},
		{"gaussians", `func(m, s, n, t) {
			u, v := exp(s), exp(t)
			d := m - n
			return ((u + d*d)/v + (v + d*d)/u)/2 - sqrt(u + v)*cos(d) + s*t
		}`, slices.Repeat([][]int{odd}, 4), nil, func(s steps[T], x []v) v {
			a, b, d := autograd.Exp(s.t, x[1]), autograd.Exp(s.t, x[3]), autograd.Sub(s.t, x[0], x[2])
			square := s.mul(d, d)
			sum := s.add(autograd.Div(s.t, s.add(a, square), b), autograd.Div(s.t, s.add(b, square), a))
			wave := s.mul(autograd.Sqrt(s.t, s.add(a, b)), autograd.Cos(s.t, d))
			return s.add(autograd.AddScaled(s.t, 0.5, sum, -1, wave), s.mul(x[1], x[3]))
		}},
	}
}

// steps shortens the commonest calls.
type steps[T dense.Float] struct{ t *autograd.Tape }

func (s steps[T]) add(a, b *autograd.Var[T]) *autograd.Var[T] { return autograd.Add(s.t, a, b) }
func (s steps[T]) mul(a, b *autograd.Var[T]) *autograd.Var[T] { return autograd.Mul(s.t, a, b) }

// mix returns g·a + (1 − g)·b.
func (s steps[T]) mix(g, a, b *autograd.Var[T]) *autograd.Var[T] {
	return s.add(s.mul(g, autograd.Sub(s.t, a, b)), b)
}

func (w written[T]) out() []int {
	if w.sums != nil {
		return w.sums
	}
	return layout.Common(w.inputs...)
}

func (w written[T]) fused() pytorch.Function[T] {
	f := formula.MustParse(w.text)
	return func(t *autograd.Tape, x []*autograd.Var[T]) *autograd.Var[T] {
		if w.sums != nil {
			return autograd.MapSum(t, w.sums, f, x...)
		}
		return autograd.Map(t, f, x...)
	}
}

func (w written[T]) unfused(t *autograd.Tape, x []*autograd.Var[T]) *autograd.Var[T] {
	terms := w.separate(steps[T]{t}, x)
	switch {
	case w.sums == nil:
		return terms
	case len(w.sums) == 0:
		return autograd.Sum(t, terms)
	}
	return autograd.Sum(t, terms, -1).Reshape(w.sums...)
}

func formulas[T dense.Float](size shrink) (rows []row[T]) {
	for _, w := range allFormulas[T](size) {
		in, out := 0, elements(w.out())
		for _, shape := range w.inputs {
			in += elements(shape)
		}
		rows = append(rows, row[T]{
			op: result.Formula, name: w.name + "/" + shapeName(w.inputs[0]), inputs: w.inputs, out: w.out(),
			moved: pytorch.Floor{Forward: in + out, Backward: 2*in + out}, ours: plain(w.fused()), peer: w.name,
		})
	}
	return rows
}

// passes returns a forward and a backward pass of each function, on the same operands, and
// the gradients that each leaves of the first operand.
func (w written[T]) passes(c *measure.Case, functions ...pytorch.Function[T]) (work [][]measure.Work, gradients []*dense.Tensor[T]) {
	var inputs []*dense.Tensor[T]
	for _, shape := range w.inputs {
		inputs = append(inputs, measure.Random[T](c, shape...))
	}
	dOut := measure.Random[T](c, w.out()...)
	for _, f := range functions {
		var grads []*dense.Tensor[T]
		for _, shape := range w.inputs {
			grads = append(grads, measure.Zeros[T](c, shape...))
		}
		gradients, work = append(gradients, grads[0]), append(work, []measure.Work{{Run: func() error {
			t := autograd.NewTape(c.H, autograd.Options{})
			x := make([]*autograd.Var[T], len(inputs))
			for i := range x {
				x[i] = autograd.Watch(t, inputs[i], grads[i])
			}
			out := autograd.Scope(t, func() *autograd.Var[T] { return f(t, x) })
			return cmp.Or(autograd.BackwardFrom(t, out, dOut), t.Close())
		}}})
	}
	return work, gradients
}

// besideSeparateCalls times each formula beside our own calls for its steps.
func besideSeparateCalls(r *measure.Run, size shrink) {
	for _, w := range allFormulas[float32](size) {
		r.Do(w.name, func(c *measure.Case) {
			work, gradients := w.passes(c, w.fused(), w.unfused)
			times := c.Fastest(work...)
			c.Check(measure.Compare(c.H, gradients[0], gradients[1]))
			c.Emit(result.Line{
				Op: result.Fusion, Case: w.name + "/" + shapeName(w.inputs[0]), DType: num.Float32.String(),
				MS: result.MS(times[0].Time), Peer: result.SeparateCalls, PeerMS: result.MS(times[1].Time),
			})
		})
	}
}

// firstUses times the first forward and backward pass of each formula, on small operands.
// A random factor makes it one that no cache has seen.
func firstUses(r *measure.Run) {
	for _, w := range allFormulas[float32](shrinkTo(1 << 14)) {
		r.Do(w.name, func(c *measure.Case) {
			w.text = strings.Replace(w.text, "return ", fmt.Sprint("return ", 1+rand.Float32(), "*"), 1)
			work, _ := w.passes(c, w.fused())
			first, err := c.Clock.Once(work[0][0].Run)
			c.Check(err)
			c.Emit(result.Line{Op: result.FirstUse, Case: w.name, DType: num.Float32.String(), MS: result.MS(first), Peer: result.NoPeer})
		})
	}
}
