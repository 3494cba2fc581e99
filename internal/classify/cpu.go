package classify

import (
	"math"
	"sync/atomic"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// grain returns the rows of one piece of work. It fixes the order of a mean's
// sum, so it must not depend on the number of threads.
func (t Task) grain() int { return max(4096/max(t.classes(), 1), 1) }

// softmax replaces x by exp(x − top), and returns top and the sum of those.
func softmax(x []float64) (top, sum float64) {
	top = math.Inf(-1)
	for _, v := range x {
		top = max(top, v)
	}
	for j, v := range x {
		x[j] = math.Exp(v - top)
		sum += x[j]
	}
	return top, sum
}

func entropy(x []float64, label int) float64 {
	own := x[label]
	top, sum := softmax(x)
	return math.Log(sum) - (own - top)
}

func hit(x []float64, label int) float64 {
	for j, v := range x {
		if beaten := v < x[label] || v == x[label] && j >= label; !beaten {
			return 0
		}
	}
	return 1
}

func meanCPU[T, Out num.Float](c *core.Call, term func(x []float64, label int) float64, mean, counts core.View, t Task) {
	rowCheck, labelCheck := c.CheckHostIndex("rows", t.Logits.Size(0)), c.CheckHostIndex("labels", t.classes())
	piece := func(lo, hi int) (sum float64) {
		logits, x := core.Slice[T](t.Logits), make([]float64, t.classes())
		rows, labels, times := core.Slice[int32](t.Rows), core.Slice[int32](t.Labels), core.Slice[int32](counts)
		for item := lo; item < hi; item++ {
			row := item
			if rows != nil {
				if row = int(rows[item*t.Rows.Stride[0]]); !rowCheck.Allows(int32(row)) {
					continue
				}
			}
			if label := labels[row*t.Labels.Stride[0]]; labelCheck.Allows(label) {
				num.Load(x, logits[row*t.Logits.Stride[0]:], t.Logits.Stride[1])
				sum += term(x, int(label))
				if times != nil {
					atomic.AddInt32(&times[row], 1)
				}
			}
		}
		return sum
	}
	c.Run(func() {
		sums := make([]float64, core.CeilDiv(t.chosen(), t.grain()))
		parallel.For(t.chosen(), t.grain(), func(lo, hi int) { sums[lo/t.grain()] = piece(lo, hi) })
		total := 0.0
		for _, sum := range sums {
			total += sum
		}
		core.Slice[Out](mean)[0] = num.Round[Out](total / float64(max(t.chosen(), 1)))
	})
}

func entropyGradCPU[T num.Float](grad, seed, counts core.View, t Task) {
	if grad.Len() == 0 {
		return
	}
	scale := num.Widen(core.Slice[T](seed)[0]) / float64(t.chosen())
	logits, grads := core.Slice[T](t.Logits), core.Slice[T](grad)
	labels, times := core.Slice[int32](t.Labels), core.Slice[int32](counts)
	parallel.For(grad.Size(0), t.grain(), func(lo, hi int) {
		x := make([]float64, t.classes())
		for row := lo; row < hi; row++ {
			count, label := 1.0, int(labels[row*t.Labels.Stride[0]])
			if times != nil {
				count = float64(times[row])
			}
			clear(x)
			if count > 0 && label >= 0 && label < len(x) { // The loss has reported any other label.
				num.Load(x, logits[row*t.Logits.Stride[0]:], t.Logits.Stride[1])
				_, sum := softmax(x)
				x[label] -= sum
				for j := range x {
					x[j] *= count * scale / sum
				}
			}
			num.Store(grads[row*grad.Stride[0]:], grad.Stride[1], x)
		}
	})
}
