package recipe

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
)

// Answers are what is to be predicted of some nodes or graphs, in Go memory. They are
// either Labels or Targets.
type Answers struct {
	Labels []int32
	// Targets has Width columns, and NaN where a value is not known.
	Targets []float32
	// Width is the number of classes or targets.
	Width int
}

// Len returns the number of rows.
func (a Answers) Len() int { return len(a.Labels) + len(a.Targets)/max(a.Width, 1) }

// Row returns the targets of a row.
func (a Answers) Row(row int) []float32 { return a.Targets[row*a.Width:][:a.Width] }

// Select returns the answers of some rows.
func (a Answers) Select(rows []int32) Answers {
	some := Answers{Width: a.Width}
	for _, row := range rows {
		if a.Targets == nil {
			some.Labels = append(some.Labels, a.Labels[row])
		} else {
			some.Targets = append(some.Targets, a.Row(int(row))...)
		}
	}
	return some
}

// column returns the targets that are known in a column, and the outputs beside them. A
// class counts as a target of 0 or 1.
func (a Answers) column(k int, outputs []float64) (predicted, known []float64) {
	for row := range a.Len() {
		if target := a.at(row, k); !math.IsNaN(target) {
			predicted, known = append(predicted, outputs[row*a.Width+k]), append(known, target)
		}
	}
	return predicted, known
}

func (a Answers) at(row, k int) float64 {
	switch {
	case a.Targets != nil:
		return float64(a.Targets[row*a.Width+k])
	case int(a.Labels[row]) == k:
		return 1
	}
	return 0
}

// Correlation returns that of the rows of a with those of b, which are as many: 1 if they are
// the same, and about 0 if they are unrelated.
func (a Answers) Correlation(b Answers) float64 {
	p := a.Prior()
	var covariance, variance float64
	for k, mean := range p.Mean {
		for row := range a.Len() {
			if x, y := a.at(row, k)-mean, b.at(row, k)-mean; !math.IsNaN(x + y) {
				covariance, variance = covariance+x*y, variance+(x*x+y*y)/2
			}
		}
	}
	return covariance / variance
}

// Prior is what the training answers tell without a model. It is part of the checkpoint format.
type Prior struct {
	// Mean is the share of each class, or the mean of each target.
	Mean []float64 `json:"mean"`
	// Deviation is that of each target, or 1 where they are all alike. Classes have none.
	Deviation []float64 `json:"deviation,omitempty"`
}

// Prior returns that of a, which must have a row. A target that is never known has the mean 0.
func (a Answers) Prior() Prior {
	p := Prior{Mean: make([]float64, a.Width)}
	if a.Targets == nil {
		for _, label := range a.Labels {
			p.Mean[label]++
		}
		for k := range p.Mean {
			p.Mean[k] /= float64(len(a.Labels))
		}
		return p
	}
	known, squares := make([]float64, a.Width), make([]float64, a.Width)
	for i, v := range a.Targets {
		if k, v := i%a.Width, float64(v); !math.IsNaN(v) { // Welford's method
			known[k]++
			step := v - p.Mean[k]
			p.Mean[k] += step / known[k]
			squares[k] += step * (v - p.Mean[k])
		}
	}
	for k, sum := range squares {
		p.Deviation = append(p.Deviation, cmp.Or(math.Sqrt(sum/max(known[k], 1)), 1))
	}
	return p
}

// Variance returns that of a target, or of whether a row has a class.
func (p Prior) Variance(k int) float64 {
	if p.Deviation == nil {
		return p.Mean[k] * (1 - p.Mean[k])
	}
	return p.Deviation[k] * p.Deviation[k]
}

// Truth is [Answers] on a device, as a network learns them. It must be closed even if filling it fails.
type Truth struct {
	Labels  *dense.Tensor[int32]
	Targets *dense.Tensor[float32]
	partial bool // as of the answers
}

// Upload gives r the answers of a task.
func (r *Truth) Upload(h *handle.Handle, task *Task, p Prior, a Answers) (err error) {
	if a.Targets == nil {
		r.Labels, err = dense.FromSlice(h, a.Labels, len(a.Labels))
		return err
	}
	a = a.learned(task, p)
	r.partial = a.partial()
	r.Targets, err = dense.FromSlice(h, a.Targets, a.Len(), a.Width)
	return err
}

// learned returns a as a network learns it.
func (a Answers) learned(task *Task, p Prior) Answers {
	if task.standardizes {
		a.Targets = slices.Clone(a.Targets)
		for i, v := range a.Targets {
			a.Targets[i] = float32((float64(v) - p.Mean[i%a.Width]) / p.Deviation[i%a.Width])
		}
	}
	return a
}

// partial tells whether a row has both known and unknown targets.
func (a Answers) partial() bool {
	for i, v := range a.Targets {
		if math.IsNaN(float64(v)) != math.IsNaN(float64(a.Targets[i-i%a.Width])) {
			return true
		}
	}
	return false
}

// gather gives r some rows of all.
func (r *Truth) gather(h *handle.Handle, all Truth, rows *dense.Tensor[int32]) (err error) {
	if r.partial = all.partial; all.Targets == nil {
		r.Labels, err = gathered(h, all.Labels, rows)
	} else {
		r.Targets, err = gathered(h, all.Targets, rows)
	}
	return err
}

func gathered[E dense.Elem](h *handle.Handle, x *dense.Tensor[E], rows *dense.Tensor[int32]) (*dense.Tensor[E], error) {
	y, err := dense.Zeros[E](h, slices.Concat([]int{rows.Len()}, x.Shape()[1:])...)
	if err != nil {
		return nil, err
	}
	return y, dense.Gather(h, y, x, 0, rows)
}

// Close frees r.
func (r *Truth) Close() error { return errors.Join(r.Labels.Close(), r.Targets.Close()) }
