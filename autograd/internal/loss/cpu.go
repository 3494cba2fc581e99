package loss

import (
	"math"
	"sync/atomic"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/columnwise"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// grain returns the rows of one piece of work. It fixes the order of a mean's
// sum, so it must not depend on the number of threads.
func (t Task) grain() int { return max(4096/max(t.classes(), 1), 1) }

func hit(x []float64, label int) float64 {
	for j, v := range x {
		if beaten := v < x[label] || v == x[label] && j >= label; !beaten {
			return 0
		}
	}
	return 1
}

// binaryEntropy leaves out the side that a target rules out, whose term may be infinite.
func binaryEntropy(x, target, positive float64) float64 {
	no, yes := 1-target, positive*target
	return num.Choose(no == 0, 0, no*logOnePlusExp(x)) + num.Choose(yes == 0, 0, yes*logOnePlusExp(-x))
}

// reader is one thread's way into a task.
type reader[T num.Float] struct {
	Task
	logits, targets       []T
	labels                []int32
	weights, classWeights []float32
	x, y                  []float64 // the row that was loaded, and its targets
	exponents             []float32 // for the vector loop; nil if T is float64
}

func newReader[T num.Float](t Task) *reader[T] {
	r := &reader[T]{
		t, core.Slice[T](t.Logits), core.Slice[T](t.Targets), core.Slice[int32](t.Labels),
		core.Slice[float32](t.Weights), core.Slice[float32](t.ClassWeights),
		make([]float64, t.classes()), make([]float64, t.classes()), nil,
	}
	if t.Score == CrossEntropy && t.Logits.Type != num.Float64 {
		r.exponents = make([]float32, t.classes())
	}
	return r
}

// softmax replaces the row by exp(x − top), and returns top and the sum of those.
func (r *reader[T]) softmax() (top, sum float64) {
	top = math.Inf(-1)
	for _, v := range r.x {
		if v > top {
			top = v
		}
	}
	for j := range r.x {
		r.x[j] -= top
	}
	if r.exponents == nil {
		simd.Exp(r.x)
	} else {
		num.Load(r.exponents, r.x, 1)
		simd.Exp(r.exponents)
		num.Load(r.x, r.exponents, 1)
	}
	for _, v := range r.x {
		sum += v
	}
	return top, sum
}

func (r *reader[T]) entropy(label int) float64 {
	own := r.x[label]
	top, sum := r.softmax()
	return math.Log(sum) - (own - top)
}

func weightAt(weights []float32, i int) float64 {
	if weights == nil {
		return 1
	}
	return float64(weights[i])
}

func (r *reader[T]) weight(row int) float64 { return weightAt(r.weights, row*r.Weights.Stride[0]) }

func (r *reader[T]) classWeight(class int) float64 {
	return weightAt(r.classWeights, class*r.ClassWeights.Stride[0])
}

func (r *reader[T]) label(row int) int32 { return r.labels[row*r.Labels.Stride[0]] }

func (r *reader[T]) load(row int) {
	if len(r.x) == 0 {
		return
	}
	num.Load(r.x, r.logits[row*r.Logits.Stride[0]:], r.Logits.Stride[1])
	if !r.labelled() {
		num.Load(r.y, r.targets[row*r.Targets.Stride[0]:], r.Targets.Stride[1])
	}
}

// score returns the term and the mass of a row.
func (r *reader[T]) score(row int, labelCheck core.HostIndexCheck) (term, mass float64) {
	weight := r.weight(row)
	switch {
	case weight == 0 && r.Score == BinaryCrossEntropy:
		return 0, float64(len(r.x))
	case weight == 0:
		return 0, 0
	case !r.labelled():
		r.load(row)
		return r.scoreTargets(weight)
	case !labelCheck.Allows(r.label(row)):
		return 0, 1
	}
	label := int(r.label(row))
	if weight *= r.classWeight(label); weight == 0 {
		return 0, 0
	}
	if r.load(row); r.Score == Accuracy {
		return weight * hit(r.x, label), weight
	}
	return weight * r.entropy(label), weight
}

func (r *reader[T]) scoreTargets(weight float64) (term, mass float64) {
	for j, x := range r.x {
		if class := r.classWeight(j); r.Score == BinaryCrossEntropy {
			term, mass = term+weight*binaryEntropy(x, r.y[j], class), mass+1
		} else if class != 0 {
			term, mass = term+weight*class*(x-r.y[j])*(x-r.y[j]), mass+weight*class
		}
	}
	return term, mass
}

// differentiate sets r.x to scale times the gradient of a row's term, unweighted.
func (r *reader[T]) differentiate(row int, scale float64) {
	if r.labelled() {
		label := int(r.label(row))
		if label < 0 || label >= len(r.x) || r.classWeight(label) == 0 { // The loss has reported a bad one.
			clear(r.x)
			return
		}
		r.load(row)
		_, sum := r.softmax()
		r.x[label] -= sum
		scale *= r.classWeight(label) / sum
		for j := range r.x {
			r.x[j] *= scale
		}
		return
	}
	r.load(row)
	for j, x := range r.x {
		if class, y := r.classWeight(j), r.y[j]; r.Score == BinaryCrossEntropy {
			r.x[j] = scale * ((1-y)*logistic(x) - class*y*logistic(-x))
		} else {
			r.x[j] = num.Choose(class == 0, 0, scale*class*2*(x-y))
		}
	}
}

func meanCPU[T num.Float](c *core.Call, mean core.View, tally Tally, t Task) {
	rowCheck, labelCheck := c.CheckHostIndex("rows", t.Logits.Size(0)), c.CheckHostIndex("labels", t.classes())
	piece := func(lo, hi int) (sum, total float64) {
		r, rows, times := newReader[T](t), core.Slice[int32](t.Rows), core.Slice[int32](tally.Counts)
		for item := lo; item < hi; item++ {
			row := item
			if rows != nil {
				if row = int(rows[item*t.Rows.Stride[0]]); !rowCheck.Allows(int32(row)) {
					total++
					continue
				}
			}
			term, mass := r.score(row, labelCheck)
			if sum, total = sum+term, total+mass; times != nil {
				atomic.AddInt32(&times[row], 1)
			}
		}
		return sum, total
	}
	c.Run(func() {
		parts := make([]struct{ sum, mass float64 }, num.CeilDiv(t.chosen(), t.grain()))
		parallel.For(t.chosen(), t.grain(), func(lo, hi int) {
			part := &parts[lo/t.grain()]
			part.sum, part.mass = piece(lo, hi)
		})
		var sum, mass float64
		for _, part := range parts {
			sum, mass = sum+part.sum, mass+part.mass
		}
		columnwise.SetVector(mean, []float64{num.Choose(mass == 0, 0, sum/mass)})
		columnwise.SetVector(tally.Mass, []float64{mass})
	})
}

func gradientCPU[T num.Float](grad, seed core.View, tally Tally, t Task) {
	mass := core.Slice[float64](tally.Mass)[0]
	scale := num.Widen(core.Slice[T](seed)[0]) / mass
	grads, times := core.Slice[T](grad), core.Slice[int32](tally.Counts)
	parallel.For(grad.Size(0), t.grain(), func(lo, hi int) {
		r := newReader[T](t)
		for row := lo; row < hi; row++ {
			count := 1.0
			if times != nil {
				count = float64(times[row])
			}
			switch {
			case count != 0 && mass != 0 && r.weight(row) != 0:
				r.differentiate(row, count*r.weight(row)*scale)
			case grad.Stride[1] == 1:
				clear(grads[row*grad.Stride[0]:][:len(r.x)])
				continue
			default:
				clear(r.x)
			}
			num.Store(grads[row*grad.Stride[0]:], grad.Stride[1], r.x)
		}
	})
}
