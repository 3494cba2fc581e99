package autograd_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/testing/property"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// These are the operations with kernels of their own. The others are made of calls
// that have such tests in their packages.

// layer is the input of an operation on rows.
type layer struct {
	size    shape
	layout  gputest.Layout
	variant int
	option  bool
}

func drawLayer(r *rapid.T) layer {
	size := property.Sizes(r, property.OneOf(r, 2, 2, 3), max(property.Budget(r)/4, property.Small))
	return layer{size, sparsetest.DrawLayout(r), property.Below(r, 1<<16), rapid.Bool().Draw(r, "option")}
}

func (l layer) dims() (rows, width int) {
	last := len(l.size) - 1
	return sparsetest.Count(l.size[:last]...), l.size[last]
}

func TestRandomActivations(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, drawLayer, anyActivation[float32], anyActivation[float64], anyActivation[half.Float16], anyActivation[half.BFloat16])
}

func anyActivation[T dense.Float](c *gputest.Case, l layer) {
	rows, width := l.dims()
	a, rate := activations[l.variant%len(activations)], []float64{0, 0.25}[l.variant/len(activations)%2]
	c.Log(a.name, rate)
	r, rewind, keep := nextDropout(c, rate, l.size)
	shapes := []shape{l.size}
	if l.option {
		shapes = append(shapes, shape{width})
	}
	x, dy, y, grads := runFormula(c, l.layout, l.size, shapes, rewind, func(t tape, x []*autograd.Var[T]) *autograd.Var[T] {
		return autograd.Activate(t, x[0], a.f, autograd.ActivateOptions[T]{Bias: append(x, nil)[1], Dropout: rate, Random: r})
	})
	x = append(x, make([]float64, width))
	want, dx, db := sparsetest.NewSums(len(dy), 4), sparsetest.NewSums(len(dy), 4), sparsetest.NewSums(width, rows)
	dx.Slack, db.Slack = make([]float64, len(dy)), make([]float64, width)
	for k, weight := range dy {
		at := x[0][k] + x[1][k%width]
		want.Values[k], want.Magnitudes[k] = keep[k]*a.at(at), keep[k]*(1+math.Abs(at))
		dx.Values[k], dx.Magnitudes[k] = weight*keep[k]*a.slope(at), 2*math.Abs(weight*keep[k])
		// A slope may be taken from the stored result, and the bias adds the stored gradients.
		dx.Slack[k] = roundoff[num.TypeOf[T]()] * dx.Magnitudes[k]
		db.Values[k%width] += dx.Values[k]
		db.Magnitudes[k%width] += dx.Magnitudes[k]
		db.Slack[k%width] += 2 * dx.Slack[k]
	}
	gputest.Expect(c, y, want.Want)
	for i, grad := range grads {
		gputest.Expect(c, grad, []gputest.Want{dx.Want, db.Want}[i])
	}
}

func TestRandomNorms(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, drawLayer, anyNorm[float32], anyNorm[float64], anyNorm[half.Float16], anyNorm[half.BFloat16])
}

