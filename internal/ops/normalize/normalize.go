// Package normalize computes layer, RMS and batch norm, and their gradients.
// Package autograd states the contracts.
package normalize

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/ops/columnwise"
)

// Kind tells which statistics scale an element.
type Kind int32

// The kinds.
//
//cuda:shared
const (
	Layer  Kind = iota // the mean and variance of its row
	RMS                // the mean square of its row
	Batch              // the mean and variance of its column
	Frozen             // the running ones of its column
)

// Norm is (x − mean)·scale·Weight + Bias, where scale is 1/√(variance + Epsilon).
// The last axis of X numbers the columns, and all the others the rows.
type Norm struct {
	Kind    Kind
	Epsilon float64
	X       core.View
	// Stats is contiguous and of the compute type, with the mean and the scale of
	// each row or column. Forward writes it, and Backward reads it.
	Stats        core.View
	Weight, Bias core.View // may be absent
	// The running statistics are of the compute type. They may be absent, unless the
	// kind is Frozen. Batch moves them by Momentum, and then needs more than one row.
	Mean, Variance core.View
	Momentum       float64

	// The rest is for the kinds that go by column.

	// ReLU is applied last.
	ReLU bool
	// Count, if present, has the true rows among the Capacity of the first axis of X. The others
	// hold zeros, in dy too, and get zeros. If a single row is true it takes the running statistics.
	Count    core.View
	Capacity int
	// Running tells that Forward has running statistics, which Backward is not given.
	Running bool
}

// ByColumn tells whether the statistics are those of columns.
func (k Kind) ByColumn() bool { return k >= Batch }

func (n *Norm) width() int { return n.X.Size(-1) }

func (n *Norm) rows() int { return n.X.Leading(1).Len() }

func (n *Norm) check() error {
	if n.X.Rank == 0 {
		return errs.Shape("x has no axes")
	}
	for _, v := range []core.View{n.Weight, n.Bias, n.Mean, n.Variance} {
		if v.Present() && (v.Rank != 1 || v.Len() != n.width()) {
			return errs.Shape("%s is %v, x is %v", v.Name, v, n.X)
		}
	}
	switch {
	case n.Mean.Present() != n.Variance.Present() || n.Kind == Frozen && !n.Mean.Present():
		return errs.Argument("Mean or Variance is nil")
	case n.Mean.Present() && n.Mean.Type != n.Stats.Type:
		return errs.Argument("%s is %v, and the running statistics of %v are %v: Mean32 and Variance32 are for half precision", n.Mean.Name, n.Mean.Type, n.X.Type, n.Stats.Type)
	}
	return CheckSettings(n.Epsilon, n.Momentum)
}

// CheckSettings refuses numbers that are out of range.
func CheckSettings(epsilon, momentum float64) error {
	switch {
	case math.IsNaN(epsilon) || epsilon < 0 || epsilon > math.MaxFloat32:
		return errs.Argument("Epsilon is %v, which is negative or not finite", epsilon)
	case math.IsNaN(momentum) || momentum < 0 || momentum > 1:
		return errs.Argument("Momentum is %v, which is not from 0 to 1", momentum)
	}
	return nil
}

// Forward overwrites y and the statistics.
func (n Norm) Forward(c *core.Call, y core.View) {
	if c.Err() == nil {
		c.Fail(n.check())
	}
	if c.Err() == nil && n.Kind == Batch && n.Mean.Present() {
		c.Distinct(n.Mean, n.Variance, n.X, n.Weight, n.Bias)
		c.Distinct(n.Variance, n.X, n.Weight, n.Bias)
		c.Updates(n.Mean)
		c.Updates(n.Variance)
	}
	switch {
	case c.Err() != nil || n.X.Len() == 0:
	case c.GPU() != nil:
		n.forwardCUDA(c, y)
	default:
		columnwise.Run(c, n.X, forwardCPU[float32], forwardCPU[float64], &pass{Norm: n, y: y})
	}
}

// Gradients are where Backward writes. Any may be absent.
type Gradients struct{ X, Weight, Bias core.View }

// Backward overwrites the gradients. It needs Bias only with ReLU.
func (n Norm) Backward(c *core.Call, d Gradients, dy core.View) {
	switch {
	case c.Err() != nil:
	case n.X.Len() == 0:
		columnwise.Zero(c, d.Weight, d.Bias)
	case c.GPU() != nil:
		n.backwardCUDA(c, d, dy)
	default:
		columnwise.Run(c, n.X, backwardCPU[float32], backwardCPU[float64], &pass{Norm: n, y: dy, d: d})
	}
}

// needsSums tells whether the gradients need the column sums of dy and dy·x̂.
func (n *Norm) needsSums(d Gradients) bool {
	return d.Weight.Present() || d.Bias.Present() || n.Kind == Batch
}
