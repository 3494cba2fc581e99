// Package rotary turns pairs of features by angles that grow with the position of
// their row. Package autograd states the contract.
package rotary

import (
	"math"
	"math/bits"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/columnwise"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// Turn is a rotation of each row.
type Turn struct {
	Base        float64
	Interleaved bool
	Back        bool // undoes the rotation, which is also its gradient

	// Scaled, if not nil, has the frequency of each pair. Gain then multiplies the result.
	Scaled []float64
	Gain   float64
}

// CheckBase refuses a base that is out of range.
func CheckBase(base float64) error {
	if valid := base >= 1 && base <= math.MaxFloat64; !valid {
		return errs.Argument("Base is %v, which is under 1 or not finite", base)
	}
	return nil
}

// Apply overwrites y, which has the shape of x. Absent positions number the rows.
func (t Turn) Apply(c *core.Call, y, x, positions core.View) {
	if c.Err() != nil {
		return
	}
	if x.Rank < 2 || x.Size(-1)%2 != 0 {
		c.Fail(errs.Shape("x is %v, not rows of an even width", x))
		return
	}
	each, ok := positions, true
	if positions.Present() {
		each.Layout, ok = positions.Broadcast(x.Leading(1).Dims()...)
	}
	switch {
	case !ok:
		c.Fail(errs.Shape("positions is %v, x is %v", positions, x))
	case x.Len() == 0:
	case t.Scaled != nil:
		t.scaled(c, y, x, positions)
	case c.GPU() != nil:
		t.onCUDA(c, y, x, each)
	default:
		c.Run(func() { t.onCPU(y, x, each) })
	}
}

// places returns the distance from pair to pair, and that within a pair.
func (t Turn) places(width int) (step, gap int) {
	if t.Interleaved {
		return 2, 1
	}
	return 1, width / 2
}

// decay returns the logarithm of the ratio of one pair's angle to the previous one's.
func (t Turn) decay(width int) float64 { return -2 * math.Log(t.Base) / float64(width) }

func (t Turn) sign() float64 {
	if t.Back {
		return -1
	}
	return 1
}

func (t Turn) onCPU(y, x, positions core.View) {
	rows, width := x.Size(-2), x.Size(-1)
	step, gap := t.places(width)
	speeds, places := make([]float64, width/2), columnwise.Vector[float64](positions)
	for i := range speeds {
		speeds[i] = t.sign() * math.Exp(float64(i)*t.decay(width))
	}
	ys, xs := pointwise.Flatten[float64](y), pointwise.Flatten[float64](x)
	columnwise.Cut(x, width).For(func(piece columnwise.Piece) {
		spare := make([]float64, piece.Room())
		for start, n := range piece.Runs() {
			in, out := xs.Read(start, spare[:n]), ys.Room(start, spare[:n])
			for at := 0; at < n; at += width {
				row := (start + at) / width
				position := float64(row % rows)
				if places != nil {
					position = places[row]
				}
				for i, speed := range speeds {
					sin, cos := math.Sincos(position * speed)
					first := at + i*step
					a, b := in[first], in[first+gap]
					out[first], out[first+gap] = a*cos-b*sin, a*sin+b*cos
				}
			}
			ys.Write(start, out)
		}
	})
}

var rotaryKernels cuda.Module

//cuda:shared
type rotaryArgs struct {
	y, x, positions         cuda.Ptr
	batch                   core.Batch[[3][layout.MaxRank]int64]
	allRows, rows, pairs    int64
	yStep, xStep, step, gap int64
	sign                    int64
	decay                   float64
	ratios                  [pairBits]uint64
}

//cuda:shared
const (
	threads  = 256
	pairBits = 40 // No device holds a row of more pairs.
)

// ratios returns, as fractions of 2⁶⁴, the factor that each bit of a pair's number
// gives its angle.
func (t Turn) ratios(width int) (ratios [pairBits]uint64) {
	for bit := range min(bits.Len(uint(width/2)), pairBits) {
		ratios[bit] = uint64(min(math.Exp(math.Ldexp(t.decay(width), bit)), 1-0x1p-53) * 0x1p64)
	}
	return ratios
}

func (t Turn) onCUDA(c *core.Call, y, x, positions core.View) {
	width := x.Size(-1)
	step, gap := t.places(width)
	core.Launch(c, &rotaryKernels, "rotary_"+x.Type.String(), cuda.Grid{Blocks: num.CeilDiv(x.Len()/2, threads), Threads: threads}, rotaryArgs{
		y: y.Ptr(), x: x.Ptr(), positions: positions.Ptr(),
		batch:   core.NewBatch[[3][layout.MaxRank]int64](y.Leading(1), x.Leading(1), positions.Layout),
		allRows: int64(x.Len() / width), rows: int64(x.Size(-2)), pairs: int64(width / 2),
		yStep: int64(y.Step(-1)), xStep: int64(x.Step(-1)), step: int64(step), gap: int64(gap),
		sign: int64(t.sign()), decay: t.decay(width), ratios: t.ratios(width),
	})
}