func anyNorm[T dense.Float](c *gputest.Case, l layer) {
	rows, width := l.dims()
	op, groups, group, centred := autograd.LayerNorm[T], rows, func(k int) int { return k / width }, 1.0
	switch {
	case l.variant%3 == 0:
		op, centred = autograd.RMSNorm[T], 0
	case l.variant%3 == 1 && rows > 1:
		groups, group = width, func(k int) int { return k % width }
		op = func(t tape, x *autograd.Var[T], options autograd.NormOptions[T]) *autograd.Var[T] {
			return autograd.BatchNorm(t, x, autograd.BatchNormOptions[T]{NormOptions: options})
		}
	}
	shapes := []shape{l.size}
	if l.option {
		shapes = append(shapes, shape{width}, shape{width})
	}
	values, dy, y, grads := runFormula(c, l.layout, l.size, shapes, nil, func(t tape, x []*autograd.Var[T]) *autograd.Var[T] {
		x = append(x, nil, nil)
		return op(t, x[0], autograd.NormOptions[T]{Weight: x[1], Bias: x[2]})
	})
	values = append(values, slices.Repeat([]float64{1}, width), make([]float64, width))
	x, w, b, n := values[0], values[1], values[2], len(dy)/max(groups, 1)

	// mean returns, for each element, the mean of f over its group.
	mean := func(f func(k int) float64) func(k int) float64 {
		sums := make([]float64, groups)
		for k := range x {
			sums[group(k)] += f(k)
		}
		return func(k int) float64 { return sums[group(k)] / float64(n) }
	}
	centre, spread := mean(func(k int) float64 { return centred * x[k] }), mean(func(k int) float64 { return math.Abs(x[k]) })
	variance := mean(func(k int) float64 { return (x[k] - centre(k)) * (x[k] - centre(k)) })
	scale := func(k int) float64 { return 1 / math.Sqrt(variance(k)+1e-5) }
	unit := tabulate(len(x), func(k int) float64 { return (x[k] - centre(k)) * scale(k) })
	unitSize := tabulate(len(x), func(k int) float64 { return (math.Abs(x[k]) + spread(k)) * scale(k) })
	g := func(k int) float64 { return dy[k] * w[k%width] }
	shift, shiftSize := mean(g), mean(func(k int) float64 { return math.Abs(g(k)) })
	tilt, tiltSize := mean(func(k int) float64 { return g(k) * unit[k] }), mean(func(k int) float64 { return math.Abs(g(k)) * unitSize[k] })

	want, dx, dw, db := sparsetest.NewSums(len(x), n), sparsetest.NewSums(len(x), n), sparsetest.NewSums(width, n+rows), sparsetest.NewSums(width, rows)
	for k := range x {
		j := k % width
		want.Values[k], want.Magnitudes[k] = unit[k]*w[j]+b[j], unitSize[k]*math.Abs(w[j])+math.Abs(b[j])
		dx.Values[k] = (g(k) - centred*shift(k) - unit[k]*tilt(k)) * scale(k)
		dx.Magnitudes[k] = (math.Abs(g(k)) + shiftSize(k) + 2*unitSize[k]*tiltSize(k)) * scale(k)
		dw.Values[j] += dy[k] * unit[k]
		dw.Magnitudes[j] += math.Abs(dy[k]) * unitSize[k]
		db.Add(j, dy[k])
	}
	gputest.Expect(c, y, want.Want)
	for i, grad := range grads {
		gputest.Expect(c, grad, []gputest.Want{dx.Want, dw.Want, db.Want}[i])
	}
}

func TestRandomRotary(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, drawLayer, anyRotary[float32], anyRotary[float64], anyRotary[half.Float16], anyRotary[half.BFloat16])
}

func anyRotary[T dense.Float](c *gputest.Case, l layer) {
	last := len(l.size) - 1
	rows, width := l.size[last-1], (l.size[last]+1)&^1
	size, places := sparsetest.Shape(l.size[:last], width), tabulate(rows, func(row int) float64 { return float64(row) })
	var positions *dense.Tensor[int32]
	if l.variant%2 == 0 {
		places = randomBelow(c, rows, 100_000)
		positions = indices(c, places...)
	}
	x, dy, y, grads := runFormula(c, l.layout, size, []shape{size}, nil, func(t tape, x []*autograd.Var[T]) *autograd.Var[T] {
		return autograd.Rotary(t, x[0], positions, autograd.RotaryOptions{Interleaved: l.option})
	})
	turn := func(x []float64, sign float64) gputest.Want {
		want := sparsetest.NewSums(len(x), 2)
		want.Slack = make([]float64, len(x))
		for k := range len(x) / 2 {
			row, pair := k/(width/2), k%(width/2)
			a, b := row*width+pair, row*width+pair+width/2
			if l.option {
				a, b = 2*k, 2*k+1
			}
			angle := places[row%rows] * math.Pow(10000, -2*float64(pair)/float64(width))
			sin, cos := math.Sincos(sign * angle)
			want.Values[a], want.Values[b] = x[a]*cos-x[b]*sin, x[a]*sin+x[b]*cos
			for _, i := range []int{a, b} {
				// The angle is a float64, which an exponential magnifies the roundings of.
				want.Magnitudes[i] = math.Abs(x[a]) + math.Abs(x[b])
				want.Slack[i] = 32 * roundoff[num.Float64] * angle * want.Magnitudes[i]
			}
		}
		return want.Want
	}
	gputest.Expect(c, y, turn(x[0], 1))
	gputest.Expect(c, grads[0], turn(dy, -1))
}

