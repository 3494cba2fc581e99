// Package lossscale chooses the power of two that a backward pass multiplies its loss by,
// so that float16 gradients neither underflow nor overflow.
//
// The gradient of a mean of n terms is about 1/n in each, which asks for a scale that
// grows with n. The gradients of the weights sum the terms again, and are of the order of
// the loss, which bounds the scale. An optimiser corrects that estimate by its boost, a
// number of doublings: it skips a step whose gradients have overflowed and lowers the
// boost, and raises it slowly otherwise.
package lossscale

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// The greatest scale is the greatest power of two that float16 has.
const (
	mostDoublings = 15
	Most          = 1 << mostDoublings
)

const (
	// termsPerUnit leaves the gradient of a term 16 times float16's least normal number.
	termsPerUnit = 1024
	// The scaled loss is at most mostLoss, a quarter of float16's range. A loss may be
	// near 0 by cancellation, so none counts as less than leastLoss.
	mostLoss, leastLoss = 1 << 14, 2
	// Where no optimiser would correct an overflow, it leaves more room.
	mostLossAlone = 1 << 10
)

// Control is how an optimiser moves its boost. It goes into a kernel's arguments.
type Control struct {
	Rise, Fall  float32 // after a step that is taken, and one that is skipped
	Least, Most float32 // at the least nothing is scaled, so nothing is skipped
}

// Boosting skips about one step in 1,000 once the scale has settled.
var Boosting = Control{Rise: 1.0 / 512, Fall: 2, Least: -mostDoublings, Most: mostDoublings}

// Needed tells whether a mean of so many terms is scaled without a boost.
func Needed(terms float64) bool { return terms >= 2*termsPerUnit }

var scaleKernels cuda.Module

//cuda:shared
type scaleArgs struct {
	scale, loss, boost  cuda.Ptr
	bound               float32
	mostLoss, leastLoss float32
}

// Choose sets scale, a float32 scalar, for a loss that averages so many terms. Of the
// boosts, which are float32 scalars too, the least counts.
func Choose(c *core.Call, scale, loss core.View, terms float64, boosts []core.View) {
	wide := c.Scratch(num.Float32, loss.Dims()...)
	pointwise.Copy(c, wide, loss)
	pointwise.Fill(c, scale, Most)
	mostLoss := float32(mostLoss)
	if boosts == nil {
		boosts, mostLoss = []core.View{{}}, mostLossAlone
	}
	bound := float32(min(terms/termsPerUnit, Most))
	for _, boost := range boosts {
		if c.GPU() != nil {
			args := scaleArgs{scale.Ptr(), wide.Ptr(), boost.Ptr(), bound, mostLoss, leastLoss}
			core.Launch(c, &scaleKernels, "loss_scale", cuda.Grid{Blocks: 1, Threads: 1}, args)
			continue
		}
		c.Run(func() {
			size := float32(leastLoss)
			if v := float32(math.Abs(float64(core.Slice[float32](wide)[0]))); v > size {
				size = v
			}
			doublings := math.Ilogb(float64(max(min(bound, mostLoss/size), 1)))
			if boost.Present() {
				doublings += int(math.Floor(float64(core.Slice[float32](boost)[0])))
			}
			least := &core.Slice[float32](scale)[0]
			*least = min(*least, float32(math.Ldexp(1, max(doublings, 0))))
		})
	}
}
