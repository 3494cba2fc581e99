// Package classify scores logits against labels, over chosen rows. Package
// autograd states the contracts.
package classify

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Task is the operands that every score shares.
type Task struct {
	Logits core.View // rows × classes
	Labels core.View // one for each row
	Rows   core.View // the chosen rows; if absent, all
}

func (t Task) classes() int { return t.Logits.Size(1) }

func (t Task) chosen() int {
	if t.Rows.Present() {
		return t.Rows.Len()
	}
	return t.Logits.Size(0)
}

// check tells whether the call can go on.
func (t Task) check(c *core.Call) bool {
	switch {
	case c.Err() != nil:
	case t.Logits.Rank != 2:
		c.Fail(errs.Shape("logits is %v, not rows x classes", t.Logits))
	case t.Labels.Rank != 1 || t.Labels.Len() != t.Logits.Size(0):
		c.Fail(errs.Shape("labels is %v, logits is %v", t.Labels, t.Logits))
	case t.Rows.Present() && (t.Rows.Rank != 1 || t.Rows.Len() > math.MaxInt32):
		c.Fail(errs.Shape("rows is %v, not a vector of at most %d", t.Rows, math.MaxInt32))
	}
	return c.Err() == nil
}

// CrossEntropy sets the scalar loss to the mean of −log softmax(row)[label]. If
// counts is present, it is set to how often each row took part.
func CrossEntropy[T num.Float](c *core.Call, loss, counts core.View, t Task) {
	if !t.check(c) {
		return
	}
	if counts.Present() {
		c.Clear(counts)
	}
	if c.GPU() != nil {
		meanCUDA(c, "classify_entropy_", loss, counts, t)
		return
	}
	meanCPU[T, T](c, entropy, loss, counts, t)
}

// CrossEntropyGrad overwrites grad with the gradient of the logits, given seed,
// that of the loss. It needs the counts of CrossEntropy if t has Rows.
func CrossEntropyGrad[T num.Float](c *core.Call, grad, seed, counts core.View, t Task) {
	switch {
	case !t.check(c):
	case c.GPU() != nil:
		entropyGradCUDA(c, grad, seed, counts, t)
	default:
		c.Run(func() { entropyGradCPU[T](grad, seed, counts, t) })
	}
}

// Accuracy sets the float64 scalar share to the share of the rows whose first
// greatest logit is at the label.
func Accuracy[T num.Float](c *core.Call, share core.View, t Task) {
	switch {
	case !t.check(c):
	case c.GPU() != nil:
		meanCUDA(c, "classify_accuracy_", share, core.View{}, t)
	default:
		meanCPU[T, float64](c, hit, share, core.View{}, t)
	}
}
