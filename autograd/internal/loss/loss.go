// Package loss scores a model's outputs against labels or targets, over chosen
// rows. Package autograd states the contracts.
//
// Each chosen row has a term and a mass, and the score is the ratio of their sums.
package loss

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Score is a loss or a metric.
type Score int32

// The scores. The first two take labels, and the others targets.
//
//cuda:shared
const (
	Accuracy Score = iota
	CrossEntropy
	BinaryCrossEntropy
	SquaredError
)

// Task is the operands of a score.
type Task struct {
	Score   Score
	Logits  core.View // rows × classes; with targets, a vector stands for one class
	Labels  core.View // one for each row
	Targets core.View // like Logits
	Rows    core.View // the chosen rows; if absent, all
	// The weights are float32, and may be absent.
	Weights, ClassWeights core.View
}

// Tally is what [Mean] leaves for [Gradient]. Without one it is absent.
type Tally struct {
	Counts core.View // how often each row was chosen; absent if the task has no Rows
	Mass   core.View // a float64 scalar
	// Exponentials has [ExponentialWords] of int32 for each row, for cross-entropy on a GPU.
	Exponentials core.View
}

// ExponentialWords is the room for the greatest logit of a row and its sum of exponentials.
func ExponentialWords[T num.Float]() int { return 2 * num.TypeOf[T]().Compute().Size() / 4 }

func (t *Task) labelled() bool { return t.Score <= CrossEntropy }

func (t *Task) classes() int { return t.Logits.Size(1) }

func (t *Task) chosen() int {
	if t.Rows.Present() {
		return t.Rows.Len()
	}
	return t.Logits.Size(0)
}

// check makes matrices of vectors, and tells whether the call can go on.
func (t *Task) check(c *core.Call) bool {
	if c.Err() == nil && !t.labelled() {
		if !t.Targets.SameShape(t.Logits.Layout) {
			c.Fail(errs.Shape("targets is %v, %s is %v", t.Targets, t.Logits.Name, t.Logits))
		}
		t.Logits, t.Targets = asMatrix(t.Logits), asMatrix(t.Targets)
	}
	if c.Err() == nil && t.Logits.Rank != 2 {
		c.Fail(errs.Shape("%s is %v, not rows x classes", t.Logits.Name, t.Logits))
	}
	if c.Err() == nil && t.labelled() && t.classes() > math.MaxInt32 {
		c.Fail(errs.Shape("%s is %v, and a label cannot name so many classes", t.Logits.Name, t.Logits))
	}
	along := func(axis int, v core.View) {
		if c.Err() == nil && v.Present() && (v.Rank != 1 || v.Len() != t.Logits.Size(axis)) {
			c.Fail(errs.Shape("%s is %v, %s is %v", v.Name, v, t.Logits.Name, t.Logits))
		}
	}
	along(0, t.Labels)
	along(0, t.Weights)
	along(1, t.ClassWeights)
	if t.Rows.Present() && (t.Rows.Rank != 1 || t.Rows.Len() > math.MaxInt32) {
		c.Fail(errs.Shape("rows is %v, not a vector of at most %d", t.Rows, math.MaxInt32))
	}
	return c.Err() == nil
}

func asMatrix(v core.View) core.View {
	if v.Rank == 1 {
		return v.With(v.Insert(1))
	}
	return v
}

// Mean sets the scalar mean to the score, or to 0 if the mass is. Its type is
// float64 for Accuracy, and else T, that of the logits.
func Mean[T num.Float](c *core.Call, mean core.View, tally Tally, t Task) {
	if !t.check(c) {
		return
	}
	if tally.Counts.Present() {
		c.Clear(tally.Counts)
	}
	if c.GPU() != nil {
		meanCUDA(c, mean, tally, t)
	} else {
		meanCPU[T](c, mean, tally, t)
	}
}

// Gradient overwrites grad with the gradient of the logits, given seed, that of
// the loss.
func Gradient[T num.Float](c *core.Call, grad, seed core.View, tally Tally, t Task) {
	switch grad = asMatrix(grad); {
	case !t.check(c) || grad.Len() == 0:
	case c.GPU() != nil && t.Score == CrossEntropy:
		entropyGradientCUDA(c, grad, seed, tally, t)
	case c.GPU() != nil:
		gradientCUDA(c, grad, seed, tally, t)
	default:
		c.Run(func() { gradientCPU[T](grad, seed, tally, t) })
	}
}
