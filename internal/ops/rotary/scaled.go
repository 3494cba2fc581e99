package rotary

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// Frequencies returns the angle by which each pair of a row turns from one position to the
// next, without scaling.
func Frequencies(base float64, width int) []float64 {
	frequencies := make([]float64, width/2)
	for i := range frequencies {
		frequencies[i] = math.Pow(base, -2*float64(i)/float64(width))
	}
	return frequencies
}

var (
	cosine  = program(`func(position, frequency, gain) { return gain*cos(position*frequency) }`)
	sine    = program(`func(position, frequency, gain) { return gain*sin(position*frequency) }`)
	turnedA = program(`func(a, b, c, s) { return a*c - b*s }`)
	turnedB = program(`func(a, b, c, s) { return a*s + b*c }`)
)

func program(text string) *expr.Program {
	f, err := expr.Parse(text)
	if err != nil {
		panic(err)
	}
	return f.Value()
}

// scaled is Apply for any frequencies, which the kernel cannot take, as formulas.
func (t Turn) scaled(c *core.Call, y, x, positions core.View) {
	compute, staging := x.Type.Compute(), pointwise.NewStaging(c)
	cos, sin := t.tables(c, compute, positions, x.Size(-2))
	if x.Type != compute {
		x, y = pointwise.PackedAs(c, x, compute), staging.Out(y, compute)
	}
	a, b := t.halves(x)
	first, second := t.halves(y)
	operands := inputs(a, a, b, cos, sin)
	pointwise.Run(c, turnedA, []core.View{first}, operands)
	pointwise.Run(c, turnedB, []core.View{second}, operands)
	staging.Finish()
}

// tables returns the cosine and the sine, times the gain, for each position and pair. The
// angles are float64, so a large position costs no accuracy.
func (t Turn) tables(c *core.Call, as num.Type, positions core.View, rows int) (cos, sin core.View) {
	if !positions.Present() {
		numbers := make([]float64, rows)
		for row := range numbers {
			numbers[row] = float64(row)
		}
		positions = core.Constant(c, numbers)
	}
	positions = pointwise.PackedAs(c, positions, num.Float64)
	column, frequencies := positions.With(positions.Insert(positions.Rank)), core.Constant(c, t.Scaled)
	table := func(p *expr.Program, gain float64) core.View {
		wide := c.Scratch(num.Float64, append(positions.Dims(), len(t.Scaled))...)
		pointwise.Run(c, p, []core.View{wide}, append(inputs(wide, column, frequencies), pointwise.Input{Scalar: gain}))
		return pointwise.PackedAs(c, wide, as)
	}
	return table(cosine, t.Gain), table(sine, t.sign()*t.Gain)
}

// halves returns the first feature of each pair of v, and the second.
func (t Turn) halves(v core.View) (first, second core.View) {
	width := v.Size(-1)
	step, gap := t.places(width)
	first, second = v, v.With(v.Narrow(-1, gap, width))
	for _, half := range []*core.View{&first, &second} {
		half.Shape[v.Rank-1] = width / 2
		half.Stride[v.Rank-1] *= step
	}
	return first, second
}

// inputs broadcasts the views to the shape of like.
func inputs(like core.View, views ...core.View) []pointwise.Input {
	all := make([]pointwise.Input, len(views))
	for i, v := range views {
		v.Layout, _ = v.Broadcast(like.Dims()...)
		all[i].View = v
	}
	return all
}
