package autograd_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

// scores is the oracle: the loss, its gradient and the accuracy over the rows.
func scores(logits []float64, classes int, labels, rows []float64) (loss, grad gputest.Want, accuracy float64) {
	loss = gputest.Want{Values: []float64{0}, Magnitudes: []float64{1}, Terms: classes}
	grad = gputest.Want{Values: make([]float64, len(logits)), Magnitudes: make([]float64, len(logits)), Terms: classes}
	share := 1 / float64(len(rows))
	for _, row := range rows {
		start, label := int(row)*classes, int(labels[int(row)])
		x := logits[start:][:classes]
		logSum := floats.LogSumExp(x)
		loss.Values[0] += share * (logSum - x[label])
		loss.Magnitudes[0] += share * (logSum - x[label])
		for j, v := range x {
			grad.Values[start+j] += share * math.Exp(v-logSum)
			grad.Magnitudes[start+j] += share
		}
		grad.Values[start+label] -= share
		if floats.MaxIdx(x) == label {
			accuracy++
		}
	}
	loss.Terms += len(rows) // The oracle's own sum rounds too.
	return loss, grad, accuracy / float64(max(len(rows), 1))
}

func randomBelow(c *gputest.Case, n, bound int) []float64 {
	values := c.Random(n)
	for i, v := range values {
		values[i] = math.Floor((v + 1) / 2 * float64(bound))
	}
	return values
}

// checkScores takes chosen random rows, with repeats, or for a negative number all.
func checkScores[T dense.Float](c *gputest.Case, layout gputest.Layout, n, classes, chosen int) {
	logits, labels := gputest.Input[T](c, layout, nil, n, classes), randomBelow(c, n, classes)
	var options autograd.LossOptions
	var rows []float64
	if chosen >= 0 {
		rows = randomBelow(c, chosen, n)
		options.Rows = indices(c, rows...)
	}
	for row := 0; chosen < 0 && row < n; row++ {
		rows = append(rows, float64(row))
	}
	y, grad := indices(c, labels...), gputest.Output[T](c, layout, nil, n, classes)
	loss, accuracy := gputest.Output[T](c, layout, nil), gputest.Output[float64](c, layout, nil)
	c.CallAndReplay(func(h *handle.Handle) error {
		t := autograd.NewTape(h, autograd.Options{})
		defer t.Close()
		x := autograd.Watch(t, logits, grad)
		t.Fail(dense.Copy(h, accuracy, autograd.Accuracy(t, x, y, options).Value()))
		entropy := autograd.CrossEntropy(t, x, y, options)
		t.Fail(dense.Copy(h, loss, entropy.Value()))
		return t.Backward(entropy)
	})
	wantLoss, wantGrad, wantAccuracy := scores(gputest.Values(c, logits), classes, labels, rows)
	gputest.Expect(c, loss, wantLoss)
	gputest.Expect(c, grad, wantGrad)
	gputest.Equal(c, accuracy, []float64{wantAccuracy})
}

func testScores[T dense.Float](c *gputest.Case) {
	for i, size := range [][3]int{{1, 1, -1}, {0, 3, -1}, {5, 3, 0}, {70, 7, -1}, {40, 41, 100}, {1300, 8, 1100}} {
		c.Run(fmt.Sprint(size), func(c *gputest.Case) { checkScores[T](c, gputest.Layouts()[i], size[0], size[1], size[2]) })
	}
	for _, size := range [][3]int{{600, 7, -1}, {150, 40, -1}, {150, 47, -1}, {150, 47, 20}, {9, 601, -1}, {9, 1000, 12}, {3, 50_257, -1}, {3, 40_000, 4}} {
		c.Run(fmt.Sprint(size), func(c *gputest.Case) { checkScores[T](c, gputest.Contiguous, size[0], size[1], size[2]) })
	}
}

func TestScores(t *testing.T) {
	gputest.RunFloats(t, testScores[float32], testScores[float64], testScores[half.Float16], testScores[half.BFloat16])
}

func TestScoresOfMoreRowsThanOneGrid(t *testing.T) {
	if testing.Short() {
		t.Skip("large")
	}
	gputest.Run(t, func(c *gputest.Case) {
		checkScores[float32](c, gputest.Contiguous, 70_000, 2, -1)
		if c.H.Backend() == handle.CUDA { // A thread then takes several rows.
			checkScores[float32](c, gputest.Contiguous, 530_001, 3, -1)
		}
	})
}

func TestCrossEntropyGradient(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		labels, options := indices(c, 2, -1, 0), autograd.LossOptions{Rows: indices(c, 2, 0, 2)}
		differentiate(c, "subset", func(t tape, x []variable) variable {
			return autograd.CrossEntropy(t, x[0], labels, options)
		}, nil, shape{3, 3})
	})
}

func TestScoresOfExtremeLogits(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		t := newTape(c, inference)
		for _, test := range []struct {
			logits                []float64
			label, loss, accuracy float64
		}{
			{[]float64{1000, 1001}, 1, math.Log1p(1 / math.E), 1},
			{[]float64{-1001, -1000}, 0, math.Log1p(math.E), 0},
			{[]float64{0, 2000}, 0, 2000, 0},
			{[]float64{math.Inf(-1), 3}, 1, 0, 1},
			{[]float64{4, 4}, 0, math.Ln2, 1},
			{[]float64{4, 4}, 1, math.Ln2, 0},
			{[]float64{4, math.NaN()}, 0, math.NaN(), 0},
			{[]float64{4, math.NaN()}, 1, math.NaN(), 0},
		} {
			x, label := autograd.Const(t, input(c, test.logits, 1, 2)), indices(c, test.label)
			gputest.Expect(c, autograd.CrossEntropy(t, x, label, autograd.LossOptions{}).Value(), gputest.Want{Values: []float64{test.loss}, Terms: 2})
			gputest.Equal(c, autograd.Accuracy(t, x, label, autograd.LossOptions{}).Value(), []float64{test.accuracy})
		}
	})
}

func TestIndexOutOfRange(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, test := range []struct {
			labels, rows *dense.Tensor[int32]
			want         string
		}{
			{indices(c, 0, 1), indices(c, 0, 2), "rows holds 2"},
			{indices(c, 0, 1), indices(c, -1, 0), "rows holds -1"},
			{indices(c, 0, 2), indices(c, 0, 1), "labels holds 2"},
			{indices(c, 0, -1), nil, "labels holds -1"},
		} {
			t := newTape(c, autograd.Options{})
			x, dx := watch(c, t, []float64{0, 0, 0, 0}, 2, 2)
			c.Must(t.Backward(autograd.CrossEntropy(t, x, test.labels, autograd.LossOptions{Rows: test.rows})))
			if _, err := dx.ToSlice(c.H); !errors.Is(err, handle.ErrArgument) || !strings.Contains(err.Error(), "autograd.CrossEntropy: "+test.want) {
				c.Errorf("reading the gradient gives %v, want that %s", err, test.want)
			}
			gputest.Equal(c, dx, []float64{-0.25, 0.25, 0, 0})
		}
	})
}