func TestRandomGATTerms(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, func(r *rapid.T) shape { return property.Sizes(r, 3, max(property.Budget(r)/8, property.Small)) },
		checkTerms[float32], checkTerms[float64], checkTerms[half.Float16], checkTerms[half.BFloat16])
}

func TestRandomLosses(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, drawLayer, anyLoss[float32], anyLoss[float64], anyLoss[half.Float16], anyLoss[half.BFloat16])
}

// anyLoss checks the plain cross-entropy with the accuracy, and then a weighted loss.
func anyLoss[T dense.Float](c *gputest.Case, l layer) {
	n, classes := l.dims()
	classes = max(classes, 1)
	eighths := func(n int) []float64 {
		values := randomBelow(c, n, 9)
		floats.Scale(0.125, values)
		return values
	}
	rows, label, y, w, class := tabulate(n, func(i int) float64 { return float64(i) }), randomBelow(c, n, classes), eighths(n*classes), eighths(n), eighths(classes)
	options, chosen := autograd.LossOptions{
		Weights: gputest.Input[float32](c, l.layout, w, n), ClassWeights: gputest.Input[float32](c, l.layout, class, classes),
	}, -1
	if l.option {
		chosen = l.variant % (n + 1)
		rows = randomBelow(c, chosen, n)
		options.Rows = indices(c, rows...)
	}
	c.Run("plain", func(c *gputest.Case) { checkScores[T](c, l.layout, n, classes, chosen) })

	labels, targets, kind := indices(c, label...), gputest.Input[T](c, l.layout, y, n, classes), l.variant%3
	x, dy, loss, grads := runFormula(c, l.layout, nil, []shape{{n, classes}}, nil, func(t tape, x []*autograd.Var[T]) *autograd.Var[T] {
		switch kind {
		case 0:
			return autograd.CrossEntropy(t, x[0], labels, options)
		case 1:
			return autograd.BinaryCrossEntropy(t, x[0], targets, options)
		}
		return autograd.MeanSquaredError(t, x[0], targets, options)
	})
	want, dx, mass := sparsetest.NewSums(1, len(rows)*classes+16), sparsetest.NewSums(n*classes, classes+16), 0.0
	for _, row := range rows {
		i := int(row)
		logits := x[0][i*classes:][:classes]
		logSum := floats.LogSumExp(logits)
		for j, v := range logits {
			k := i*classes + j
			switch kind {
			case 0:
				weight := w[i] * class[int(label[i])]
				if dx.Add(k, weight*math.Exp(v-logSum)); j == int(label[i]) {
					want.Add(0, weight*logSum)
					want.Add(0, -weight*v)
					dx.Add(k, -weight)
					mass += weight
				}
			case 1:
				positive, negative, p := w[i]*class[j]*y[k], w[i]*(1-y[k]), 1/(1+math.Exp(-v))
				want.Add(0, -positive*math.Log(p)-negative*math.Log(1-p))
				dx.Add(k, (positive+negative)*p)
				dx.Add(k, -positive)
				mass++
			case 2:
				want.Add(0, w[i]*class[j]*(v-y[k])*(v-y[k]))
				dx.Add(k, 2*w[i]*class[j]*(v-y[k]))
				mass += w[i] * class[j]
			}
		}
	}
	for _, sums := range [][]float64{want.Values, want.Magnitudes, dx.Values, dx.Magnitudes} {
		if mass > 0 {
			floats.Scale(1/mass, sums)
		}
	}
	floats.Scale(dy[0], dx.Values)
	gputest.Expect(c, loss, want.Want)
	gputest.Expect(c, grads[0], dx.Want)
}
